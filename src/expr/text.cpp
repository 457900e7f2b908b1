#include "samovar/expr/text.h"

#include <algorithm>
#include <array>

#include "expr/letters.h"
#include "samovar/error.h"
#include "samovar/expr/map_text.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/date_mask.h"
#include "samovar/sdk/number_text.h"

namespace samovar {
namespace {

constexpr std::size_t max_padded_length = std::size_t{1} << 20;

template <class Cell, class Show>
Column show_each(const Column& values, Show show) {
  ColumnBuilder texts(Type::String);
  for (const Cell& cell : values.cells<Cell>()) texts.append_text(show(cell));
  texts.inherit_nulls(values);
  return texts.finish();
}

std::string without_trailing_zeros(std::string text) {
  text.erase(text.find_last_not_of('0') + 1);
  return text.ends_with('.') ? text + '0' : text;
}

Column pad(const Column& texts, std::string_view filler, std::size_t length, bool left) {
  if (filler.empty()) return texts;
  if (length > max_padded_length) {
    fail(ErrorKind::Invalid, "cannot pad to {} characters; the limit is {}", length, max_padded_length);
  }
  std::string padding;
  while (padding.size() < length * 3) padding += filler;
  const std::size_t units = utf16_length(padding);
  const bool ascii = units == padding.size();
  return map_text(texts, [&](std::string_view text, std::string& out) {
    const std::size_t missing = text.empty() ? 0 : length - std::min(length, utf16_length(text));
    if (missing == 0) return false;
    const std::size_t first = left ? units - missing : 0;
    const std::string_view fill =
        ascii ? std::string_view(padding).substr(first, missing) : utf16_substring(padding, first, first + missing);
    out.append(left ? fill : text).append(left ? text : fill);
    return true;
  });
}

template <class Keeps>
Column filter_characters(const Column& texts, Keeps keeps) {
  return map_cells(texts, [&](const Text& cell, std::size_t /*row*/, ColumnBuilder& result) {
    const std::string_view text = cell.view();
    char* out = result.arena().reserve(text.size());
    std::size_t size = 0;
    for (std::size_t at = 0; at < text.size();) {
      const std::size_t first = at;
      const bool kept = keeps(next_code_point(text, at));
      out[size] = text[first];
      if (at - first > 1) text.copy(out + size, at - first, first);
      size += kept ? at - first : 0;
    }
    return size == text.size() ? cell : result.arena().commit(size);
  });
}

bool is_digit(char32_t point) { return point < 0x80 ? point - '0' < 10 : is_unicode_digit(point); }

}

Column java_text(const Column& values, const Conventions& conventions) {
  switch (values.type()) {
    case Type::String:
    case Type::Binary: return values;
    case Type::Integer:
      return show_each<std::int64_t>(values, [](std::int64_t whole) { return std::to_string(whole); });
    case Type::Number: return show_each<double>(values, java_double_text);
    case Type::Boolean: return show_each<bool>(values, [](bool truth) { return truth ? "true" : "false"; });
    case Type::BigNumber:
      return show_each<DecimalCell>(values, [](const DecimalCell& cell) { return Decimal(cell).to_string(); });
    case Type::Date: return DateMask("EEE MMM dd HH:mm:ss zzz yyyy", conventions, {}, "en_US").format(values);
    case Type::Timestamp: {
      const DateMask mask("yyyy-MM-dd HH:mm:ss.SSSSSSSSS", conventions, {}, "en_US");
      return show_each<Timestamp>(values, [&](Timestamp time) { return without_trailing_zeros(mask.format(time)); });
    }
    default: return Formatter({.type = values.type()}, conventions).format(values);
  }
}

Column pad_left(const Column& texts, std::string_view filler, std::size_t length) {
  return pad(texts, filler, length, true);
}

Column pad_right(const Column& texts, std::string_view filler, std::size_t length) {
  return pad(texts, filler, length, false);
}

Column remove_characters(const Column& texts, std::string_view characters) {
  std::array<bool, 0x80> removed{};
  for (const char character : characters) removed.at(character) = true;
  return filter_characters(texts, [&](char32_t point) { return point >= removed.size() || !removed[point]; });
}

Column keep_digits(const Column& texts) {
  return filter_characters(texts, [](char32_t point) { return is_digit(point); });
}

Column remove_digits(const Column& texts) {
  return filter_characters(texts, [](char32_t point) { return !is_digit(point); });
}

Column text_length(const Column& texts) {
  const auto cells = texts.cells<Text>();
  ColumnBuilder lengths(Type::Integer, cells.size());
  std::transform(cells.begin(), cells.end(), lengths.cells<std::int64_t>().begin(),
                 [](const Text& cell) { return static_cast<std::int64_t>(utf16_length(cell.view())); });
  return lengths.finish();
}

}
