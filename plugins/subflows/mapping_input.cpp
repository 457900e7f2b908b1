#include <algorithm>
#include <numeric>

#include "receiving_step.h"
#include "samovar/sdk/compare.h"

namespace samovar::subflows {
namespace {

struct MappingInputSettings {
  std::vector<DeclaredField> fields;
  bool reorders = false;

  void declare(Options& options) {
    options.list("fields/field", fields, "The fields that the mapping expects. Nothing is converted or dropped.");
    options.add("fields/select_unspecified", reorders,
                "Put those fields first, and the others in the order of their names.");
  }
};

class MappingInput final : public ReceivingStep<MappingInputSettings> {
 public:
  using ReceivingStep::ReceivingStep;
  static constexpr StepTraits traits{
      .title = "Mapping input specification",
      .summary = "Brings in the rows that a Mapping step passes to this transformation."};

 private:
  std::vector<std::size_t> select(RowMeta& fields) const override {
    for (const Rename& rename : link().renames) {
      if (rename.is_strict || fields.find(rename.from)) fields[fields.index_of(rename.from)].name = rename.to;
    }
    std::vector<std::size_t> rest(fields.size());
    std::iota(rest.begin(), rest.end(), 0);
    if (!settings().reorders) return rest;

    std::vector<std::size_t> order;
    for (const DeclaredField& field : settings().fields)
      std::erase(rest, order.emplace_back(fields.index_of(field.name)));
    std::sort(rest.begin(), rest.end(),
              [&](std::size_t a, std::size_t b) { return compare_strings(fields[a].name, fields[b].name) < 0; });
    order.insert(order.end(), rest.begin(), rest.end());
    return order;
  }
};

}

SAMOVAR_STEP("MappingInput", MappingInput);

}
