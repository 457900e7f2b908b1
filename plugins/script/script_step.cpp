#include "exchange.h"
#include "samovar/sdk/flow.h"
#include "samovar/sdk/step.h"

namespace samovar::script {
namespace {

struct Tab {
  int role = 0;
  std::string name;
  std::string source;

  void declare(Options& options) {
    options.add("jsScript_type", role,
                "When it runs: 0 for each row, 1 at the start, 2 at the end, -1 only through LoadScriptFromTab.");
    options.add("jsScript_name", name, "The tab's name.", "SCRIPT_NAME");
    options.add("jsScript_script", source, "The JavaScript.", "SCRIPT");
  }
};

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

  ScriptStep(const Settings& settings, StepContext& context) : WithSettings(settings, context), realm_(&context) {
    define_natives(realm_, context);
    if (settings.only_script.empty()) {
      for (const Tab& tab : settings.tabs) realm_.call("addTab", {tab.role, tab.name, tab.source});
    } else {
      realm_.call("addTab", {0, "ScriptValue", settings.only_script});
    }
    realm_.call("refuseJava", {}, ErrorKind::Unsupported);
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    realm_.call("checkSyntax", {}, ErrorKind::Invalid);
    RowMeta fields = binding.input();
    results_.clear();
    for (const ScriptField& field : settings().fields) {
      results_.push_back({field.variable, static_cast<int>(add_field(fields, field, conventions()))});
    }
    return fields;
  }

  void run(Streams& streams) override {
    Exchange exchange(realm_, streams, output_layout(), conventions());
    realm_.call("prepare", {settings().compatible, conventions().empty_is_null,
                            static_cast<int>(context().batch_rows()), static_cast<int>(context().copy())});
    for (const Row& result : results_) realm_.call("addResult", result);
    while (std::optional<Batch> batch = streams.take()) {
      const auto rows = static_cast<std::int64_t>(batch->rows());
      exchange.offer(std::move(*batch));
      if (!realm_.call("process", {rows})) return context().flow().stop_without_error();
    }
    realm_.call("finish");
  }

 private:
  Realm realm_;
  std::vector<Row> results_;  ///< Each variable's name, and the index of its field.
};

}
}

SAMOVAR_STEP("ScriptValueMod", samovar::script::ScriptStep);
