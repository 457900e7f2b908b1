#include <array>

#include "samovar/expr/text.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/step.h"

namespace samovar {
namespace {

template <class... Lengths>
constexpr std::uint32_t lengths(Lengths... each) {
  return ((1U << each) | ...);
}

struct Brand {
  std::string_view name;  ///< As Kettle spells it, since flows compare with it.
  std::array<std::string_view, 8> prefixes;
  std::uint32_t lengths;  ///< A bit for each.
};

/// The first brand with a matching prefix decides.
constexpr Brand brands[] = {
    {"Switch", {"4903", "4905", "4911", "4936", "6333", "6759"}, lengths(16, 18, 19)},
    {"Laser", {"6304", "6706", "6709", "6771"}, lengths(16, 17, 18, 19)},
    {"Visa", {"4"}, lengths(13, 16)},
    {"Mastercard", {"51", "52", "53", "54", "55"}, lengths(16)},
    {"American Express", {"34", "37"}, lengths(15)},
    {"En Route", {"2014", "2149"}, lengths(15)},
    {"Diner's CLub/Carte Blanche", {"300", "301", "302", "303", "304", "305", "36", "38"}, lengths(14)},
    {"Discover", {"6011"}, lengths(16)},
    {"JCB1", {"3"}, lengths(16)},
    {"JCB2", {"1800", "2131"}, lengths(15)},
    {"BankCard", {"5610"}, lengths(16)},
    {"Maestro", {"5018", "5020", "5038", "6761", "6763"}, lengths(12, 13, 14, 15, 16, 17, 18, 19)},
    {"Solo", {"6334", "6767"}, lengths(16, 18, 19)},
    {"Airplus", {"122", "192"}, UINT32_MAX},
    {"Voyager", {"8699"}, lengths(15)},
};

/// Empty if it is not known.
std::string_view brand_of(std::string_view number) {
  for (const Brand& brand : brands) {
    for (const std::string_view prefix : brand.prefixes) {
      if (prefix.empty() || !number.starts_with(prefix)) continue;
      return number.size() < 32 && (brand.lengths >> number.size() & 1) != 0 ? brand.name : "";
    }
  }
  return {};
}

/// Empty for a number that passes the Luhn check.
std::string_view problem_of(std::string_view number) {
  if (number.empty()) return "the card number is empty";
  std::size_t sum = 0;
  bool doubled = number.size() % 2 == 0;
  for (const char character : number) {
    const auto digit = static_cast<std::size_t>(character - '0');
    if (digit > 9) return "the card number has other characters than digits";
    sum += std::exchange(doubled, !doubled) ? digit * 2 % 10 + digit / 5 : digit;
  }
  return sum % 10 == 0 ? "" : "the card number's check digit is wrong";
}

struct CreditCardValidatorSettings {
  std::string field;
  VarText result;
  VarText brand_field;
  VarText problem_field;
  bool only_digits = false;

  void declare(Options& options) {
    options.add("fieldname", field, "The field that holds the card number.");
    options.add("resultfieldname", result, "The new Boolean field for the verdict.");
    options.add("cardtype", brand_field, "A new field for the brand of a valid card.");
    options.add("notvalidmsg", problem_field, "A new field that says what is wrong.");
    options.add("onlydigits", only_digits, "Drop all characters but digits first.");
  }
};

class CreditCardValidator : public WithSettings<CreditCardValidatorSettings, BatchStep> {
 public:
  static constexpr StepTraits traits{.title = "Credit card validator",
                                     .summary = "Tells whether a card number passes the Luhn check, and its brand.",
                                     .error_code = "CreditCardValidator001"};

  CreditCardValidator(const Settings& settings, StepContext& context) : WithSettings(settings, context) {
    if (context.expand(settings.result).empty()) fail(ErrorKind::Invalid, "the result field has no name");
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    index_ = fields.index_of(settings().field);
    formatter_.emplace(fields[index_], conventions());
    const auto add = [&](const VarText& option, Type type) {
      const std::string name = context().expand(option);
      if (!name.empty()) fields.add({name, type});
      return !name.empty();
    };
    add(settings().result, Type::Boolean);
    names_brand_ = add(settings().brand_field, Type::String);
    explains_ = add(settings().problem_field, Type::String);
    return fields;
  }

  Batch transform(const Batch& input, RowErrors& errors) override {
    Column numbers = formatter_->format(input.column(index_).resolve(errors));
    if (settings().only_digits) numbers = keep_digits(numbers);
    ColumnBuilder verdicts(Type::Boolean);
    ColumnBuilder names(Type::String);
    ColumnBuilder problems(Type::String);
    const auto append = [](ColumnBuilder& column, std::string_view text) {
      column.append_text(text);
      if (text.empty()) column.set_null(column.size() - 1);
    };
    for (const Text& number : numbers.cells<Text>()) {
      const std::string_view problem = problem_of(number.view());
      verdicts.append_cell(problem.empty());
      if (names_brand_) append(names, problem.empty() ? brand_of(number.view()) : "");
      if (explains_) append(problems, problem);
    }
    std::vector<Column> added{verdicts.finish()};
    if (names_brand_) added.push_back(names.finish());
    if (explains_) added.push_back(problems.finish());
    return input.extended(output_layout(), added);
  }

 private:
  std::size_t index_ = 0;
  std::optional<Formatter> formatter_;
  bool names_brand_ = false;
  bool explains_ = false;
};

}
}

SAMOVAR_STEP("CreditCardValidator", samovar::CreditCardValidator);
