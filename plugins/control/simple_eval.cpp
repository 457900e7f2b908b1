#include <algorithm>

#include "samovar/sdk/date_mask.h"
#include "samovar/sdk/entry.h"
#include "samovar/sdk/order_test.h"
#include "samovar/sdk/regex.h"
#include "samovar/sdk/result_texts.h"

namespace samovar {
namespace {

enum class Source { Field, Variable };
enum class ReadAs { Text, Number, Date, Boolean };
enum class TextTest { Equal, Different, Contains, Lacks, Starts, StartsNot, Ends, EndsNot, Matches, Listed, Unlisted };

struct SimpleEvalSettings {
  Source source = Source::Field;
  VarText field;
  std::string variable;
  bool tests_presence = false;
  ReadAs read_as = ReadAs::Text;
  VarText mask;
  TextTest text_test = TextTest::Equal;
  OrderTest order_test;
  bool wanted = true;

  void declare(Options& options) {
    options.choice("valuetype", source, {{"field", Source::Field}, {"variable", Source::Variable}},
                   "Whether to test a field of the first result row, or a variable.");
    options.add("fieldname", field, "The field.");
    options.add("variablename", variable, "The variable's name, or a text with variables.");
    options.add("successwhenvarset", tests_presence, "Whether to test only that the variable is set.");
    options.choice("fieldtype", read_as,
                   {{"string", ReadAs::Text},
                    {"number", ReadAs::Number},
                    {"datetime", ReadAs::Date},
                    {"boolean", ReadAs::Boolean}},
                   "How both sides are read.");
    options.add("mask", mask, "The format of dates.");
    declare_tests(options);
  }

  void declare_tests(Options& options) {
    options.choice("successcondition", text_test,
                   {{"equal", TextTest::Equal},
                    {"different", TextTest::Different},
                    {"contains", TextTest::Contains},
                    {"notcontains", TextTest::Lacks},
                    {"startswith", TextTest::Starts},
                    {"notstatwith", TextTest::StartsNot},
                    {"endswith", TextTest::Ends},
                    {"notendwith", TextTest::EndsNot},
                    {"regexp", TextTest::Matches},
                    {"inlist", TextTest::Listed},
                    {"notinlist", TextTest::Unlisted}},
                   "The test for a string.");
    order_test.declare(options);
    options.add("successbooleancondition", wanted, "The value that a boolean must have.");
  }
};

/// The name within "${...}" or "%%...%%", or else the text itself.
std::string_view bare_name(std::string_view text) {
  text = strip(text);
  if (text.starts_with("${") && text.ends_with('}')) return text.substr(2, text.size() - 3);
  if (text.size() > 4 && text.starts_with("%%") && text.ends_with("%%")) return text.substr(2, text.size() - 4);
  return text;
}

class SimpleEval : public JobEntry<SimpleEvalSettings> {
 public:
  static constexpr EntryTraits traits{
      .title = "Simple evaluation",
      .summary = "Tests a variable or a result field. A value that cannot be read as its type counts as an error."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    if (settings().source == Source::Field) {
      result.success = holds(field_value(result));
      return;
    }
    if (settings().variable.empty()) fail(ErrorKind::Invalid, "no variable is named");
    result.success = settings().tests_presence ? !is_unset() : holds(variable_value());
  }

 private:
  bool is_unset() const {
    return settings().source == Source::Variable && !context().variables().find(bare_name(settings().variable));
  }

  std::string variable_value() const {
    const std::string& text = settings().variable;
    const auto has = [&](std::string_view mark) { return text.find(mark) != std::string::npos; };
    const bool is_name = !has("${") && !has("%%") && !has("$[") && !has("}") && !has("]");
    return context().variables().expand(is_name ? "${" + text + "}" : text);
  }

  std::string field_value(const Result& result) const {
    for (const Batch& batch : result.rows.value_or(std::vector<Batch>())) {
      if (batch.empty()) continue;
      const Result first{.rows = {{batch.slice(0, 1)}}};
      return result_field(first, context().conventions(), context().expand(settings().field)).front();
    }
    fail(ErrorKind::Data, "there is no result row to test");
  }

  bool holds(const std::string& value) const {
    switch (settings().read_as) {
      case ReadAs::Text: return text_holds(value, context().expand(settings().order_test.other));
      case ReadAs::Number: return order_holds(value, OrderTest::read_number);
      case ReadAs::Date: return date_holds(value);
      case ReadAs::Boolean: break;
    }
    if (value.empty()) fail(ErrorKind::Data, "the value is empty, but must be a boolean");
    return (is_yes(value) || value == "1") == settings().wanted;
  }

  bool text_holds(std::string_view value, const std::string& other) const {
    switch (settings().text_test) {
      // Pinned by simple-eval-unset-and-empty-variables.
      case TextTest::Equal: return value == other || (other.empty() && is_unset());
      case TextTest::Different: return value != other;
      case TextTest::Contains: return value.find(other) != std::string_view::npos;
      case TextTest::Lacks: return value.find(other) == std::string_view::npos;
      case TextTest::Starts: return value.starts_with(other);
      case TextTest::StartsNot: return !value.starts_with(other);
      case TextTest::Ends: return value.ends_with(other);
      case TextTest::EndsNot: return !value.ends_with(other);
      case TextTest::Matches: return Regex(other).matches(value);
      case TextTest::Listed:
      case TextTest::Unlisted: break;
    }
    const std::vector<std::string_view> items = OrderTest::list_items(other);
    const bool listed = std::any_of(items.begin(), items.end(), [&](auto item) { return strip(item) == value; });
    return listed == (settings().text_test == TextTest::Listed);
  }

  bool date_holds(std::string_view value) const {
    const std::string pattern = settings().mask.empty() ? "M/d/yy, h:mm a" : context().expand(settings().mask);
    const DateMask mask(pattern, context().conventions(), {}, {}, true);
    return order_holds(value, [&](std::string_view text) {
      const auto date = mask.parse_date(text);
      if (!date) fail(ErrorKind::Data, "{} is not a date of the format {}", quote(text), quote(pattern));
      return *date;
    });
  }

  template <class Read>
  bool order_holds(std::string_view text, const Read& read) const {
    const OrderTest& test = settings().order_test;
    if (test.kind == OrderTest::Kind::Between &&
        read(context().expand(test.least)) >= read(context().expand(test.greatest))) {
      fail(ErrorKind::Invalid, "<maxvalue> must be above <minvalue>");
    }
    return test.holds(read(text), read, context());
  }
};

}
}

SAMOVAR_ENTRY("SIMPLE_EVAL", samovar::SimpleEval);
