#include "samovar/sdk/plain_text.h"
#include "samovar/sdk/secrets.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/variable_scope.h"

namespace samovar::subflows {
namespace {

struct Assignment {
  std::string field;
  std::string variable;
  VariableScope scope = VariableScope::Engine;
  VarText fallback;

  void declare(Options& options) {
    options.add("field_name", field, "The field that holds the value.", "FIELD_NAME");
    options.add("variable_name", variable, "The variable to set.", "VARIABLE_NAME");
    options.choice("variable_type", scope,
                   {{"JVM", VariableScope::Engine},
                    {"PARENT_JOB", VariableScope::Job},
                    {"GP_JOB", VariableScope::ParentJob},
                    {"ROOT_JOB", VariableScope::RootJob},
                    {"Valid in the Java Virtual Machine", VariableScope::Engine},
                    {"Valid in the parent job", VariableScope::Job},
                    {"Valid in the grand-parent job", VariableScope::ParentJob},
                    {"Valid in the root job", VariableScope::RootJob}},
                   "How far up the variable is set.", "VARIABLE_TYPE");
    options.add("default_value", fallback, "The value if no row comes.", "DEFAULT_VALUE");
  }
};

struct SetVariableSettings {
  std::vector<Assignment> assignments;
  bool obeys_masks = false;

  void declare(Options& options) {
    options.list("fields/field", assignments, "The variables to set.");
    options.add("use_formatting", obeys_masks, "Write numbers and dates by their masks.", "USE_FORMATTING");
  }
};

class SetVariable final : public WithSettings<SetVariableSettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{.title = "Set variables",
                                     .summary = "Sets variables for later job entries from its one row.",
                                     .single_copy = true};

  /// Fields are looked up only at the row, since the defaults apply without one whatever the input's fields.
  void run(Streams& streams) override {
    const std::optional<Batch> first = streams.take();
    for (const Assignment& one : settings().assignments) {
      if (first) set(one, value_of(one, *first));
      if (!first && !one.fallback.empty()) set(one, context().expand(one.fallback));
    }
    if (!first) return;
    streams.put(first->slice(0, 1));
    if (first->rows() > 1 || streams.take()) fail(ErrorKind::Failure, "it takes only one row, but a second one came");
  }

 private:
  std::string value_of(const Assignment& one, const Batch& batch) const {
    const std::size_t field = batch.fields().index_of(one.field);
    const PlainFormatter formatter(batch.fields()[field], conventions(), settings().obeys_masks);
    const Column text = formatter.format(batch.column(field).slice(0, 1));
    return std::string(text.cells<Text>()[0].view());
  }

  void set(const Assignment& one, const std::string& value) const {
    if (one.variable.empty()) fail(ErrorKind::Invalid, "no variable is named for the field {}", quote(one.field));
    set_scoped_variable(context().execution(), one.scope, one.variable, value);
    const bool is_secret = is_secret_name(one.variable) || is_secret_name(one.field) || is_obfuscated(value);
    context().log().print(LogLevel::Basic, "Set variable {} to value [{}]", one.variable, is_secret ? "****" : value);
  }
};

}

SAMOVAR_STEP("SetVariable", SetVariable);

}
