#include "columns.h"
#include "samovar/sdk/step.h"

namespace samovar::grouped {
namespace {

struct FlattenerSettings {
  std::string source;
  std::vector<std::string> targets;

  void declare(Options& options) {
    options.add("field_name", source, "The field to flatten.");
    options.list("fields/field", "name", targets, "The new fields, which as many consecutive rows fill.");
  }
};

class Flattener final : public WithSettings<FlattenerSettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{.title = "Row flattener",
                                     .summary = "Turns every few rows into one, with a field for each.",
                                     .single_copy = true};

  std::optional<RowMeta> bind(Binding& binding) override {
    const RowMeta& input = binding.input();
    if (settings().targets.empty()) fail(ErrorKind::Invalid, "there are no target fields");
    source_ = input.index_of(settings().source);
    kept_ = all_but({source_}, input.size());
    RowMeta output = fields_at(input, kept_);
    for (const std::string& name : settings().targets) output.add(derived_field(input[source_], name));
    return output;
  }

  void run(Streams& streams) override {
    Batch rest;
    while (const std::optional<Batch> taken = streams.take()) {
      const Batch rows = rest.empty() ? *taken : concat(std::vector{rest, *taken});
      const std::size_t whole = rows.rows() - rows.rows() % settings().targets.size();
      if (whole > 0) streams.put(flattened(rows.slice(0, whole)));
      rest = rows.slice(whole, rows.rows() - whole);
    }
    if (!rest.empty()) streams.put(flattened(rest));
  }

 private:
  Batch flattened(const Batch& rows) const {
    const std::size_t width = settings().targets.size();
    const auto nth_of_each_set = [&](std::size_t nth, std::size_t if_missing) {
      Selection chosen;
      for (std::size_t first = 0; first < rows.rows(); first += width) {
        chosen.push_back(static_cast<std::uint32_t>(first + nth < rows.rows() ? first + nth : if_missing));
      }
      return chosen;
    };
    const Selection last_rows = nth_of_each_set(width - 1, rows.rows() - 1);
    std::vector<Column> columns;
    for (const std::size_t index : kept_) columns.push_back(gather(rows.column(index), last_rows));
    for (std::size_t nth = 0; nth < width; ++nth)
      columns.push_back(gather(rows.column(source_), nth_of_each_set(nth, no_row)));
    return {output_layout(), std::move(columns), last_rows.size()};
  }

  std::size_t source_ = 0;
  Indexes kept_;
};

}

SAMOVAR_STEP("Flattener,Flatterner", Flattener);

}
