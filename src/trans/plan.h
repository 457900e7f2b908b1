#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "samovar/registry.h"
#include "samovar/sdk/step.h"
#include "samovar/trans_meta.h"

namespace samovar {

/// A step that will run, with its options loaded. Its copies share it.
struct StepPlan {
  const StepMeta* meta = nullptr;
  std::size_t index = 0;  ///< In TransMeta::steps().
  const StepType* type = nullptr;
  std::shared_ptr<const void> settings;
  std::size_t copies = 1;
  std::vector<std::string> partition_ids;  ///< One for each copy, or none.
  std::vector<std::size_t> info_steps;
  std::vector<std::size_t> target_steps;
  const ErrorHandling* error_handling = nullptr;  ///< Null if the type has no error hop.
  std::optional<std::size_t> error_target;

  const std::string& name() const { return meta->name; }
};

/// Throws if the type or one of its options is unsupported or invalid.
StepPlan plan_step(const TransMeta& trans, std::size_t index, Registry& registry, const Variables& variables);

/// For each step, whether all that it gets has come over the given hops: it has inputs, and each is such a hop or comes
/// from a step of which this is true.
std::vector<bool> fed_only_through(const TransMeta& trans, const std::function<bool(const Hop&)>& is_given);

}
