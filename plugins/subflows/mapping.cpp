#include <algorithm>
#include <set>

#include "call.h"
#include "links.h"
#include "samovar/sdk/flow.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/sub_flow.h"

namespace samovar::subflows {
namespace {

struct InputPath {
  InfoStep source;
  std::string inner_step;
  bool renames_back = false;
  std::vector<Rename> renames;

  void declare(Options& options) {
    options.add("input_step", source, "The step that sends the rows; empty for all that no other path names.");
    options.add("output_step", inner_step, "The Mapping input step that gets them; empty if there is only one.");
    options.add("rename_on_output", renames_back, "Undo this path's renames when rows leave the mapping.");
    options.list("connector", renames, "The fields to rename.");
  }
};

struct OutputPath {
  std::string inner_step;
  TargetStep target;
  std::vector<Rename> renames;

  void declare(Options& options) {
    options.add("input_step", inner_step, "The Mapping output step that sends the rows; empty if there is only one.");
    options.add("output_step", target, "The step that gets them; empty for all that no other path names.");
    options.list("connector", renames, "The fields to rename.");
  }
};

struct OldConnector {
  std::string outside;
  std::string inside;

  void declare(Options& options) {
    options.add("field", outside, "The field's name outside the mapping.");
    options.add("mapping", inside, "Its name inside.");
  }
};

/// A Simple mapping has one path each way, whose step names do not count.
template <bool IsSimple>
struct MappingSettings {
  FlowReference flow{FlowReference::Kind::TransInStep};
  std::vector<InputPath> inputs;
  std::vector<OutputPath> outputs;
  std::vector<StepParameter> parameters;
  bool inherits = false;

  void declare(Options& options) {
    flow.declare(options);
    options.list("mappings/parameters/variablemapping", parameters, "The parameters to pass.");
    options.add("mappings/parameters/inherit_all_vars", inherits, "Let the mapping see this run's variables.");
    IsSimple ? declare_one_path(options) : declare_paths(options);
  }

  void declare_one_path(Options& options) {
    InputPath& input = inputs.emplace_back();
    options.list("mappings/input/mapping/connector", input.renames, "The fields to rename on the way in.");
    options.add("mappings/input/mapping/rename_on_output", input.renames_back, "Undo those renames on the way out.");
    options.list("mappings/output/mapping/connector", outputs.emplace_back().renames,
                 "The fields to rename on the way out.");
    for (Rename& rename : input.renames) rename.is_strict = false;
    for (Rename& rename : outputs.back().renames) rename.is_strict = false;
  }

  void declare_paths(Options& options) {
    options.list("mappings/input/mapping", inputs, "The paths into the mapping.");
    options.list("mappings/output/mapping", outputs, "The paths out of it.");
    XmlNode paths;
    std::vector<OldConnector> in;
    std::vector<OldConnector> out;
    options.add("mappings", paths, "Files without this element have the two lists below instead.");
    options.list("input/connector", in, "The fields to rename on the way in.");
    options.list("output/connector", out, "The fields to rename on the way out.");
    if (paths) return;
    inherits = true;
    inputs.emplace_back();
    outputs.emplace_back();
    for (const OldConnector& one : in) inputs.back().renames.push_back({one.outside, one.inside});
    for (const OldConnector& one : out) outputs.back().renames.push_back({one.inside, one.outside});
  }
};

/// The name of the running step of that type which a path means.
std::string inner_step(const TransMeta& mapping, std::string_view type, const std::string& name) {
  std::vector<std::string> all;
  for (const StepMeta& step : mapping.steps()) {
    if (step.runs && step.type == type) all.push_back(step.name);
  }
  if (std::find(all.begin(), all.end(), name) != all.end()) return name;
  if (all.size() == 1 && (name.empty() || type == "MappingOutput")) return all.front();
  if (name.empty()) {
    fail(ErrorKind::Invalid, "{} needs exactly one {} step, but has {}", mapping.source().file, type, all.size());
  }
  fail(ErrorKind::Invalid, "{} has no {} step {}", mapping.source().file, type, quote(name));
}

/// Hands the ends of its hops to the steps inside, so no row passes through this step's own thread.
class Mapping : public Step {
 public:
  template <bool IsSimple>
  Mapping(const MappingSettings<IsSimple>& settings, StepContext& context)
      : Step(context),
        flow_(settings.flow),
        inputs_(settings.inputs),
        outputs_(settings.outputs),
        parameters_(settings.parameters.begin(), settings.parameters.end()),
        inherits_(settings.inherits) {}

