#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "samovar/row_meta.h"
#include "samovar/sdk/conventions.h"
#include "samovar/value.h"

namespace samovar {

/// A compiled DecimalFormat mask with its symbols.
struct NumberPattern {
  static constexpr std::string_view infinity = "\u221E";
  static constexpr std::string_view not_a_number = "\uFFFD";

  struct Affixes {
    std::string prefix;
    std::string suffix;
    bool operator==(const Affixes&) const = default;
  };

  Affixes positive;
  Affixes negative;
  std::string decimal;
  std::string grouping;
  std::string minus;
  int multiplier = 1;
  int min_whole = 0;
  int max_whole = 0;  ///< Counts only with an exponent.
  int min_fraction = 0;
  int max_fraction = 0;
  int min_exponent = 0;      ///< 0 if there is no exponent.
  int group_size = 0;        ///< 0 if digits are not grouped.
  int outer_group_size = 0;  ///< Of the group before the last, as in "#,##,##0". Only reading heeds it.
  bool always_point = false;
  bool lenient = false;

  const Affixes& affixes(bool is_negative) const { return is_negative ? negative : positive; }
  /// Nothing but a minus sign stands around the digits, and the decimal symbol is one byte.
  bool is_bare() const {
    return positive == Affixes{} && negative == Affixes{"-", ""} && multiplier == 1 && decimal.size() == 1;
  }
};

NumberPattern compile_number_pattern(const ValueMeta& field, const Conventions& conventions);

/// The general paths, which serve every mask and value.
std::optional<Value> parse_number(const NumberPattern& pattern, std::string_view text, Type type);
std::string format_number(const NumberPattern& pattern, const Value& number);

/// Appends unscaled / 10^scale, already rounded, with its affixes, under a mask without an exponent.
void append_fixed(const NumberPattern& pattern, bool negative, std::string_view unscaled, int scale, std::string& out);

}
