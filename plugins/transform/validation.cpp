#include "validation.h"

#include "samovar/expr/unicode.h"

namespace samovar {
namespace {

/// The numbers of Kettle's codes KVD001 to KVD015.
enum class Rule {
  NotNull = 1,
  MaxLength,
  MinLength,
  Type,
  MinValue,
  MaxValue,
  Listed,
  Digits,
  Start,
  End,
  BannedStart,
  BannedEnd,
  Pattern,
  BannedPattern,
  OnlyNull
};

std::optional<Matcher> matcher_for(const std::string& pattern) {
  if (pattern.empty()) return {};
  return Matcher(Regex(pattern));
}

}

void ValidationSettings::declare(Options& options) {
  options.add("name", field, "The field to check.", "FIELD_NAME");
  options.add("validation_name", name, "A name for these rules.", "NAME");
  options.add("error_code", error_code, "The code for a broken rule, if not KVD001 to KVD015.", "ERROR_CODE");
  options.add("error_description", error_description, "The message for a broken rule.", "ERROR_CODE_DESCRIPTION");
  options.add("null_allowed", null_allowed, "Null passes, whatever the other rules.", "NULL_ALLOWED");
  options.add("only_null_allowed", only_null, "Only null passes.", "ONLY_NULL_ALLOWED");
  options.add("only_numeric_allowed", only_digits, "Only numbers and texts of digits pass.", "ONLY_NUMERIC_ALLOWED");
  options.add("data_type", type, "The type of the minimum, the maximum and the allowed values.", "DATA_TYPE");
  options.add("data_type_verified", check_type, "The field must have that type.", "DATA_TYPE_VERIFIED");
  options.add("conversion_mask", mask, "The mask of those values.", "CONVERSION_MASK");
  options.add("decimal_symbol", decimal_symbol, "Their decimal symbol.", "DECIMAL_SYMBOL");
  options.add("grouping_symbol", grouping_symbol, "Their grouping symbol.", "GROUPING_SYMBOL");
  options.add("min_length", min_length, "The fewest characters in the value's text.", "MIN_LENGTH");
  options.add("max_length", max_length, "The most characters in the value's text.", "MAX_LENGTH");
  options.add("min_value", min_value, "The least value that passes.", "MIN_VALUE");
  options.add("max_value", max_value, "The greatest value that passes.", "MAX_VALUE");
  options.add("start_string", start, "What the text must start with.", "START_STRING");
  options.add("end_string", end, "What the text must end with.", "END_STRING");
  options.add("start_string_not_allowed", banned_start, "What it must not start with.", "START_STRING_NOT_ALLOWED");
  options.add("end_string_not_allowed", banned_end, "What it must not end with.", "END_STRING_NOT_ALLOWED");
  options.add("regular_expression", pattern, "A pattern that the whole text must match.",
              "REGULAR_EXPRESSION_EXPECTED");
  options.add("regular_expression_not_allowed", banned_pattern, "A pattern that it must not match.",
              "REGULAR_EXPRESSION_NOT_ALLOWED");
  options.list("allowed_value/value", "", allowed, "The only values that pass.");
  options.add("is_sourcing_values", sourced, "Take the allowed values from another step instead.", "SOURCING_VALUES");
  // Spoon keeps the name when the flag is turned off, and that step's rows are then ordinary input.
  const auto add_source = [&](auto& step) { options.add("sourcing_step", step, "That step.", "SOURCING_STEP_NAME"); };
  sourced ? add_source(source_step) : add_source(source_step.name);
  options.add("sourcing_field", source_field, "Its field.", "SOURCING_FIELD");
}

/// One batch of the field under test.
class Validation::Report {
 public:
  Report(const Validation& validation, const Batch& input, RowErrors& errors)
      : values(input.column(validation.index_).resolve(errors)), validation_(validation), errors_(errors) {}