  void open() override {
    check_depth(context());
    child_ = &context().flow().embed(load_sub_trans(flow_, context()));
    for (InputPath& path : inputs_) path.inner_step = inner_step(child_->meta(), "MappingInput", path.inner_step);
    for (OutputPath& path : outputs_) path.inner_step = inner_step(child_->meta(), "MappingOutput", path.inner_step);
    Variables scope = context().variables();
    pass_step_parameters(*child_, scope, parameters_, inherits_);
    show_caller_as_job(*child_, scope);
    child_->prepare();
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    for (const OutputPath& path : outputs_) binding.set_target_layout(path.target, nullptr);
    return std::nullopt;
  }

  void run(Streams& streams) override {
    link_inputs(streams);
    link_outputs(streams);
    child_->start();
    context().flow().wait_for_child();
  }

 private:
  void link_inputs(Streams& streams) {
    std::set<Input*> taken;
    for (const InputPath& path : inputs_) {
      Input* input = path.source.name.empty() ? &streams : &streams.info(path.source);
      if (!taken.insert(input).second) fail(ErrorKind::Unsupported, "two input paths read from the same step");
      InputLink& link = input_link(*child_, path.inner_step);
      link.inputs.push_back(input);
      link.renames = path.renames;
    }
    if (context().has_input() && !taken.contains(&streams)) {
      context().log().warning("a hop leads here that no input path takes; its rows are not used");
    }
  }

  void link_outputs(Streams& streams) {
    std::vector<Rename> back;
    for (const InputPath& path : inputs_) {
      for (const Rename& rename : path.renames) {
        if (path.renames_back) back.push_back({rename.to, rename.from, false});
      }
    }
    std::set<Output*> taken;
    for (const OutputPath& path : outputs_) {
      OutputLink& link = output_link(*child_, path.inner_step);
      for (Output* output : outputs_of(path, streams)) {
        if (!taken.insert(output).second) fail(ErrorKind::Unsupported, "two output paths lead to the same step");
        link.outputs.push_back(output);
      }
      link.distributes = meta().steps()[own_index()].distributes;
      link.renames = back;
      link.renames.insert(link.renames.end(), path.renames.begin(), path.renames.end());
    }
  }

  std::vector<Output*> outputs_of(const OutputPath& path, Streams& streams) const {
    if (!path.target.name.empty()) {
      Output* target = streams.target(path.target);
      if (target == nullptr) fail(ErrorKind::Invalid, "there is no step {} to send rows to", quote(path.target.name));
      return {target};
    }
    if (outputs_.size() == 1) return {&streams};
    std::vector<Output*> unnamed;
    for (const Hop& hop : meta().hops()) {
      const auto names_it = [&](const OutputPath& other) { return meta().find_step(other.target.name) == hop.to; };
      if (hop.from != own_index() || std::any_of(outputs_.begin(), outputs_.end(), names_it)) continue;
      unnamed.push_back(streams.target({meta().steps()[hop.to].name}));
    }
    return unnamed;
  }

  const TransMeta& meta() const { return context().flow().meta(); }
  std::size_t own_index() const { return meta().find_step(context().name()).value(); }

  const FlowReference& flow_;
  std::vector<InputPath> inputs_;
  std::vector<OutputPath> outputs_;
  std::vector<Passed> parameters_;
  bool inherits_;
  Trans* child_ = nullptr;
};

struct FullMapping final : Mapping {
  using Mapping::Mapping;
  using Settings = MappingSettings<false>;
  static constexpr StepTraits traits{.title = "Mapping (sub-transformation)",
                                     .summary = "Passes rows through another transformation, by any number of paths."};
};

struct SimpleMapping final : Mapping {
  using Mapping::Mapping;
  using Settings = MappingSettings<true>;
  static constexpr StepTraits traits{.title = "Simple mapping (sub-transformation)",
                                     .summary = "Passes rows through another transformation."};
};

}

SAMOVAR_STEP("Mapping", FullMapping);
SAMOVAR_STEP("SimpleMapping", SimpleMapping);

}
