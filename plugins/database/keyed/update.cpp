#include "keyed/keyed_step.h"
#include "keyed/table_options.h"
#include "samovar/sdk/convert.h"

namespace samovar::database {
namespace {

struct UpdateSettings : TableOptions {
  std::vector<UpdateKey> keys;
  std::vector<ValueOption> values;
  bool skip_lookup = false;
  bool use_batch = false;
  bool ignore_missing = false;
  std::string flag_field;

  void declare(Options& options) {
    TableOptions::declare(options);
    options.add("skip_lookup", skip_lookup, "Whether every row sends an UPDATE, without a look at the table.",
                "SKIP_LOOKUP");
    options.add("use_batch", use_batch, "Has no effect: rows are batched wherever the result is the same.",
                "BATCH_UPDATE");
    options.add("error_ignored", ignore_missing, "Whether a row without a match passes on.", "IGNORE_LOOKUP_FAILURE");
    options.add("ignore_flag_field", flag_field, "A new Boolean field that tells whether there was a match.",
                "FLAG_FIELD");
    options.list("lookup/key", keys, "The conditions that find the rows.");
    options.list("lookup/value", values, "The columns to update.");
  }
};

class Update : public WithSettings<UpdateSettings, KeyedStep> {
 public:
  static constexpr StepTraits traits{.title = "Update",
                                     .summary = "Updates the rows of a table that match each row's keys.",
                                     .error_code = "UPD001",
                                     .writes = true};

  Update(const Settings& settings, StepContext& context) : WithSettings(settings, context) {
    set_up(settings.connection, {.commit_size = settings.commit(context), .looks_up = !settings.skip_lookup});
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    const std::vector<Condition> keys = bind_keys(settings().keys, fields);
    const std::vector<Assignment> values = BoundValues::of(settings().values, fields).updated;
    use_fields(fields_of(values));
    use_fields(fields_of(keys));
    spec_ = {make_layout(fields), {columns_of(values), keys}, {{Change::Kind::Update, values, keys}}};
    test_.emplace(values, 0, ChangeTest::Rules::Column, conventions());
    if (!settings().flag_field.empty()) fields.add({.name = settings().flag_field, .type = Type::Boolean});
    return fields;
  }

 private:
  Plan plan(const Batch& rows) override {
    if (!target_) target_.emplace(connection(), table_name(settings().schema, settings().table), spec_, conventions());
    Plan planned(*target_, rows);
    if (settings().skip_lookup) {
      planned.rows.assign(rows.rows(), {.changes = 1, .was_read = true, .result = 1});
      return planned;
    }
    Matches matches = target_->lookup().find(rows);
    const std::vector<std::uint8_t> differs = test_->differences(rows, matches);
    planned.note(matches);
    for (std::size_t index = 0; index < rows.rows(); ++index) {
      RowPlan& row = planned.rows[index];
      row.changes = differs[index];
      row.result = matches.has(index) ? 1 : 0;
      if (matches.has(index) || row.error || settings().ignore_missing) continue;
      row.error = missing_key(*target_, spec_.select.keys, rows, index);
    }
    return planned;
  }

  Batch output(const Batch& input, const Column& results) override {
    if (settings().flag_field.empty()) return KeyedStep::output(input, results);
    RowErrors none;
    return input.extended(output_layout(), {to_flags_.convert(results, none)});
  }

  TargetSpec spec_;
  std::optional<ChangeTest> test_;
  std::optional<Target> target_;
  Converter to_flags_{{.type = Type::Integer}, Type::Boolean, conventions()};
};

}

SAMOVAR_STEP("Update", Update);

}
