#include <algorithm>
#include <map>

#include "call.h"
#include "injection.h"
#include "links.h"
#include "samovar/registry.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/flow.h"
#include "samovar/sdk/sub_flow.h"

namespace samovar::subflows {
namespace {

struct Injection {
  std::string step;
  std::string key;
  std::string source;
  std::string field;

  void declare(Options& options) {
    options.add("target_step_name", step, "The template's step to change.", "MAPPING_TARGET_STEP");
    options.add("target_attribute_key", key, "The injection key of its option.", "MAPPING_TARGET_FIELD");
    options.add("source_step", source, "The step that sends the values; empty for a constant.", "MAPPING_SOURCE_STEP");
    options.add("source_field", field, "The field that holds the values, or the constant.", "MAPPING_SOURCE_FIELD");
  }
};

struct OutputField : DeclaredField {
  void declare(Options& options) {
    options.add("source_output_field_name", name, "The field's name.", "SOURCE_OUTPUT_NAME");
    options.add("source_output_field_type", type, "The field's type.", "SOURCE_OUTPUT_TYPE");
    options.add("source_output_field_length", length, "The field's length, or -1.", "SOURCE_OUTPUT_LENGTH");
    options.add("source_output_field_precision", precision, "The field's precision, or -1.", "SOURCE_OUTPUT_PRECISION");
  }
};

struct MetaInjectSettings {
  FlowReference flow{FlowReference::Kind::TransInStep};
  std::vector<Injection> injections;
  std::string output_step;
  std::vector<OutputField> output_fields;
  VarText target_file;
  bool only_writes = false;
  std::string stream_source;
  std::string stream_target;

  void declare(Options& options) {
    flow.declare(options);
    options.list("mappings/mapping", injections, "The options to set in the template.");
    options.add("source_step", output_step, "The template's step whose rows come out of this one.", "SOURCE_STEP_NAME");
    options.list("source_output_fields/source_output_field", output_fields,
                 "The fields to expect. Rows keep their own.");
    options.add("target_file", target_file,
                "A file, or with a repository a flow in it, to write the changed template to.", "TARGET_FILE");
    options.add("no_execution", only_writes, "Do not run the changed template.", "NO_EXECUTION");
    options.add("stream_source_step", stream_source, "A step whose rows go into the running template.",
                "STREAMING_SOURCE_STEP");
    options.add("stream_target_step", stream_target, "The template's step that gets them.", "STREAMING_TARGET_STEP");
  }
};

struct Change {
  const Injection* injection;
  const InjectedOption* option;
  const StepMeta* step;
  std::vector<Batch> rows;  ///< None for a constant.
};

class MetaInject final : public WithSettings<MetaInjectSettings> {
 public:
  static constexpr StepTraits traits{.title = "ETL metadata injection",
                                     .summary = "Sets the options of a template transformation from rows, and runs it.",
                                     .single_copy = true,
                                     .all_info = true};

  MetaInject(const Settings& settings, StepContext& context) : WithSettings(settings, context) { read_template(); }

  std::optional<RowMeta> bind(Binding& /*binding*/) override { return std::nullopt; }

  void run(Streams& streams) override {
    const XmlDocument changed = inject(streams);
    if (const std::string file = context().expand(settings().target_file); !file.empty()) write(changed.clone(), file);
    if (!settings().only_writes) execute(changed, streams);
    const std::vector<DeclaredField> declared(settings().output_fields.begin(), settings().output_fields.end());
    streams.announce(make_layout(declared_fields(declared)));
  }

 private:
  void read_template() {
    check_depth(context());
    template_ = load_sub_trans(settings().flow, context());
    for (const Injection& one : settings().injections) {
      const auto index = template_->find_step(one.step);
      if (!index) {
        pass_over(one, fmt::format("the template has no step {}", quote(one.step)));
      } else if (!one.source.empty() && !leads_here(one.source)) {
        pass_over(one, fmt::format("no hop comes from {}", quote(one.source)));
      } else if (const StepMeta& step = template_->steps()[*index]; step.runs || !settings().target_file.empty()) {
        const StepType* type = context().execution().engine().registry().find_step(step.type);
        if (type == nullptr)
          fail(ErrorKind::Unsupported, "the step type {} in the template is not supported", quote(step.type));
        options_.emplace_back(&one, InjectedOption(*type, one.key, step));
      }
    }
    if (streams_rows()) template_step(settings().stream_target);
  }

  /// Spoon keeps the lines of steps and fields that are gone, and Kettle goes on without them.
  void pass_over(const Injection& one, std::string_view why) const {
    context().log().warning(fmt::format("{} is not injected: {}", one.key, why));
  }

  bool leads_here(const std::string& source) const {
    const TransMeta& meta = context().flow().meta();
    return std::any_of(meta.hops().begin(), meta.hops().end(), [&](const Hop& hop) {
      return hop.from == meta.find_step(source) && hop.to == meta.find_step(context().name());
    });
  }

  bool streams_rows() const { return !settings().stream_source.empty() && !settings().stream_target.empty(); }

