#include "keyed/keyed_step.h"
#include "keyed/table_options.h"

namespace samovar::database {
namespace {

struct DeleteSettings : TableOptions {
  struct Key : KeyOption {
    void declare(Options& options) {
      KeyOption::declare(options, {"STREAM_FIELDNAME_1", "TABLE_NAME_FIELD", "COMPARATOR", "STREAM_FIELDNAME_2"});
    }
  };
  std::vector<Key> keys;

  void declare(Options& options) {
    TableOptions::declare(options, {.schema = "TARGET_SCHEMA", .table = "TARGET_TABLE"});
    options.list("lookup/key", keys, "The conditions that find the rows to delete.");
  }
};

class Delete : public WithSettings<DeleteSettings, KeyedStep> {
 public:
  static constexpr StepTraits traits{.title = "Delete",
                                     .summary = "Deletes the rows of a table that match each row's keys.",
                                     .error_code = "DEL001",
                                     .writes = true};

  Delete(const Settings& settings, StepContext& context) : WithSettings(settings, context) {
    set_up(settings.connection, {.commit_size = settings.commit(context), .looks_up = false});
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    const std::vector<Condition> keys = bind_keys(settings().keys, binding.input());
    use_fields(fields_of(keys));
    spec_ = {make_layout(binding.input()), {{}, keys}, {{Change::Kind::Delete, {}, keys}}};
    return binding.input();
  }

 private:
  Plan plan(const Batch& rows) override {
    if (!target_) target_.emplace(connection(), table_name(settings().schema, settings().table), spec_, conventions());
    Plan planned(*target_, rows);
    for (RowPlan& row : planned.rows) row.changes = 1;
    return planned;
  }

  TargetSpec spec_;
  std::optional<Target> target_;
};

}

SAMOVAR_STEP("Delete", Delete);

}
