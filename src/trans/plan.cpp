#include "trans/plan.h"

#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

constexpr std::int64_t max_copies = 1024;

std::size_t count_of(const std::string& text, std::string_view what) {
  const auto count = text.empty() ? 1 : parse_integer(strip(text));
  if (!count || *count < 1 || *count > max_copies) {
    fail(ErrorKind::Invalid, "the number of {} is {}, but must be from 1 to {}", what, quote(text), max_copies);
  }
  return static_cast<std::size_t>(*count);
}

std::vector<std::string> partition_ids(const TransMeta& trans, const StepMeta& step, const Variables& variables) {
  if (step.partitioning.method == Partitioning::Method::None) return {};
  if (step.partitioning.method == Partitioning::Method::Other) {
    fail(ErrorKind::Unsupported, "the partitioning method {} is not supported",
         quote(step.xml.text("partitioning/method")));
  }
  std::vector<std::string> ids;
  for (const XmlNode& schema : trans.document().root().children("info/partitionschemas/partitionschema")) {
    if (!equals_ignoring_case(schema.text("name"), step.partitioning.schema)) continue;
    for (const XmlNode& partition : schema.children("partition")) ids.emplace_back(partition.text("id"));
    if (ids.empty() && schema.flag("dynamic")) {
      const std::size_t count = count_of(variables.expand(schema.text("partitions_per_slave")), "partitions");
      while (ids.size() < count) ids.push_back(fmt::format("PDyn{}", ids.size()));
    }
    break;
  }
  if (ids.empty())
    fail(ErrorKind::Invalid, "the partition schema {} is missing or empty", quote(step.partitioning.schema));
  return ids;
}

}

StepPlan plan_step(const TransMeta& trans, std::size_t index, Registry& registry, const Variables& variables) {
  StepPlan plan;
  const StepMeta& step = trans.steps()[index];
  plan.meta = &step;
  plan.index = index;
  plan.type = registry.find_step(step.type);
  if (plan.type == nullptr) fail(ErrorKind::Unsupported, "the step type {} is not supported", quote(step.type));
  // Load balancing promises no order of turns, so round robin honours it.
  if (const std::string_view custom = step.xml.text("custom_distribution");
      !custom.empty() && custom != "LoadBalance") {
    fail(ErrorKind::Unsupported, "the row distribution {} is not supported", quote(custom));
  }

  Options options(step.xml);
  plan.settings = plan.type->declare(options);
  for (const std::string& name : options.info_steps()) {
    if (const auto source = trans.find_step(name)) plan.info_steps.push_back(*source);
  }
  for (const std::string& name : options.target_steps()) {
    if (const auto target = trans.find_step(name)) plan.target_steps.push_back(*target);
  }
  for (const Hop& hop : trans.hops()) {
    if (plan.type->traits.all_info && hop.to == index) plan.info_steps.push_back(hop.from);
  }

  plan.partition_ids = partition_ids(trans, step, variables);
  plan.copies = plan.partition_ids.empty() ? count_of(variables.expand(step.copies), "copies")
                                           : count_of(std::to_string(plan.partition_ids.size()), "partitions");
  if (step.error_handling && !plan.type->traits.error_code.empty()) {
    plan.error_handling = &*step.error_handling;
    plan.error_target = trans.find_step(step.error_handling->target);
  }
  return plan;
}

std::vector<bool> fed_only_through(const TransMeta& trans, const std::function<bool(const Hop&)>& is_given) {
  std::vector<bool> fed(trans.steps().size());
  for (const Hop& hop : trans.hops()) fed[hop.to] = true;
  for (bool changed = true; changed;) {
    changed = false;
    for (const Hop& hop : trans.hops()) {
      if (!fed[hop.to] || fed[hop.from] || is_given(hop)) continue;
      fed[hop.to] = false;
      changed = true;
    }
  }
  return fed;
}

}