  const StepMeta& template_step(const std::string& name) const {
    const TransMeta& meta = template_.value();
    const auto index = meta.find_step(name);
    if (!index) fail(ErrorKind::Invalid, "the template {} has no step {}", meta.source().file, quote(name));
    return meta.steps()[*index];
  }

  /// All the rows of each step that leads here, but for the one that is streamed.
  std::map<const Input*, std::vector<Batch>> read_inputs(Streams& streams) const {
    const TransMeta& meta = context().flow().meta();
    std::map<const Input*, std::vector<Batch>> rows;
    for (const Hop& hop : meta.hops()) {
      if (hop.to != meta.find_step(context().name())) continue;
      if (streams_rows() && hop.from == meta.find_step(settings().stream_source)) continue;
      Input& input = streams.info({meta.steps()[hop.from].name});
      while (const std::optional<Batch> batch = input.take()) rows[&input].push_back(compact(*batch));
    }
    return rows;
  }

  /// The changes that have something to set, in the order in which they are made.
  std::vector<Change> plan(const TransMeta& copy, Streams& streams) const {
    auto rows = read_inputs(streams);
    std::vector<Change> changes;
    for (const auto& [injection, option] : options_) {
      const Injection& one = *injection;
      Change change{&one, &option, &copy.steps()[copy.find_step(one.step).value()], {}};
      if (!one.source.empty()) {
        change.rows = rows[&streams.info({one.source})];
        if (change.rows.empty()) continue;
        if (!change.rows.front().fields().find(one.field)) {
          pass_over(one, fmt::format("{} sends no field {}", quote(one.source), quote(one.field)));
          continue;
        }
      }
      changes.push_back(std::move(change));
    }
    // Constants fill the list items that rows have made.
    const auto rank = [](const Change& change) { return std::pair(change.option->is_in_grid(), change.rows.empty()); };
    std::stable_sort(changes.begin(), changes.end(),
                     [&](const Change& a, const Change& b) { return rank(a) < rank(b); });
    return changes;
  }

  XmlDocument inject(Streams& streams) const {
    const TransMeta copy(template_.value().document().clone());
    const std::vector<Change> changes = plan(copy, streams);
    for (const Change& change : changes) {
      if (!change.rows.empty()) change.option->clear_list(change.step->xml);
    }
    for (const auto& [injection, option, step, rows] : changes) {
      rows.empty() ? option->set_constant(step->xml, injection->field)
                   : option->set_from(step->xml, rows, injection->field, conventions());
    }
    return copy.document();
  }

  /// In a run from a repository, the name is one in the repository; without a folder it lies beside the template.
  std::string target_path(std::string name) const {
    const std::string& root = context().execution().flow().source.repository_root;
    if (root.empty() || name.find("://") != std::string::npos ||
        context().variables().is_on("KETTLE_COMPATIBILITY_MDI_INJECTED_FILE_ALWAYS_IN_FILESYSTEM")) {
      return context().files().resolve(name);
    }
    if (name.find('/') == std::string::npos) name = template_.value().source().repository_directory + "/" + name;
    return root + context().files().resolve("/" + name + (name.ends_with(".ktr") ? "" : ".ktr"));
  }

  void write(const XmlDocument& document, const std::string& file) const {
    const std::string path = target_path(file);
    const std::string_view name = short_name(path);
    document.root().set_text("info/name", name.substr(0, name.rfind(".ktr")));
    const auto sink = context().files().write(path, {.create_folders = true});
    sink->write("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + document.root().to_string());
    sink->finish();
  }

  /// The name of the step that takes in the streamed rows: the target, or an Injector that is put before it.
  std::string add_inlet(XmlNode root) const {
    const StepMeta& target = template_step(settings().stream_target);
    if (target.type == "Injector" || target.type == "MappingInput") return target.name;
    std::string name = "Rows streamed to " + target.name;
    const XmlNode step = root.append_child("step");
    step.set_text("name", name);
    step.set_text("type", "Injector");
    const XmlNode hop = root.append_child("order/hop");
    hop.set_text("from", name);
    hop.set_text("to", target.name);
    return name;
  }

  void execute(const XmlDocument& changed, Streams& streams) const {
    const std::string inlet = streams_rows() ? add_inlet(changed.root()) : "";
    Execution& own = context().execution();
    Flow& flow = context().flow();
    Trans& child = flow.embed(TransMeta(changed, template_.value().source()));
    child.variables() = context().variables();
    for (const Parameter& one : own.flow().parameters)
      child.set_parameter(one.name, context().variables().get(one.name));
    if (streams_rows()) input_link(child, inlet).inputs = {&streams.info({settings().stream_source})};
    const std::string& output_step = settings().output_step;
    if (!output_step.empty()) {
      child.on_rows(output_step, [&streams](std::size_t copy, const Batch& batch) {
        if (copy > 0) fail(ErrorKind::Unsupported, "rows cannot be read back from a step that has several copies");
        streams.put(batch);
      });
    }
    child.prepare();
    if (!output_step.empty()) flow.lend(streams, output_step);
    child.start();
    flow.wait_for_child();
  }

  std::optional<TransMeta> template_;
  std::vector<std::pair<const Injection*, InjectedOption>> options_;
};

}

SAMOVAR_STEP("MetaInject", MetaInject);

}
