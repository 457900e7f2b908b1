#include "generating_step.h"
#include "samovar/sdk/counting.h"
#include "system_facts.h"

namespace samovar {
namespace {

struct SystemInfoSettings {
  struct Field {
    std::string name;
    std::size_t position = 0;

    const SystemFact& fact() const { return system_facts()[position]; }
    void declare(Options& options) {
      std::vector<Choice<std::size_t>> choices;
      for (std::size_t i = 1; i < system_facts().size(); ++i) choices.push_back({system_facts()[i].code, i});
      options.add("name", name, "The new field.", "FIELD_NAME");
      options.choice("type", position, choices, "What it holds.", "FIELD_TYPE");
    }
  };
  std::vector<Field> fields;

  void declare(Options& options) { options.list("fields/field", fields, "The fields to add."); }
};

class SystemInfo : public WithSettings<SystemInfoSettings, GeneratingStep> {
 public:
  static constexpr StepTraits traits{
      .title = "Get system info",
      .summary = "Adds dates, arguments and facts about the run and the machine; without input, writes one row."};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    for (const auto& field : settings().fields) {
      const Type type = field.fact().type;
      fields.add(type == Type::Integer ? counter_field(field.name, conventions()) : ValueMeta{field.name, type});
    }
    return fields;
  }

 private:
  std::vector<Column> generate(std::size_t rows) override {
    std::vector<Column> columns;
    for (std::size_t i = 0; i < settings().fields.size(); ++i) {
      const SystemFact& fact = settings().fields[i].fact();
      if (i == values_.size()) {
        values_.push_back(fact.read(context()));
      } else if (fact.changes) {
        values_[i] = fact.read(context());
      }
      columns.push_back(Column::constant(fact.type, values_[i], rows));
    }
    return columns;
  }

  Row values_;
};

}
}

SAMOVAR_STEP("SystemInfo", samovar::SystemInfo);
