#include "links.h"
#include "samovar/sdk/flow.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"

namespace samovar::subflows {
namespace {

/// A rename on the way in can leave two fields of one name (mapping-rename-onto-a-taken-name).
std::optional<std::size_t> find_last(const RowMeta& fields, std::string_view name) {
  const auto first = fields.find(name);
  for (std::size_t index = fields.size(); first && index-- > *first;) {
    if (equals_ignoring_case(fields[index].name, name)) return index;
  }
  return first;
}

class MappingOutput final : public WithSettings<NoSettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{.title = "Mapping output specification",
                                     .summary = "Hands rows back to the Mapping step that runs this transformation.",
                                     .single_copy = true};

  void open() override {
    if (context().copies() > 1) fail(ErrorKind::Invalid, "it cannot run in several copies");
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    for (const Rename& rename : link().renames) {
      const auto index = find_last(fields, rename.from);
      if (!index) continue;
      fields[*index].name = rename.to;
      if (!rename.is_strict) continue;
      ValueMeta field = fields[*index];
      fields.remove(*index);
      fields.insert(*index, std::move(field));
    }
    return fields;
  }

  void run(Streams& streams) override {
    const OutputLink& to = link();
    for (Output* output : to.outputs) {
      context().flow().adopt(*output);
      output->announce(output_layout());
    }
    while (const std::optional<Batch> input = streams.take()) {
      const Batch batch(output_layout(), input->columns(), input->rows());
      streams.put(batch);
      if (to.distributes && to.outputs.size() > 1) {
        distribute(batch, to.outputs);
      } else {
        for (Output* output : to.outputs) output->put(batch);
      }
    }
  }

 private:
  OutputLink& link() const { return output_link(context().execution(), context().name()); }

  void distribute(const Batch& batch, const std::vector<Output*>& outputs) {
    std::vector<Selection> rows(outputs.size());
    for (std::uint32_t row = 0; row < batch.rows(); ++row) rows[turn_++ % outputs.size()].push_back(row);
    for (std::size_t index = 0; index < outputs.size(); ++index) outputs[index]->put(filter(batch, rows[index]));
  }

  std::size_t turn_ = 0;
};

}

SAMOVAR_STEP("MappingOutput", MappingOutput);

}
