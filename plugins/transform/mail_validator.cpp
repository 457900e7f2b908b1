#include "samovar/expr/unicode.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/regex.h"
#include "samovar/sdk/step.h"

namespace samovar {
namespace {

/// RFC 822's address, with a top-level domain of two or more letters or an IPv4 address in brackets.
Regex address_pattern() {
  const std::string atom = R"([^\s\p{Cntrl}()<>@,;:\\".\[\]])";
  const std::string word = "(?:" + atom + R"(++|"[^"]*+"))";
  const std::string octet = R"((?:25[0-5]|2[0-4]\d|[01]?\d?\d))";
  return Regex(fmt::format(R"(\s*+{0}(?:\.{0})*+@(?:(?:(?:(?!'){1})++\.)++[A-Za-z]{{2,}}+\s*+|\[{2}(?:\.{2}){{3}}\]))",
                           word, atom, octet));
}

struct MailValidatorSettings {
  std::string field;
  VarText result;
  bool as_text = false;
  VarText valid_text;
  VarText invalid_text;
  VarText problem_field;

  void declare(Options& options) {
    options.add("emailfield", field, "The field that holds the address.");
    options.add("resultfieldname", result, "The new field for the verdict.");
    options.add("ResultAsString", as_text, "Give the verdict as one of two texts, not as a Boolean.");
    options.add("emailValideMsg", valid_text, "The text for a valid address.");
    options.add("emailNotValideMsg", invalid_text, "The text for any other.");
    options.add("errorsFieldName", problem_field, "A new field that says what is wrong.");
    options.unsupported("smtpCheck", "asking mail servers whether an address exists");
  }
};

class MailValidator : public WithSettings<MailValidatorSettings, BatchStep> {
 public:
  static constexpr StepTraits traits{.title = "Mail validator",
                                     .summary = "Tells whether a field has the form of an e-mail address.",
                                     .error_code = "MailValidator001"};

  MailValidator(const Settings& settings, StepContext& context) : WithSettings(settings, context) {
    if (context.expand(settings.result).empty()) fail(ErrorKind::Invalid, "the result field has no name");
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    index_ = fields.index_of(settings().field);
    formatter_.emplace(fields[index_], conventions());
    const std::string result = context().expand(settings().result);
    if (settings().as_text) {
      if (settings().valid_text.empty() || settings().invalid_text.empty()) {
        fail(ErrorKind::Invalid, "ResultAsString needs both emailValideMsg and emailNotValideMsg");
      }
      valid_ = context().expand(settings().valid_text);
      invalid_ = context().expand(settings().invalid_text);
    }
    fields.add({result, valid_.type(), settings().as_text ? 100 : -1});
    const std::string problem_field = context().expand(settings().problem_field);
    explains_ = !problem_field.empty();
    if (explains_) fields.add({problem_field, Type::String, 100});
    return fields;
  }

  Batch transform(const Batch& input, RowErrors& errors) override {
    const Column addresses = formatter_->format(input.column(index_).resolve(errors));
    ColumnBuilder verdicts(valid_.type());
    ColumnBuilder problems(Type::String);
    for (const Text& cell : addresses.cells<Text>()) {
      const bool valid = is_ascii(cell.view()) && matcher_.matches(cell.view());
      verdicts.append(valid ? valid_ : invalid_);
      if (valid || !explains_) {
        problems.append_null();
      } else {
        problems.append_text(cell.empty() ? "the address is empty" : quote(cell.view()) + " is not an e-mail address");
      }
    }
    std::vector<Column> added{verdicts.finish()};
    if (explains_) added.push_back(problems.finish());
    return input.extended(output_layout(), added);
  }

 private:
  std::size_t index_ = 0;
  std::optional<Formatter> formatter_;
  Matcher matcher_{address_pattern()};
  Value valid_ = true;
  Value invalid_ = false;
  bool explains_ = false;
};

}
}

SAMOVAR_STEP("MailValidator", samovar::MailValidator);
