#include <algorithm>

#include "calculator_functions.h"
#include "samovar/expr/text.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/step.h"

namespace samovar::calculator {
namespace {

struct LineSettings {
  ValueMeta result{.type = Type::None};
  int function = 0;
  std::array<std::string, 3> arguments;
  bool temporary = false;
  XmlNode mask;

  void declare(Options& options) {
    std::vector<Choice<int>> codes;
    for (const Function& one : functions()) codes.push_back({one.code, static_cast<int>(codes.size())});
    options.add("field_name", result.name, "The new field.");
    options.choice("calc_type", function, std::span<const Choice<int>>(codes), "The function.");
    options.add("field_a", arguments[0], "Field A, whose type the arithmetic uses; for CONSTANT, the value.");
    options.add("field_b", arguments[1], "Field B.");
    options.add("field_c", arguments[2], "Field C.");
    options.add("value_type", result.type, "The type of the new field, if not the function's usual one.");
    options.add("value_length", result.length, "Its length.");
    options.add("value_precision", result.precision, "Its precision.");
    options.add("remove", temporary, "Keep the field for later lines only.");
    options.add("conversion_mask", mask, "Its mask, also for converting the result to its type.");
    options.add("decimal_symbol", result.decimal_symbol, "Its decimal symbol.");
    options.add("grouping_symbol", result.grouping_symbol, "Its grouping symbol.");
    options.add("currency_symbol", result.currency_symbol, "Its currency symbol.");
  }

  ValueMeta field() const {
    ValueMeta field = result;
    field.mask = mask.text();
    field.comments = functions()[function].code;
    // Files from before the step had masks.
    if (!mask && field.type == Type::Integer) field.mask = "0";
    if (!mask && field.type == Type::Number) field.mask = "0.0";
    if (field.type == Type::None) field.type = functions()[function].default_type;
    if (field.name.empty()) fail(ErrorKind::Invalid, "the new field needs a name");
    if (field.type == Type::None) fail(ErrorKind::Invalid, "the new field needs a type");
    return field;
  }
};

struct CalculatorSettings {
  std::vector<LineSettings> lines;
  bool fail_if_no_file = false;

  void declare(Options& options) {
    options.add("failIfNoFile", fail_if_no_file, "Fail when a function's file is missing, instead of giving null.");
    options.list("calculation", lines, "The calculations. Each can use the results of those before it.");
  }
};

/// The type that a function takes an argument in.
Type argument_type(As form, Type own, Type a, Type b, Type result) {
  const bool repeats = (a == Type::String && is_numeric(b)) || (b == Type::String && is_numeric(a));
  switch (form) {
    case As::TypeOfA:
    case As::Fallback: return a;
    case As::TypeOfResult: return result;
    case As::Date: return Type::Date;
    case As::Integer: return Type::Integer;
    case As::Formatted:
    case As::MaybeFormatted: return Type::String;
    case As::Term: return is_numeric(a) ? a : Type::Integer;
    case As::Factor: return !repeats ? a : own == Type::String ? own : Type::Integer;
    default: return own;
  }
}

/// One calculation, bound to the fields before it.
class Line {
 public:
  Line(const LineSettings& settings, const RowMeta& fields, const Surroundings& around)
      : function_(functions()[settings.function]), around_(around), result_(settings.field()) {
    if (settings.arguments[0].empty()) fail(ErrorKind::Invalid, "field A is not set");
    if (function_.run == nullptr) {
      const Value text = settings.arguments[0];
      constant_ = result_.type == Type::String ? text : converter_from(Type::String).convert(text);
      repeated_ = Column::constant(result_.type, constant_, 0);
      return;
    }
    for (const std::string& name : settings.arguments) {
      if (!name.empty()) fields.index_of(name);  // even if the function does not use it
    }
    bind_arguments(settings, fields);
    std::vector<Column> no_rows;
    for (const ValueMeta& field : fields) no_rows.push_back(Column::constant(field.type, {}, 0));
    RowErrors none;
    if (const Type type = run(no_rows, 0, none).type(); type != result_.type) finish_ = converter_from(type);
  }

  const ValueMeta& result() const { return result_; }

