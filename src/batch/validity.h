#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "samovar/buffer.h"

/// Validity bits: one a row, set for a value, and set past the last row.
namespace samovar::validity {

inline std::size_t words(std::size_t rows) { return (rows + 63) / 64; }
inline std::size_t bytes(std::size_t rows) { return words(rows) * sizeof(std::uint64_t); }
inline std::uint64_t* bits(const Buffer& buffer) { return reinterpret_cast<std::uint64_t*>(buffer.data()); }
inline bool is_set(const std::uint64_t* bits, std::size_t row) { return (bits[row / 64] >> (row % 64) & 1) != 0; }

inline Buffer all_set(std::size_t rows) {
  Buffer buffer(bytes(rows));
  std::memset(buffer.data(), 0xFF, buffer.size());
  return buffer;
}

template <class Action>
void for_each_null(const std::uint64_t* bits, std::size_t rows, const Action& action) {
  if (bits == nullptr) return;
  for (std::size_t word = 0; word < words(rows); ++word) {
    for (std::uint64_t nulls = ~bits[word]; nulls != 0; nulls &= nulls - 1) action(word * 64 + std::countr_zero(nulls));
  }
}

}
