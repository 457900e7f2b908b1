#include "samovar/expr/condition.h"
#include "samovar/sdk/filtering.h"
#include "samovar/sdk/step.h"

namespace samovar {
namespace {

/// A test as the oldest files hold it.
struct OldKey {
  std::string name;
  std::string function;
  std::string field;
  std::string value;

  void declare(Options& options) {
    options.add("name", name, "The field to test.");
    options.add("condition", function, "The comparison, such as = or IS NULL.");
    options.add("field", field, "The field to compare with.");
    options.add("value", value, "The text to compare with.");
  }

  Condition condition() const {
    Condition test{
        .join = Condition::Join::Or, .left = name, .function = Condition::function_named(function), .right = field};
    test.constant.field.type = Type::String;
    if (!value.empty()) test.constant.text = value;
    return test;
  }
};

struct FilterRowsSettings {
  TargetStep true_step;
  TargetStep false_step;
  XmlNode condition;
  std::vector<OldKey> old_keys;

  void declare(Options& options) {
    options.add("send_true_to", true_step, "The step that gets the rows that pass.", "SEND_TRUE_STEP");
    options.add("send_false_to", false_step, "The step that gets the other rows.", "SEND_FALSE_STEP");
    options.add("compare/condition|condition", condition,
                "The condition, as Spoon saves it or as text such as `amount > 0 AND city IS NOT NULL`.", "CONDITION");
    options.list("compare/key", old_keys, "In files without a condition, tests of which a row must pass one.");
  }
};

/// Also the fields that a function such as IS NULL does not look at.
void require_fields(const Condition& condition, const RowMeta& fields) {
  for (const Condition& term : condition.terms) require_fields(term, fields);
  if (!condition.terms.empty()) return;
  if (!condition.left.empty()) fields.index_of(condition.left);
  if (!condition.right.empty()) fields.index_of(condition.right);
}

class FilterRows : public WithSettings<FilterRowsSettings> {
 public:
  static constexpr StepTraits traits{
      .title = "Filter rows", .summary = "Keeps the rows that pass a condition, or routes rows to two steps by it."};

  FilterRows(const Settings& settings, StepContext& context)
      : WithSettings(settings, context), condition_(Condition::from_xml(settings.condition)) {
    if (settings.condition) return;
    for (const OldKey& key : settings.old_keys) condition_.terms.push_back(key.condition());
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    require_fields(condition_, binding.input());
    test_.emplace(condition_, binding.input(), conventions());
    return binding.input();
  }

  void run(Streams& streams) override {
    filter_stream(streams, settings().true_step, settings().false_step,
                  [&](const Batch& batch, RowErrors& errors) { return test_->evaluate(batch, errors); });
  }

 private:
  Condition condition_;
  std::optional<RowTest> test_;
};

}
}

SAMOVAR_STEP("FilterRows", samovar::FilterRows);
