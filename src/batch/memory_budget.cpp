#include "samovar/sdk/spill.h"

namespace samovar {

MemoryBudget::MemoryBudget(std::size_t limit, std::string spill_directory)
    : limit_(limit), spill_directory_(std::move(spill_directory)) {}

bool Reservation::try_resize(std::size_t bytes) {
  const bool is_granted = bytes <= size_ || bytes <= budget_.limit_ / 16;
  if (!is_granted && budget_.used_ + (bytes - size_) > budget_.limit_) return false;
  resize(bytes);
  return true;
}

void Reservation::resize(std::size_t bytes) {
  const std::size_t used = budget_.used_ += bytes - size_;  // wraps round to a subtraction when shrinking
  size_ = bytes;
  std::size_t peak = budget_.peak_;
  while (used > peak && !budget_.peak_.compare_exchange_weak(peak, used)) {
  }
}

}
