#include <algorithm>
#include <array>

#include "samovar/registry.h"
#include "samovar/sdk/entry.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/sub_flow.h"

namespace samovar {
namespace {

using Kind = FlowReference::Kind;

constexpr std::string_view method_tag = "specification_method";

struct Tags {
  std::string_view name, directory, object_id;
};

/// By Kind.
constexpr std::array<Tags, 4> all_tags{{{"trans_name", "directory_path", "trans_object_id"},
                                        {"job_name", "directory_path", "job_object_id"},
                                        {"transname", "directory", "trans_object_id"},
                                        {"jobname", "directory", "job_object_id"}}};

const Tags& tags_of(Kind kind) { return all_tags.at(static_cast<std::size_t>(kind)); }

/// The kind of FlowReference that a step or entry type declares, if any.
template <class Type>
std::optional<Kind> declared_kind(const Type* type) {
  std::vector<OptionInfo> described;
  Options options(described);
  if (type != nullptr) type->declare(options);
  const auto declares = [&](std::string_view path) {
    return std::any_of(described.begin(), described.end(), [&](const OptionInfo& one) { return one.path == path; });
  };
  for (std::size_t kind = 0; kind < all_tags.size(); ++kind) {
    if (declares(method_tag) && declares(all_tags.at(kind).name)) return static_cast<Kind>(kind);
  }
  return std::nullopt;
}

}

void FlowReference::declare(Options& options) {
  const Tags& tags = tags_of(kind);
  // The keys are MetaInject's, misspelling included.
  options.add(method_tag, method, "How the flow is named: filename, rep_name or rep_ref.",
              "TRANS_SEPECIFICATION_METHOD");
  options.add("filename", file, "The flow's file, or its path in the repository.", "FILE_NAME");
  options.add(tags.name, name, "The flow's name in the repository.", "TRANS_NAME");
  options.add(tags.directory, directory, "The flow's folder in the repository.", "DIRECTORY_PATH");
  options.add(tags.object_id, object_id, "The flow's id in a file repository, which is its path there.",
              "TRANS_OBJECT_ID");
}

void FlowLink::point_to(std::string_view file) const {
  const Tags& tags = tags_of(reference.kind);
  for (const std::string_view tag : {tags.name, tags.directory, tags.object_id}) xml.set_text(tag, "");
  xml.set_text(method_tag, "filename");
  xml.set_text("filename", file);
}

std::vector<FlowLink> list_links(const FlowMeta& flow, Registry& registry) {
  std::vector<FlowLink> links;
  const auto add = [&](const auto& owner, std::optional<Kind> kind) {
    if (!kind) return;
    links.push_back({owner.name, owner.xml, owner.runs, FlowReference(*kind)});
    Options options(owner.xml);
    links.back().reference.declare(options);
  };
  if (flow.is_job) {
    const JobMeta job(flow.document, flow.source);
    for (const EntryMeta& entry : job.entries()) add(entry, declared_kind(registry.find_entry(entry.type)));
  } else {
    const TransMeta trans(flow.document, flow.source);
    for (const StepMeta& step : trans.steps()) add(step, declared_kind(registry.find_step(step.type)));
  }
  return links;
}

}
