#include "field_values.h"

#include <array>
#include <charconv>
#include <numeric>

namespace samovar::json {
namespace {

template <class Number>
bool read_whole(std::string_view text, Number& number) {
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number);
  return result.ec == std::errc() && result.ptr == end;
}

}

[[gnu::flatten]] void FieldValues::append(const Node* node) {
  const bool is_null = node == nullptr || node->kind == Kind::Null;
  if (!is_numeric(numbers_.type())) return is_null ? texts_.append_null() : append_text(*node);
  // Python writes NaN into JSON, and Kettle reads it.
  if (!is_null && (node->is_number() || node->text == "NaN") && append_number(*node)) return;
  if (!is_null) {
    rows_of_texts_.push_back(static_cast<std::uint32_t>(numbers_.size()));
    append_text(*node);
  }
  numbers_.append_null();
}

bool FieldValues::append_number(const Node& node) {
  std::int64_t whole = 0;
  double real = 0;
  if (numbers_.type() == Type::Number) {
    if (!read_whole(node.text, real)) return false;
    numbers_.append_cell(real);
    return true;
  }
  if (numbers_.type() == Type::Integer && read_whole(node.text, whole)) {
    numbers_.append_cell(whole);
    return true;
  }
  const bool is_double = node.kind == Kind::Fraction && node.text.size() <= longest_double;
  const auto exact = is_double && read_whole(node.text, real) ? Decimal::from_double(real) : Decimal::parse(node.text);
  if (!exact) return false;
  if (numbers_.type() == Type::BigNumber) {
    numbers_.append_cell(exact->to_cell(numbers_.arena()));
    return true;
  }
  const auto cut = exact->to_integer();
  if (cut) numbers_.append_cell(*cut);
  return cut.has_value();
}

void FieldValues::append_text(const Node& node) {
  if (node.kind == Kind::String) return texts_.append_text(node.text);
  scratch_.clear();
  append_json(scratch_, node);
  texts_.append_text(scratch_);
}

Column FieldValues::finish(RowErrors& errors) {
  if (!is_numeric(numbers_.type())) return parser_.parse(texts_.finish(), errors);
  if (rows_of_texts_.empty()) return numbers_.finish();

  RowErrors failed;
  const std::array parts{numbers_.finish(), parser_.parse(texts_.finish(), failed)};
  for (RowError& error : failed.list()) {
    error.row = rows_of_texts_[error.row];
    errors.add(std::move(error));
  }
  Selection order(parts[0].size());
  std::iota(order.begin(), order.end(), 0);
  auto next = static_cast<std::uint32_t>(order.size());
  for (const std::uint32_t row : rows_of_texts_) order[row] = next++;
  rows_of_texts_.clear();
  return gather(concat(parts), order);
}

}
