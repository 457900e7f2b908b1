#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "samovar/column.h"
#include "samovar/sdk/conventions.h"

/// Kettle's order of values. Every function here returns -1, 0 or 1.
namespace SAMOVAR_API samovar {

/// Integer, Date, Boolean and Timestamp.
template <class Cell>
int compare_cells(const Cell& a, const Cell& b) {
  return static_cast<int>(b < a) - static_cast<int>(a < b);
}

/// An integer that orders as Java's Double.compare does: -0.0 is below 0.0, and all NaNs are equal and greatest.
inline std::int64_t rank_of(double value) {
  if (value != value) return INT64_MAX;
  const auto bits = std::bit_cast<std::int64_t>(value);
  return bits < 0 ? bits ^ INT64_MAX : bits;
}
inline int compare_cells(double a, double b) { return compare_cells(rank_of(a), rank_of(b)); }

/// By value: 1.0 equals 1.00.
inline int compare_cells(const DecimalCell& a, const DecimalCell& b) {
  if (a.is_inline() && b.is_inline() && a.scale() == b.scale()) return compare_cells(a.unscaled(), b.unscaled());
  const auto order = Decimal(a) <=> Decimal(b);
  return static_cast<int>(std::is_gt(order)) - static_cast<int>(std::is_lt(order));
}

/// Makes UTF-8 bytes order as UTF-16 units do, where U+E000 to U+FFFF come after the surrogate pairs.
constexpr int utf16_rank(char byte) {
  const auto value = static_cast<unsigned char>(byte);
  return (value & 0xFE) == 0xEE ? value + 7 : value;
}

/// Java's String.compareTo.
inline int compare_strings(std::string_view a, std::string_view b) {
  const auto [left, right] = std::mismatch(a.begin(), a.end(), b.begin(), b.end());
  if (left == a.end() || right == b.end()) return compare_cells(a.size(), b.size());
  return compare_cells(utf16_rank(*left), utf16_rank(*right));
}
/// Cells of a String column. Binary and InternetAddress have their own functions.
inline int compare_cells(const Text& a, const Text& b) { return compare_strings(a.view(), b.view()); }

/// Java's String.compareToIgnoreCase.
int compare_ignoring_case(std::string_view a, std::string_view b);
/// By length, then by signed bytes.
int compare_binaries(std::string_view a, std::string_view b);
/// As unsigned numbers.
int compare_addresses(std::string_view a, std::string_view b);

/// The type that both sides are converted to: the left one's, except that an Integer meets a Number as a Number.
constexpr Type comparison_type(Type left, Type right) {
  if (left == Type::None) return right;
  return left == Type::Integer && right == Type::Number ? Type::Number : left;
}

/// Compares the values of two fields under the left one's rules: its type, its Ordering (the direction too), and for a
/// String its trimming and padding. Nulls are equal and least, and so are empty Strings if they count as null.
/// Immutable, cheap to copy and safe to share between threads.
class Comparator {
 public:
  Comparator(const ValueMeta& left, const ValueMeta& right, const Conventions& conventions);
  Comparator(const ValueMeta& field, const Conventions& conventions) : Comparator(field, field, conventions) {}

  /// Fills one `order` for each row of `left`. `right` has as many rows, or one row that meets them all. A value that
  /// does not convert is reported and compares as null.
  void compare(const Column& left, const Column& right, std::span<std::int8_t> order, RowErrors& errors) const;
  /// The same, but only tells equal (0) from unequal (not 0), which is faster for text.
  void differ(const Column& left, const Column& right, std::span<std::int8_t> order, RowErrors& errors) const;
  /// For occasional use. Throws a Data error if a value does not convert.
  int compare(const Value& left, const Value& right) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}
