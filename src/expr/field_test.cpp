#include "expr/field_test.h"

#include <algorithm>
#include <functional>
#include <unordered_map>

#include "samovar/error.h"
#include "samovar/sdk/compare.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/plain_text.h"
#include "samovar/sdk/regex.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

using Function = Condition::Function;

constexpr std::string_view constant_date_mask = "yyyy/MM/dd HH:mm:ss.SSS";

/// One side of a test: a field of the batch, or a constant as a column of one row.
struct Operand {
  ValueMeta field;
  std::optional<std::size_t> index{};
  Column constant{};

  Column values(const Batch& batch, RowErrors& errors) const {
    return index ? batch.column(*index).resolve(errors) : constant;
  }
};

Operand field_operand(const RowMeta& fields, std::string_view name) {
  const std::size_t index = fields.index_of(name);
  Operand operand{fields[index], index};
  operand.field.ordering.descending = false;
  return operand;
}

/// As many fields of a date as the text has, with the text's own separators.
std::string date_mask_like(std::string_view text) {
  std::string mask(constant_date_mask.substr(0, std::max<std::size_t>(text.size(), 10)));
  if (text.size() > 7) mask[4] = mask[7] = text[4] == '-' ? '-' : '/';
  if (text.size() > 10 && text[10] == 'T') mask.replace(10, 1, "'T'");
  return mask;
}

/// The field that a constant's text is read as. Its own mask applies only when it turns into text again.
ValueMeta reading_of(const Condition::Constant& constant, const ValueMeta& other, bool compared) {
  ValueMeta field{.name = constant.field.name, .type = constant.field.type, .decimal_symbol = "."};
  if (field.type == Type::Date) field.mask = constant_date_mask;
  if (field.type == Type::Timestamp) field.mask = constant.field.mask;
  if (!constant.untyped || !constant.text) return field;
  if (!compared) {
    field.type = Type::String;
  } else if (field.type == Type::String && is_temporal(other.type)) {
    field.type = Type::Date;
    field.mask = date_mask_like(*constant.text);
  } else if (field.type == Type::BigNumber && other.type == Type::Integer && !parse_integer(*constant.text)) {
    field.type = Type::Number;
  }
  return field;
}

Value read_constant(const std::string& text, const ValueMeta& reading, const Conventions& conventions) {
  if (reading.type == Type::String) return text;
  if (const auto number = reading.type == Type::Number ? parse_double(text) : std::nullopt) return *number;
  return Parser(reading, conventions).parse(text);
}

Operand right_operand(const Condition& test, const RowMeta& fields, const Conventions& conventions) {
  const Condition::Constant& constant = test.constant;
  if (!test.right.empty()) {
    Operand operand = field_operand(fields, test.right);
    if (!constant.text) return operand;
  } else if (constant.field.type == Type::None) {
    fail(ErrorKind::Invalid, "the condition on {} has no value or field to compare with", quote(test.left));
  }
  const ValueMeta reading =
      reading_of(constant, fields[fields.index_of(test.left)], test.function <= Function::GreaterOrEqual);
  const Value value = constant.text ? read_constant(*constant.text, reading, conventions) : Value();
  return {constant.untyped ? reading : constant.field, std::nullopt, Column::constant(reading.type, value, 1)};
}

/// Sets the marks of the rows that count as null, and leaves the others.
void mark_nulls(const Column& values, bool empty_is_null, std::uint8_t mark, Marks& marks) {
  if (values.type() == Type::String && empty_is_null) {
    const auto cells = values.cells<Text>();
    std::transform(cells.begin(), cells.end(), marks.begin(), marks.begin(),
                   [=](const Text& cell, std::uint8_t before) { return cell.empty() ? mark : before; });
  } else if (const std::uint64_t* validity = values.validity()) {
    for (std::size_t first = 0; first < values.size(); first += 64) {
      for (std::uint64_t nulls = ~validity[first / 64]; nulls != 0; nulls &= nulls - 1) {
        marks[first + std::countr_zero(nulls)] = mark;
      }
    }
  }
}

class NullTest : public FieldTest {
 public:
  NullTest(Operand left, bool wants_null, const Conventions& conventions)
      : left_(std::move(left)), null_mark_(wants_null ? 1 : 0), empty_is_null_(conventions.empty_is_null) {}

