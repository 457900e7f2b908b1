#include <algorithm>

#include "cross_product.h"
#include "samovar/expr/condition.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"
#include "senders.h"

namespace samovar {
namespace {

struct JoinRowsSettings {
  std::string main;
  XmlNode condition;
  VarText tuning;

  void declare(Options& options) {
    options.add("main", main, "The stream that comes first and is not stored; make it the largest.", "MAIN_STEP");
    options.add("compare/condition", condition, "What a combination must meet to pass.", "CONDITION");
    constexpr std::string_view unused = "Not needed: the run's memory budget decides when and where rows spill.";
    options.add("directory", tuning, unused, "TEMP_DIR");
    options.add("prefix", tuning, unused, "TEMP_FILE_PREFIX");
    options.add("cache_size", tuning, unused, "MAX_CACHE_SIZE");
  }
};

class JoinRows : public WithSettings<JoinRowsSettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{.title = "Join rows (cartesian product)",
                                     .summary = "Writes every combination of one row from each stream.",
                                     .single_copy = true,
                                     .all_info = true};

  std::optional<RowMeta> bind(Binding& binding) override {
    steps_ = senders(context());
    const auto main = std::find_if(steps_.begin(), steps_.end(), [&](const std::string& step) {
      return equals_ignoring_case(step, settings().main);
    });
    if (main != steps_.end()) std::iter_swap(steps_.begin(), main);
    RowMeta joined;
    for (const std::string& step : steps_) {
      for (const ValueMeta& field : binding.info({step})) joined.add(field);
    }
    const Condition condition = Condition::from_xml(settings().condition);
    if (!condition.empty()) test_.emplace(condition, joined, conventions());
    return joined;
  }

  void run(Streams& streams) override {
    if (steps_.empty()) return;
    std::deque<BatchStore> stores;
    std::vector<const BatchStore*> others;
    for (auto step = steps_.begin() + 1; step != steps_.end(); ++step) {
      BatchStore& store = stores.emplace_back(context().memory());
      for (Input& input = streams.info({*step}); const auto batch = input.take();) store.add(*batch);
      others.push_back(&store);
    }
    const CrossProduct product(others, context().batch_rows(),
                               [&](const auto& parts) { put_passing(side_by_side(output_layout(), parts), streams); });
    for (Input& main = streams.info({steps_.front()}); const auto batch = main.take();) product.expand(*batch);
  }

 private:
  void put_passing(const Batch& rows, Output& output) {
    if (!test_) return output.put(rows);
    context().check_stop();
    RowErrors errors;
    const Selection passing = test_->select(rows, errors);
    errors.throw_first();
    if (!passing.empty()) output.put(filter(rows, passing));
  }

  std::vector<std::string> steps_;
  std::optional<RowTest> test_;
};

}

SAMOVAR_STEP("JoinRows", JoinRows);

}
