#include "value/number_pattern.h"

#include <algorithm>

#include "samovar/error.h"
#include "samovar/sdk/locale.h"
#include "value/digits.h"

namespace samovar {
namespace {

constexpr std::string_view digit_marks = "#0,.";

/// The first character of a field's symbol, or the locale's symbol.
std::string symbol_or(const std::string& given, const std::string& fallback) {
  if (given.empty()) return fallback;
  return {given.begin(), std::find_if(given.begin() + 1, given.end(), [](char byte) { return (byte & 0xC0) != 0x80; })};
}

/// Reads one side of the semicolon at a time.
class MaskReader {
 public:
  MaskReader(std::string_view mask, const NumberSymbols& symbols) : mask_(mask), rest_(mask), symbols_(symbols) {}

  bool at_end() const { return rest_.empty(); }
  bool saw_currency() const { return currency_; }

  /// Sets the pattern's positive affixes, multiplier and digit counts.
  void read_side(NumberPattern& pattern) {
    std::string marks;
    while (!at_end()) {
      std::string& affix = marks.empty() ? pattern.positive.prefix : pattern.positive.suffix;
      if (digit_marks.find(rest_[0]) != std::string_view::npos) {
        marks += take_byte();
        if (take(rest_, "E")) read_exponent(pattern);
      } else if (take(rest_, ";")) {
        require(!marks.empty() && !negative_side_, "a semicolon is out of place");
        negative_side_ = true;
        break;
      } else {
        read_literal(pattern, affix);
      }
    }
    if (!counted_) count_digits(marks, pattern);
    counted_ = true;
  }

 private:
  void require(bool holds, std::string_view problem) const {
    if (!holds) fail(ErrorKind::Invalid, "{} is not a number mask: {}", quote(mask_), problem);
  }

  char take_byte() {
    const char byte = rest_[0];
    rest_.remove_prefix(1);
    return byte;
  }

  void read_exponent(NumberPattern& pattern) {
    require(pattern.min_exponent == 0, "it has two exponents");
    while (take(rest_, "0")) ++pattern.min_exponent;
    require(pattern.min_exponent > 0, "E must be followed by 0");
  }

  void read_quoted(std::string& affix) {
    for (;;) {
      require(!at_end(), "a quote is not closed");
      if (take(rest_, "'") && !rest_.starts_with('\'')) return;
      affix += take_byte();
    }
  }

  void read_literal(NumberPattern& pattern, std::string& affix) {
    const auto scale_by = [&](int multiplier, std::string_view sign) {
      require(pattern.multiplier == 1, "it has two percent or per mille signs");
      pattern.multiplier = multiplier;
      affix += sign;
    };
    if (take(rest_, "''")) {
      affix += '\'';
    } else if (take(rest_, "'")) {
      read_quoted(affix);
    } else if (take(rest_, "¤")) {
      affix += take(rest_, "¤") ? symbols_.currency_code : symbols_.currency;
      currency_ = true;
    } else if (take(rest_, "%")) {
      scale_by(100, "%");
    } else if (take(rest_, "‰")) {
      scale_by(1000, "‰");
    } else if (take(rest_, "-")) {
      affix += symbols_.minus;
    } else {
      affix += take_byte();
    }
  }

  void count_groups(std::string_view marks, NumberPattern& pattern) const {
    const std::size_t last = marks.rfind(',');
    if (last == std::string_view::npos) return;
    const std::size_t point = std::min(marks.find('.'), marks.size());
    require(last + 1 < point, "a comma must stand before a digit of the whole part");
    pattern.group_size = static_cast<int>(point - last - 1);
    const std::size_t previous = marks.substr(0, last).rfind(',');
    pattern.outer_group_size =
        previous == std::string_view::npos ? pattern.group_size : static_cast<int>(last - previous - 1);
  }

  void count_digits(std::string marks, NumberPattern& pattern) const {
    require(marks.find('.') == marks.rfind('.'), "it has two decimal points");
    count_groups(marks, pattern);
    std::erase(marks, ',');
    const std::size_t point = marks.find('.');
    const bool has_point = point != std::string::npos;
    std::erase(marks, '.');
    require(pattern.min_exponent == 0 || !marks.empty(), "an exponent needs digits before it");
    // Without a 0, the digit next to the point counts as one.
    if (has_point && !marks.empty() && marks.find('0') == std::string::npos) marks[point == 0 ? 0 : point - 1] = '0';
    const auto size = static_cast<int>(marks.size());
    const int whole = has_point ? static_cast<int>(point) : size;
    const auto first_zero = static_cast<int>(std::min(marks.find('0'), marks.size()));
    const auto zeros_end = static_cast<int>(std::min(marks.find('#', first_zero), marks.size()));
    require(marks.find('0', zeros_end) == std::string::npos && first_zero <= whole && whole <= zeros_end,
            "the zeros must stand together at the decimal point");
    pattern.min_whole = whole - first_zero;
    pattern.max_whole = whole;
    pattern.min_fraction = zeros_end - whole;
    pattern.max_fraction = size - whole;
    pattern.always_point = has_point && (whole == 0 || whole == size);
  }

  std::string_view mask_;
  std::string_view rest_;
  const NumberSymbols& symbols_;
  bool negative_side_ = false;
  bool counted_ = false;
  bool currency_ = false;
};

}

NumberPattern compile_number_pattern(const ValueMeta& field, const Conventions& conventions) {
  NumberSymbols symbols = number_symbols(conventions);
  if (!field.currency_symbol.empty()) symbols.currency = field.currency_symbol;
  MaskReader reader(field.mask.empty() ? std::string_view("#,##0.###") : field.mask, symbols);
  NumberPattern pattern;
  reader.read_side(pattern);
  pattern.negative = pattern.positive;
  if (!reader.at_end()) {
    NumberPattern other_side;
    reader.read_side(other_side);
    pattern.negative = other_side.positive;
  }
  if (pattern.negative == pattern.positive) pattern.negative.prefix.insert(0, symbols.minus);
  // Money has a decimal symbol of its own, which Kettle never sets (format-number-symbols).
  pattern.decimal = reader.saw_currency() ? symbols.decimal : symbol_or(field.decimal_symbol, symbols.decimal);
  pattern.grouping = symbol_or(field.grouping_symbol, symbols.grouping);
  if (field.type == Type::Number && field.lazy_mask.value_or(field.mask) != field.mask) pattern.max_fraction = 50;
  pattern.minus = symbols.minus;
  pattern.lenient = field.lenient_number;
  return pattern;
}

}
