#include "keyed/keyed_step.h"
#include "keyed/table_options.h"

namespace samovar::database {
namespace {

struct InsertUpdateSettings : TableOptions {
  struct Item : ValueOption {
    void declare(Options& options) {
      ValueOption::declare(options);
      declare_update(options, "UPDATE_FLAG");
    }
  };
  std::vector<UpdateKey> keys;
  std::vector<Item> values;
  bool only_insert = false;

  void declare(Options& options) {
    TableOptions::declare(options);
    options.add("update_bypassed", only_insert, "Whether existing rows are left as they are.", "DO_NOT");
    options.list("lookup/key", keys, "The conditions that find a row.");
    options.list("lookup/value", values, "The columns to write.");
  }
};

class InsertUpdate : public WithSettings<InsertUpdateSettings, KeyedStep> {
 public:
  static constexpr StepTraits traits{
      .title = "Insert / update",
      .summary = "Inserts each row whose key a table lacks, and updates those that differ.",
      .error_code = "ISU001",
      .writes = true};

  InsertUpdate(const Settings& settings, StepContext& context) : WithSettings(settings, context) {
    set_up(settings.connection, {settings.commit(context)});
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    if (settings().values.empty()) fail(ErrorKind::Invalid, "no column is listed");
    const std::vector<Condition> keys = bind_keys(settings().keys, binding.input());
    BoundValues values = BoundValues::of(settings().values, binding.input());
    if (settings().only_insert) values.updated.clear();
    use_fields(fields_of(keys));
    use_fields(fields_of(values.inserted));
    spec_ = {make_layout(binding.input()),
             {columns_of(values.updated), keys},
             {{Change::Kind::Insert, values.inserted}, {Change::Kind::Update, values.updated, keys}}};
    test_.emplace(values.updated, 0, ChangeTest::Rules::Column, conventions());
    return binding.input();
  }

 private:
  static constexpr std::uint8_t insert = 1;
  static constexpr std::uint8_t update = 2;

  Plan plan(const Batch& rows) override {
    if (!target_) target_.emplace(connection(), table_name(settings().schema, settings().table), spec_, conventions());
    Matches matches = target_->lookup().find(rows);
    const std::vector<std::uint8_t> differs = test_->differences(rows, matches);
    Plan planned(*target_, rows);
    planned.note(matches);
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      planned.rows[row].changes = matches.has(row) ? differs[row] * update : insert;
    }
    return planned;
  }

  TargetSpec spec_;
  std::optional<ChangeTest> test_;
  std::optional<Target> target_;
};

}

SAMOVAR_STEP("InsertUpdate", InsertUpdate);

}