  Column run(const std::vector<Column>& columns, std::size_t rows, RowErrors& errors) {
    if (function_.run == nullptr) {
      if (repeated_.size() < rows) repeated_ = Column::constant(result_.type, constant_, rows);
      return repeated_.slice(0, rows);
    }
    Call call{around_, field_a_, result_, {}, errors};
    for (const Argument& argument : arguments_) call.arguments.push_back(prepare(argument, columns, errors));
    const Column values = function_.run(call);
    return finish_ ? finish_->convert(values, errors) : values;
  }

 private:
  struct Argument {
    std::size_t index;
    As form;
    std::optional<Converter> converter;
  };

  /// The line's own mask and symbols apply, not those of the source (calculator-copy-converts-with-mask).
  Converter converter_from(Type type) const {
    ValueMeta from = result_;
    from.type = type;
    from.length = -1;
    return {from, result_.type, around_.context.conventions()};
  }

  void bind_arguments(const LineSettings& settings, const RowMeta& fields) {
    for (std::size_t i = 0; i < settings.arguments.size() && function_.arguments[i] != As::Unused; ++i) {
      if (!settings.arguments[i].empty()) {
        arguments_.push_back({fields.index_of(settings.arguments[i]), function_.arguments[i], {}});
      } else if (function_.arguments[i] != As::MaybeFormatted) {
        fail(ErrorKind::Invalid, "{} needs field {}", function_.code, static_cast<char>('A' + i));
      }
    }
    field_a_ = fields[arguments_.front().index];
    const Type last = fields[arguments_.back().index].type;
    for (Argument& argument : arguments_) {
      const ValueMeta& field = fields[argument.index];
      if (argument.form == As::Itself || argument.form == As::JavaText) continue;
      argument.converter.emplace(field, argument_type(argument.form, field.type, field_a_.type, last, result_.type),
                                 around_.context.conventions());
    }
  }

  Column prepare(const Argument& argument, const std::vector<Column>& columns, RowErrors& errors) const {
    Column values = columns[argument.index].resolve(errors);
    if (argument.form == As::JavaText) return java_text(values, around_.context.conventions());
    if (!argument.converter) return values;
    RowErrors failures;
    values = argument.converter->convert(values, failures);
    for (RowError& failure : failures.list()) {
      if (is_needed(argument, columns, failure.row)) errors.add(std::move(failure));
    }
    return values;
  }

  /// Kettle converts an argument only when the result depends on it.
  bool is_needed(const Argument& argument, const std::vector<Column>& columns, std::size_t row) const {
    RowErrors reported_elsewhere;
    const auto is_null = [&](const Argument& other) {
      return other.form != As::MaybeFormatted &&
             columns[other.index].slice(row, 1).resolve(reported_elsewhere).is_null(0);
    };
    if (argument.form == As::Fallback) return is_null(arguments_.front());
    return std::none_of(arguments_.begin(), arguments_.end(), is_null);
  }

  const Function& function_;
  const Surroundings& around_;
  ValueMeta result_;
  ValueMeta field_a_;
  std::vector<Argument> arguments_;
  std::optional<Converter> finish_;
  Value constant_;
  Column repeated_;
};

class Calculator : public WithSettings<CalculatorSettings, BatchStep> {
 public:
  static constexpr StepTraits traits{.title = "Calculator",
                                     .summary = "Adds fields that built-in functions compute from other fields."};

  Calculator(const Settings& settings, StepContext& context)
      : WithSettings(settings, context), around_(context, settings.fail_if_no_file) {}

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta known = binding.input();
    RowMeta output = binding.input();
    for (const LineSettings& line : settings().lines) {
      try {
        known.add(lines_.emplace_back(line, known, around_).result());
      } catch (const Error& error) {
        fail(error.kind(), "calculation {} ({}): {}", lines_.size() + 1, quote(line.result.name), error.cause());
      }
      if (!line.temporary) output.add(lines_.back().result());
    }
    return output;
  }

  Batch transform(const Batch& input, RowErrors& errors) override {
    std::vector<Column> known = input.columns();
    std::vector<Column> added;
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      known.push_back(lines_[i].run(known, input.rows(), errors));
      if (!settings().lines[i].temporary) added.push_back(known.back());
    }
    return input.extended(output_layout(), added);
  }

 private:
  Surroundings around_;
  std::vector<Line> lines_;
};

}
}

SAMOVAR_STEP("Calculator", samovar::calculator::Calculator);