  void evaluate(const Batch& batch, const Marks& /*wanted*/, Marks& marks, RowErrors& errors) override {
    std::fill(marks.begin(), marks.end(), null_mark_ ^ 1);
    mark_nulls(left_.values(batch, errors), empty_is_null_, null_mark_, marks);
  }

 private:
  Operand left_;
  std::uint8_t null_mark_;
  bool empty_is_null_;
};

class OrderTest : public FieldTest {
 public:
  OrderTest(Operand left, Operand right, const Condition& test, const Conventions& conventions)
      : left_(std::move(left)),
        right_(std::move(right)),
        function_(test.function),
        empty_is_null_(conventions.empty_is_null),
        null_is_not_less_((function_ == Function::Less || function_ == Function::LessOrEqual) &&
                          conventions.variables.is_on("KETTLE_FILTER_TREAT_NULLS_AS_NOT_ZERO")) {
    ValueMeta compared = left_.field;
    // Whoever writes `amount > 9` by hand means numbers, also when the field was read as text.
    if (test.constant.untyped && compared.type == Type::String && is_numeric(right_.field.type)) {
      to_number_.emplace(compared, Type::BigNumber, conventions);
      compared.type = Type::BigNumber;
    }
    comparator_.emplace(compared, right_.field, conventions);
  }

  void evaluate(const Batch& batch, const Marks& /*wanted*/, Marks& marks, RowErrors& errors) override {
    Column left = left_.values(batch, errors);
    if (to_number_) left = to_number_->convert(left, errors);
    const Column right = right_.values(batch, errors);
    const std::span order(reinterpret_cast<std::int8_t*>(marks.data()), marks.size());
    if (function_ == Function::Equal || function_ == Function::NotEqual) {
      comparator_->differ(left, right, order, errors);
    } else {
      comparator_->compare(left, right, order, errors);
    }
    const auto keep = [&](auto holds) {
      for (std::int8_t& sign : order) sign = static_cast<std::int8_t>(holds(sign, 0));
    };
    switch (function_) {
      case Function::Equal: keep(std::equal_to<>()); break;
      case Function::NotEqual: keep(std::not_equal_to<>()); break;
      case Function::Less: keep(std::less<>()); break;
      case Function::LessOrEqual: keep(std::less_equal<>()); break;
      case Function::Greater: keep(std::greater<>()); break;
      default: keep(std::greater_equal<>()); break;
    }
    if (null_is_not_less_) mark_nulls(left, empty_is_null_, 0, marks);
  }

 private:
  Operand left_;
  Operand right_;
  Function function_;
  bool empty_is_null_;
  bool null_is_not_less_;
  std::optional<Converter> to_number_;
  std::optional<Comparator> comparator_;
};

/// An operand as text functions see it: Integers, Numbers and Dates ignore their masks (filter-rows-in-list).
class TextOperand {
 public:
  TextOperand(Operand operand, bool obeys_mask, const Conventions& conventions)
      : operand_(std::move(operand)), formatter_(operand_.field, conventions, obeys_mask) {}

  const std::string& name() const { return operand_.field.name; }
  bool is_constant() const { return !operand_.index; }
  Column texts(const Batch& batch, RowErrors& errors) const {
    return formatter_.format(operand_.values(batch, errors));
  }

 private:
  Operand operand_;
  PlainFormatter formatter_;
};

/// Semicolons separate the items, unless a backslash comes before. Sorted.
std::vector<std::string> list_items(std::string_view list) {
  std::vector<std::string> items(1);
  for (std::size_t at = 0; at < list.size(); ++at) {
    if (list[at] == ';' && (at == 0 || list[at - 1] != '\\')) {
      items.emplace_back();
    } else if (list[at] != '\\') {
      items.back() += list[at];
    }
  }
  if (items.back().empty()) items.pop_back();
  std::sort(items.begin(), items.end());
  return items;
}

/// Other signs of a regular expression stay active (filter-rows-text-functions).
std::string like_pattern(std::string_view like) {
  std::string pattern;
  for (const char sign : like) pattern += sign == '%' ? ".*" : std::string(1, sign == '?' ? '.' : sign);
  return pattern;
}

