#include <algorithm>
#include <array>

#include "check/findings.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

/// A step type that needs sorted input if it has a key at that path.
struct Keyed {
  std::string_view type;
  std::string_view key;
};

constexpr std::array keyed_types{Keyed{"MergeJoin", "keys_1/key"},       Keyed{"MergeRows", "keys/key"},
                                 Keyed{"MultiwayMergeJoin", "keys/key"}, Keyed{"SortedMerge", "fields/field"},
                                 Keyed{"GroupBy", "group/field"},        Keyed{"Denormaliser", "group/field"},
                                 Keyed{"AnalyticQuery", "group/field"},  Keyed{"Unique", "type"}};

/// Also true of steps whose rows come from a caller, which may have sorted them.
bool may_sort(const StepMeta& step) {
  constexpr std::array<std::string_view, 6> types{"SortRows",     "Mapping",        "SimpleMapping",
                                                  "MappingInput", "RowsFromResult", "TransExecutor"};
  return std::find(types.begin(), types.end(), step.type) != types.end() ||
         lower_ascii(step.xml.text("sql")).find("order") != std::string::npos;
}

bool follows_a_sort(const TransMeta& trans, std::size_t step) {
  std::vector<bool> seen(trans.steps().size());
  for (std::vector<std::size_t> pending{step}; !pending.empty();) {
    const std::size_t current = pending.back();
    pending.pop_back();
    if (may_sort(trans.steps()[current])) return true;
    for (const Hop& hop : trans.hops()) {
      if (hop.to != current || seen[hop.from]) continue;
      seen[hop.from] = true;
      pending.push_back(hop.from);
    }
  }
  return false;
}

}

void check_placement(const TransMeta& trans, const StepPlan& plan, Findings& findings) {
  const StepMeta& step = *plan.meta;
  const bool needs_order = std::any_of(keyed_types.begin(), keyed_types.end(), [&](const Keyed& keyed) {
    return keyed.type == step.type && step.xml.child(keyed.key);
  });
  bool copies_are_merged = false;
  for (const Hop& hop : trans.hops()) {
    copies_are_merged |= hop.from == plan.index && trans.steps()[hop.to].type == "SortedMerge";
    if (!needs_order || hop.to != plan.index || follows_a_sort(trans, hop.from)) continue;
    findings.warn(Problem::Kind::Mistake, fmt::format("it needs sorted rows, but nothing sorts those from {}",
                                                      quote(trans.steps()[hop.from].name)));
  }
  if (plan.copies > 1 && plan.type->traits.single_copy && plan.partition_ids.empty() && !copies_are_merged) {
    findings.warn(Problem::Kind::Mistake,
                  fmt::format("it needs to see all rows, but each of its {} copies sees only some", plan.copies));
  }
}

}
