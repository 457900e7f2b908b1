#include <algorithm>
#include <mutex>
#include <set>

#include "samovar/execution.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/entry.h"
#include "samovar/sdk/properties.h"
#include "samovar/sdk/variable_scope.h"

namespace samovar {
namespace {

void declare_scope(Options& options, std::string_view path, VariableScope& scope, Options::Doc doc) {
  options.choice(path, scope,
                 {{"JVM", VariableScope::Engine},
                  {"CURRENT_JOB", VariableScope::Job},
                  {"PARENT_JOB", VariableScope::ParentJob},
                  {"ROOT_JOB", VariableScope::RootJob}},
                 doc);
}

struct Assignment {
  std::string name;
  std::string value;
  VariableScope scope = VariableScope::Engine;
  bool unsets_if_empty = true;

  void declare(Options& options) {
    options.add("variable_name", name, "The variable.");
    options.add("variable_value", value, "Its value; none unsets it.");
    declare_scope(options, "variable_type", scope, "How far up it is set.");
  }
};

struct SetVariablesSettings {
  bool expands = false;
  VarText file;
  VariableScope file_scope = VariableScope::Engine;
  std::vector<Assignment> assignments;

  void declare(Options& options) {
    options.add("replacevars", expands,
                "Whether variables in names and values are replaced now, and a later line beats an earlier one.");
    options.add("filename", file, "A properties file in UTF-8, whose variables are set first.");
    declare_scope(options, "file_variable_type", file_scope, "How far up the file's variables are set.");
    options.list("fields/field", assignments, "The variables to set, in order.");
  }
};

/// The CURRENT_JOB variables that an entry has set in this run of its job.
struct OwnVariables {
  std::mutex mutex;
  std::set<std::string> names;
};

class SetVariables : public JobEntry<SetVariablesSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Set variables",
                                      .summary = "Sets variables from a list and from a properties file.",
                                      .only_sets_variables = true};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    const std::vector<Assignment> assignments = all_assignments();
    Execution& job = context().execution();
    const auto own = job.shared<OwnVariables>("SET_VARIABLES " + context().name());
    const std::lock_guard lock(own->mutex);
    // Pinned by loop-set-variables-current-job-resets.
    for (const std::string& name : own->names) job.variables().set(name, job.parameter(name).value_or(""));
    for (const Assignment& assignment : assignments) {
      const std::string name = expanded(assignment.name);
      const std::string value = expanded(assignment.value);
      const bool unsets = assignment.value.empty() && assignment.unsets_if_empty;
      if (assignment.scope == VariableScope::Job) own->names.insert(name);
      set_scoped_variable(job, assignment.scope, name, unsets ? std::nullopt : std::optional<std::string_view>(value));
    }
    result.success = true;
  }

 private:
  static constexpr std::size_t largest_file = std::size_t{64} << 20;

  std::string expanded(const std::string& text) const {
    return settings().expands ? context().variables().expand(text) : text;
  }

  std::vector<Assignment> all_assignments() const {
    std::vector<Assignment> all;
    if (const std::string name = context().expand(settings().file); !name.empty()) {
      const std::string path = context().files().resolve(name);
      const std::string bytes = context().files().read_all(path, largest_file);
      for (Property& property : parse_properties(Charset("UTF-8", context().conventions()).decode(bytes, path), path)) {
        all.push_back({std::move(property.key), std::move(property.value), settings().file_scope, false});
      }
    }
    for (const Assignment& listed : settings().assignments) {
      const auto is_same = [&](const Assignment& earlier) { return earlier.name == listed.name; };
      if (listed.name.empty()) continue;
      if (settings().expands || std::none_of(all.begin(), all.end(), is_same)) all.push_back(listed);
    }
    return all;
  }
};

}
}

SAMOVAR_ENTRY("SET_VARIABLES", samovar::SetVariables);