  bool is_null(std::size_t row) const {
    if (validation_.conventions_.empty_is_null && values.type() == Type::String)
      return values.cells<Text>()[row].empty();
    return values.is_null(row);
  }

  std::span<const Text> texts() {
    if (!texts_) texts_ = validation_.formatter_->format(values);
    return texts_->cells<Text>();
  }

  void add(std::size_t row, Rule rule, std::string_view complaint) {
    std::string message = validation_.description_;
    if (message.empty()) {
      message = fmt::format("field {}: {} {}", quote(validation_.field_.name),
                            is_null(row) ? "null" : quote(texts()[row].view()), complaint);
    }
    const std::string& code = validation_.code_;
    errors_.add({row, validation_.settings_.field, std::move(message),
                 code.empty() ? fmt::format("KVD{:03}", static_cast<int>(rule)) : code});
  }

  /// Null passes.
  template <class Passes>
  void require(Rule rule, const std::string& complaint, Passes passes) {
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (!passes(row) && !is_null(row)) add(row, rule, complaint);
    }
  }
  template <class Passes>
  void require_text(Rule rule, const std::string& complaint, Passes passes) {
    require(rule, complaint, [&, cells = texts()](std::size_t row) { return passes(cells[row].view()); });
  }

  RowErrors& errors() { return errors_; }

  const Column values;

 private:
  const Validation& validation_;
  RowErrors& errors_;
  std::optional<Column> texts_;
};

Validation::Validation(const ValidationSettings& settings, const Context& context)
    : settings_(settings),
      conventions_(context.conventions()),
      code_(context.expand(settings.error_code)),
      description_(context.expand(settings.error_description)),
      min_length_(context.expand_integer(settings.min_length, "min_length", -1)),
      max_length_(context.expand_integer(settings.max_length, "max_length", -1)),
      start_(context.expand(settings.start)),
      end_(context.expand(settings.end)),
      banned_start_(context.expand(settings.banned_start)),
      banned_end_(context.expand(settings.banned_end)),
      pattern_(matcher_for(context.expand(settings.pattern))),
      banned_pattern_(matcher_for(context.expand(settings.banned_pattern))) {
  const ValueMeta written{.name = settings.field,
                          .mask = context.expand(settings.mask),
                          .decimal_symbol = context.expand(settings.decimal_symbol),
                          .grouping_symbol = context.expand(settings.grouping_symbol)};
  ValueMeta constant = written;
  if (settings.type != Type::None) constant.type = settings.type;
  const auto value_of = [&](const std::string& text) {
    return Converter(written, constant.type, conventions_).convert(text);
  };
  const auto limit = [&](const VarText& option) -> std::optional<Limit> {
    const std::string text = context.expand(option);
    if (text.empty()) return {};
    return Limit{text, Column::constant(constant.type, value_of(text), 1)};
  };
  min_ = limit(settings.min_value);
  max_ = limit(settings.max_value);
  BatchBuilder listed(make_layout(RowMeta({constant})));
  for (const VarText& text : settings.allowed) listed.append({value_of(context.expand(text))});
  listed_ = listed.finish();
}

void Validation::bind(const Binding& binding) {
  index_ = binding.input().index_of(settings_.field);
  field_ = binding.input()[index_];
  formatter_.emplace(field_, conventions_);
  if (min_ || max_) comparator_.emplace(field_, listed_.fields()[0], conventions_);
  if (settings_.sourced) {
    const RowMeta& source = binding.info(settings_.source_step);
    bind_allowed(binding.input(), source, source.index_of(settings_.source_field));
  } else if (!listed_.empty()) {
    bind_allowed(binding.input(), listed_.fields(), 0);
    allow(listed_);
  }
}

void Validation::bind_allowed(const RowMeta& input, const RowMeta& source, std::size_t index) {
  std::vector<ValueMeta> rules{field_};
  rules[0].type = comparison_type(field_.type, source[index].type);
  input_keys_ = KeyEncoder(input, {index_}, rules, conventions_);
  allowed_keys_ = KeyEncoder(source, {index}, rules, conventions_);
}

