#include <algorithm>
#include <chrono>

#include "runner.h"
#include "samovar/sdk/flow.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/tasks.h"

namespace samovar::script {

void Tab::declare(Options& options) {
  options.add("jsScript_type", role,
              "When it runs: 0 for each row, 1 at the start, 2 at the end, -1 only through LoadScriptFromTab.");
  options.add("jsScript_name", name, "The tab's name.", "SCRIPT_NAME");
  options.add("jsScript_script", source, "The JavaScript.", "SCRIPT");
}

namespace {

/// Each further realm takes memory and compiles the script again, which only a long run repays.
constexpr std::size_t batches_before_sharing = 128;
constexpr std::chrono::milliseconds time_before_sharing{400};
constexpr std::size_t most_realms = 4;

struct ScriptField {
  std::string variable;
  std::string rename;
  Type type = Type::None;
  int length = -1;
  int precision = -1;
  bool replaces = false;

  void declare(Options& options) {
    options.add("name", variable, "The script's variable.", "FIELD_NAME");
    options.add("rename", rename, "The field's name, if not the variable's.", "FIELD_RENAME_TO");
    options.add("type", type, "The field's type.", "FIELD_TYPE");
    options.add("length", length, "The number of characters or digits, or -1.", "FIELD_LENGTH");
    options.add("precision", precision, "The number of digits after the decimal symbol, or -1.", "FIELD_PRECISION");
    options.add("replace", replaces, "Whether it replaces the input field that has either name.", "FIELD_REPLACE");
  }
};

struct ScriptSettings {
  bool compatible = true;
  std::string optimization;
  std::string only_script;
  std::vector<Tab> tabs;
  std::vector<ScriptField> fields;

  void declare(Options& options) {
    options.add("compatible", compatible, "Whether fields are Value objects, as in Kettle 2.", "COMPATIBILITY_MODE");
    options.add("optimizationLevel", optimization, "Has no effect.", "OPTIMIZATION_LEVEL");
    options.add("script", only_script, "The one script of an old file, which then has no tabs.");
    options.list("jsScripts/jsScript", tabs, "The scripts.");
    options.list("fields/field", fields, "The variables that become fields.");
  }
};

/// Returns the field's index.
std::size_t add_field(RowMeta& fields, const ScriptField& field, const Conventions& conventions) {
  if (field.variable.empty()) fail(ErrorKind::Invalid, "a field of the script has no name");
  if (field.type == Type::None) fail(ErrorKind::Invalid, "the field {} has no type", quote(field.variable));
  const std::string& name = field.rename.empty() ? field.variable : field.rename;
  std::size_t index = 0;
  if (field.replaces) {
    index = fields.index_of(fields.find(field.variable) ? field.variable : name);
  } else {
    const std::string mask = is_numeric(field.type) ? default_mask(field.type, conventions) : "";
    index = fields.add({.name = name, .mask = mask});
  }
  ValueMeta& meta = fields[index];
  meta.type = field.type;
  meta.length = field.length;
  meta.precision = field.precision;
  meta.origin.clear();
  meta.lazy_mask.reset();
  return index;
}

class ScriptStep : public WithSettings<ScriptSettings> {
 public:
  static constexpr StepTraits traits{.title = "Modified JavaScript value",
                                     .summary = "Runs JavaScript for each row, and adds its variables as fields.",
                                     .error_code = "SCR-001"};

  ScriptStep(const Settings& settings, StepContext& context) : WithSettings(settings, context) {
    program_.tabs = settings.tabs;
    if (!settings.only_script.empty()) program_.tabs = {{.name = "ScriptValue", .source = settings.only_script}};
    program_.compatible = settings.compatible;
    realm_ = realm_with(program_.tabs, context);
    realm_->call("refuseJava", {}, ErrorKind::Unsupported);
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    realm_->call("checkSyntax", {}, ErrorKind::Invalid);
    RowMeta fields = binding.input();
    program_.results.clear();
    for (const ScriptField& field : settings().fields) {
      program_.results.push_back({field.variable, static_cast<int>(add_field(fields, field, conventions()))});
    }
    return fields;
  }

  void run(Streams& streams) override {
    program_.input = streams.layout();
    program_.output = output_layout();
    if (!process(streams)) context().flow().stop_without_error();
  }

 private:
  /// Returns false if the script aborts the run.
  bool process(Streams& streams) {
    auto runner = std::make_unique<Runner>(std::move(realm_), program_, context());
    const Outlet outlet{.put = [&](const Batch& rows) { streams.put(rows); },
                        .reject = [&](const Batch& input, const RowError& error) { streams.reject(input, error); }};
    const auto long_input = static_cast<std::int64_t>(batches_before_sharing * context().batch_rows());
    std::int64_t read = 0;
    std::chrono::nanoseconds busy{0};
    bool is_settled = false;
    while (std::optional<Batch> batch = streams.take()) {
      const std::int64_t before = std::exchange(read, read + static_cast<std::int64_t>(batch->rows()));
      const auto start = std::chrono::steady_clock::now();
      if (!runner->process(std::move(*batch), before, outlet)) return false;
      busy += std::chrono::steady_clock::now() - start;
      if (is_settled || (read < long_input && busy < time_before_sharing)) continue;
      is_settled = true;
      if (const std::size_t realms = realms_for(*runner); realms > 1) {
        return process_in_parallel(std::move(runner), realms, read, program_, streams, context());
      }
    }
    runner->finish(outlet);
    return true;
  }

  /// An error hop needs each rejected row while its batch is the last taken, so it rules out reading ahead.
  std::size_t realms_for(Runner& runner) {
    if (context().has_error_hop() || !runner.has_independent_rows()) return 1;
    const std::size_t realms =
        std::clamp<std::size_t>(context().pool().parallelism() / context().copies(), 1, most_realms);
    context().log().print(LogLevel::Detailed, "The script treats each row on its own, and runs on {} core(s)", realms);
    return realms;
  }

  Program program_;
  std::unique_ptr<Realm> realm_;  ///< Until the run begins.
};

}
}

SAMOVAR_STEP("ScriptValueMod", samovar::script::ScriptStep);
