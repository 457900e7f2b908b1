#include "senders.h"
#include "sorted_join.h"

namespace samovar {
namespace {

enum class JoinType { Inner, LeftOuter, RightOuter, FullOuter };

struct MergeJoinSettings {
  MergeSource left;
  MergeSource right;
  JoinType type = JoinType::Inner;

  void declare(Options& options) {
    options.add("step1", left.step, "The left stream, whose keys decide the direction and the case rule.");
    options.add("step2", right.step, "The right stream.");
    options.list("keys_1/key", "", left.keys, "The left stream's keys.", "KEY_FIELD1");
    options.list("keys_2/key", "", right.keys, "The right stream's keys.", "KEY_FIELD2");
    options.choice("join_type", type,
                   {{"INNER", JoinType::Inner},
                    {"LEFT OUTER", JoinType::LeftOuter},
                    {"RIGHT OUTER", JoinType::RightOuter},
                    {"FULL OUTER", JoinType::FullOuter}},
                   "Which streams keep their unmatched rows.", "JOIN_TYPE");
  }
};

class MergeJoin : public WithSettings<MergeJoinSettings, SortedJoin> {
 public:
  MergeJoin(const Settings& settings, StepContext& context) : WithSettings(settings, context) {
    require_steps(context, {settings.left.step, settings.right.step});
  }
  static constexpr StepTraits traits{
      .title = "Merge join", .summary = "Joins two streams that are sorted by their keys.", .single_copy = true};

 private:
  Plan plan() const override {
    const JoinType type = settings().type;
    return {.sources = {settings().left, settings().right},
            .required = {type == JoinType::Inner || type == JoinType::LeftOuter,
                         type == JoinType::Inner || type == JoinType::RightOuter}};
  }
};

}

SAMOVAR_STEP("MergeJoin", MergeJoin);

}