void Validation::allow(const Batch& source) {
  if (allowed_keys_) allowed_.insert(allowed_keys_->encode(source).cells<Text>());
}

void Validation::check(const Batch& input, RowErrors& errors) {
  Report report(*this, input, errors);
  for (std::size_t row = 0; !settings_.null_allowed && row < input.rows(); ++row) {
    if (report.is_null(row)) report.add(row, Rule::NotNull, "is not allowed");
  }
  if (settings_.only_null) report.require(Rule::OnlyNull, "is not null", [](std::size_t) { return false; });
  if (settings_.check_type && settings_.type != Type::None && settings_.type != field_.type) {
    const std::string complaint =
        fmt::format("is of type {}, not {}", type_name(field_.type), type_name(settings_.type));
    for (std::size_t row = 0; row < input.rows(); ++row) report.add(row, Rule::Type, complaint);
  }
  check_size(report);
  if (input_keys_) {
    RowErrors reported;  // when the field was resolved
    const Selection ids = allowed_.find(input_keys_->encode(input, reported).cells<Text>());
    report.require(Rule::Listed, "is not among the allowed values",
                   [&](std::size_t row) { return ids[row] != no_row; });
  }
  check_text(report);
}

void Validation::check_size(Report& report) const {
  const auto length = [](std::string_view text) { return static_cast<std::int64_t>(utf16_length(text)); };
  if (min_length_ >= 0) {
    report.require_text(Rule::MinLength, fmt::format("is shorter than {} characters", min_length_),
                        [&](std::string_view text) { return length(text) >= min_length_; });
  }
  if (max_length_ >= 0) {
    report.require_text(Rule::MaxLength, fmt::format("is longer than {} characters", max_length_),
                        [&](std::string_view text) { return length(text) <= max_length_; });
  }
  const auto check_limit = [&](const std::optional<Limit>& limit, Rule rule, const char* complaint, int outside) {
    if (!limit || !comparator_) return;
    std::vector<std::int8_t> order(report.values.size());
    comparator_->compare(report.values, limit->value, order, report.errors());
    report.require(rule, complaint + quote(limit->text), [&](std::size_t row) { return order[row] != outside; });
  };
  check_limit(min_, Rule::MinValue, "is below the minimum ", -1);
  check_limit(max_, Rule::MaxValue, "is above the maximum ", 1);
}

void Validation::check_text(Report& report) {
  if (settings_.only_digits && !is_numeric(field_.type)) {
    report.require_text(Rule::Digits, "has other characters than digits", [](std::string_view text) {
      return std::all_of(text.begin(), text.end(), [](char byte) { return byte >= '0' && byte <= '9'; });
    });
  }
  const auto check_end = [&](const std::string& part, Rule rule, const char* complaint) {
    if (part.empty()) return;
    const bool at_start = rule == Rule::Start || rule == Rule::BannedStart;
    const bool wanted = rule == Rule::Start || rule == Rule::End;
    report.require_text(rule, complaint + quote(part), [&](std::string_view text) {
      return (at_start ? text.starts_with(part) : text.ends_with(part)) == wanted;
    });
  };
  check_end(start_, Rule::Start, "does not start with ");
  check_end(end_, Rule::End, "does not end with ");
  check_end(banned_start_, Rule::BannedStart, "starts with ");
  check_end(banned_end_, Rule::BannedEnd, "ends with ");
  const auto check_pattern = [&](Matcher& matcher, Rule rule, const char* complaint) {
    report.require_text(rule, complaint + quote(matcher.regex().pattern()),
                        [&](std::string_view text) { return matcher.matches(text) == (rule == Rule::Pattern); });
  };
  if (pattern_) check_pattern(*pattern_, Rule::Pattern, "does not match ");
  if (banned_pattern_) check_pattern(*banned_pattern_, Rule::BannedPattern, "matches ");
}

}
