#include <algorithm>

#include "samovar/sdk/strings.h"
#include "senders.h"
#include "sorted_join.h"

namespace samovar {
namespace {

constexpr int most_streams = 1000;

struct MultiwayMergeJoinSettings {
  int count = 2;
  std::vector<InfoStep> steps;
  std::vector<std::string> keys;
  bool outer = false;

  void declare(Options& options) {
    options.add("number_input", count, "How many streams there are, at most 1000.");
    options.list("injected/step", "", steps, "Streams that take the place of the first numbered ones.", "INPUT_STEPS");
    steps.resize(std::max<std::size_t>(steps.size(), std::clamp(count, 0, most_streams)));
    for (std::size_t index = 0; index < steps.size(); ++index) {
      if (!steps[index].name.empty()) continue;
      options.add("step" + std::to_string(index), steps[index], "A stream to join; the tags go on with the count.");
    }
    options.list("keys/key", "", keys, "For each stream, its keys joined by commas.", "KEY_FIELDS");
    options.choice("join_type", outer, {{"INNER", false}, {"FULL OUTER", true}},
                   "Whether a key that some stream lacks is kept.", "JOIN_TYPE");
  }
};

class MultiwayMergeJoin : public WithSettings<MultiwayMergeJoinSettings, SortedJoin> {
 public:
  MultiwayMergeJoin(const Settings& settings, StepContext& context) : WithSettings(settings, context) {
    require_steps(context, settings.steps);
  }
  static constexpr StepTraits traits{.title = "Multiway merge join",
                                     .summary = "Joins any number of streams that are sorted by their keys.",
                                     .single_copy = true};

 private:
  Plan plan() const override {
    const auto count = std::max<std::int64_t>(settings().count, std::ssize(settings().steps));
    if (count > most_streams || std::ssize(settings().keys) < count) {
      fail(ErrorKind::Invalid, "there are {} streams and {} lists of keys, but each of at most {} streams needs one",
           count, settings().keys.size(), most_streams);
    }
    const std::vector<std::string> enabled = senders(context());
    const TransMeta& meta = context().flow().meta();
    Plan plan{.sources = {}, .required = {}, .first_changes_fastest = true};
    for (std::size_t index = 0; index < settings().steps.size(); ++index) {
      const InfoStep& step = settings().steps[index];
      // A stream whose hop is disabled is left out.
      if (std::count(enabled.begin(), enabled.end(), meta.steps()[meta.find_step(step.name).value()].name) == 0)
        continue;
      const auto keys = split(settings().keys[index], ',');
      plan.sources.push_back({step, {keys.begin(), keys.end()}});
      plan.required.push_back(!settings().outer);
    }
    return plan;
  }
};

}

SAMOVAR_STEP("MultiwayMergeJoin", MultiwayMergeJoin);

}
