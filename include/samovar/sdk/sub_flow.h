#pragma once

#include <string>
#include <vector>

#include "samovar/job_meta.h"
#include "samovar/sdk/options.h"
#include "samovar/trans_meta.h"

namespace SAMOVAR_API samovar {

class Context;
class Files;
class Registry;
class Variables;

/// The options by which a step or job entry names another flow.
struct FlowReference {
  enum class Kind { TransInStep, JobInStep, TransInEntry, JobInEntry };

  explicit FlowReference(Kind of) : kind(of) {}
  void declare(Options& options);
  bool is_job() const { return kind == Kind::JobInStep || kind == Kind::JobInEntry; }

  Kind kind;
  std::string method;
  VarText file;
  VarText name;
  VarText directory;
  std::string object_id;
};

/// A reference, and the step or entry that holds it.
struct FlowLink {
  std::string owner;
  XmlNode xml;
  bool runs;
  FlowReference reference;

  /// Changes the document, so that the reference names that file and nothing else.
  void point_to(std::string_view file) const;
};

/// The references of all steps or entries whose type declares a FlowReference. It runs nothing.
std::vector<FlowLink> list_links(const FlowMeta& flow, Registry& registry);

/// The variables that a flow would start with: the inherited ones, the Internal.* ones, and the defaults of parameters
/// that have no value among them.
Variables starting_variables(const FlowMeta& flow, Variables inherited);

/// The file that a reference in `caller` means. Throws an Invalid error that names the paths tried if there is none.
FlowSource find_flow(const FlowReference& reference, const FlowMeta& caller, const Variables& variables,
                     const Files& files);

/// Both find and load a sub-flow for a running step or entry. The run parses a file again only if it has changed.
TransMeta load_sub_trans(const FlowReference& reference, Context& context);
JobMeta load_sub_job(const FlowReference& reference, Context& context);

}