class TextTest : public FieldTest {
 public:
  TextTest(Operand left, Operand right, Function function, const Conventions& conventions)
      : left_(std::move(left), false, conventions),
        right_(std::move(right), function == Function::InList, conventions),
        function_(function),
        empty_fails_(function == Function::EndsWith || (is_pattern() && conventions.empty_is_null)) {
    RowErrors none;
    if (right_.is_constant()) prepare(right_.texts({}, none).cells<Text>().front().view());
  }

  void evaluate(const Batch& batch, const Marks& wanted, Marks& marks, RowErrors& errors) override {
    const Column left = left_.texts(batch, errors);
    const Column right = right_.texts(batch, errors);
    const auto texts = left.cells<Text>();
    const auto arguments = right.cells<Text>();
    const bool constant = right_.is_constant();
    for (std::size_t row = 0; row < texts.size(); ++row) {
      marks[row] = 0;
      if (wanted[row] == 0 || (texts[row].empty() && (empty_fails_ || left.is_null(row)))) continue;
      const Text& argument = arguments[constant ? 0 : row];
      if (argument.empty() && right.is_null(constant ? 0 : row)) {
        report_null_argument(row, errors);
      } else if (constant || prepare_for_row(argument.view(), row, errors)) {
        marks[row] = holds(texts[row].view(), argument.view()) ? 1 : 0;
      }
    }
  }

 private:
  bool is_pattern() const { return function_ == Function::Regexp || function_ == Function::Like; }

  void report_null_argument(std::size_t row, RowErrors& errors) const {
    if (function_ != Function::Contains && function_ != Function::StartsWith) return;
    errors.add(row, right_.name(),
               fmt::format("{} is null, so it cannot be looked for in {}", quote(right_.name()), quote(left_.name())));
  }

  void prepare(std::string_view argument) {
    if (prepared_ == argument) return;
    if (function_ == Function::InList) items_ = list_items(argument);
    if (is_pattern())
      matcher_ = &matcher_for(function_ == Function::Like ? like_pattern(argument) : std::string(argument));
    prepared_ = argument;
  }

  /// Patterns from a field mostly recur, as after a join with a list of them.
  Matcher& matcher_for(const std::string& pattern) {
    constexpr std::size_t most_kept = 1024;
    if (const auto known = matchers_.find(pattern); known != matchers_.end()) return known->second;
    const Regex regex(pattern);
    if (matchers_.size() == most_kept) matchers_.erase(matchers_.begin());
    return matchers_.try_emplace(pattern, regex).first->second;
  }

  bool prepare_for_row(std::string_view argument, std::size_t row, RowErrors& errors) {
    try {
      prepare(argument);
      return true;
    } catch (const Error& error) {
      errors.add(row, right_.name(), fmt::format("field {}: {}", quote(right_.name()), error.cause()));
      return false;
    }
  }

  bool holds(std::string_view text, std::string_view argument) {
    switch (function_) {
      case Function::Contains: return text.find(argument) != std::string_view::npos;
      case Function::StartsWith: return text.starts_with(argument);
      case Function::EndsWith: return text.ends_with(argument);
      case Function::InList: return std::binary_search(items_.begin(), items_.end(), text);
      default: return matcher_->matches(text);
    }
  }

  TextOperand left_;
  TextOperand right_;
  Function function_;
  bool empty_fails_;
  std::optional<std::string> prepared_;  ///< The argument that the two members below were made from.
  std::vector<std::string> items_;
  Matcher* matcher_ = nullptr;
  std::unordered_map<std::string, Matcher> matchers_;
};

}

std::unique_ptr<FieldTest> bind_field_test(const Condition& test, const RowMeta& fields,
                                           const Conventions& conventions) {
  Operand left = field_operand(fields, test.left);
  if (test.function == Function::IsNull || test.function == Function::IsNotNull) {
    return std::make_unique<NullTest>(std::move(left), test.function == Function::IsNull, conventions);
  }
  Operand right = right_operand(test, fields, conventions);
  if (test.function <= Function::GreaterOrEqual) {
    return std::make_unique<OrderTest>(std::move(left), std::move(right), test, conventions);
  }
  return std::make_unique<TextTest>(std::move(left), std::move(right), test.function, conventions);
}

}
