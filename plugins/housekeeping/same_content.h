#pragma once

#include "samovar/sdk/context.h"
#include "samovar/sdk/files.h"

namespace samovar {

inline bool have_same_content(const std::string& a, const std::string& b, Context& context) {
  constexpr std::size_t block_size = std::size_t{64} << 10;
  const auto first = context.files().read(a);
  const auto second = context.files().read(b);
  if (first->size() && second->size() && first->size() != second->size()) return false;
  std::string one(block_size, '\0');
  std::string other(block_size, '\0');
  while (!one.empty()) {
    context.check_stop();
    one.resize(first->fill(one));
    other.resize(second->fill(other));
    if (one != other) return false;
  }
  return true;
}

}
