#include "samovar/result.h"

namespace samovar {

Counters& Counters::operator+=(const Counters& other) {
  for (const auto counter : {&Counters::input, &Counters::output, &Counters::read, &Counters::written,
                             &Counters::updated, &Counters::deleted, &Counters::rejected, &Counters::errors}) {
    this->*counter += other.*counter;
  }
  return *this;
}

}
