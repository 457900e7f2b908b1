#include <numeric>

#include "samovar/sdk/convert.h"
#include "samovar/sdk/keys.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

struct UniqueKey {
  std::string name;
  bool ignore_case = true;

  void declare(Options& options) {
    options.add("name", name, "The field to compare.");
    options.add("case_insensitive", ignore_case, "Take capitals and small letters as equal.");
  }
};

struct UniqueSettings {
  std::vector<UniqueKey> keys;
  bool counts = false;
  std::string count_field;
  bool rejects = false;
  VarText description;

  void declare(Options& options) {
    options.list("fields/field", keys, "The fields that make rows equal; with none, all fields.");
    options.add("count_rows", counts, "Add the number of rows that each row stands for.");
    options.add("count_field", count_field, "The name of that number's field.");
    options.add("reject_duplicate_row", rejects, "Send the duplicates down the error hop.");
    options.add("error_description", description, "The description that they get there.");
  }
};

class Unique : public WithSettings<UniqueSettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{.title = "Unique rows",
                                     .summary = "Keeps the first of each run of consecutive rows with equal keys.",
                                     .error_code = "UNR001",
                                     .single_copy = true};

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    std::vector<std::size_t> indexes;
    std::vector<std::string> names;
    for (const UniqueKey& key : settings().keys) {
      fields[indexes.emplace_back(fields.index_of(key.name))].ordering.ignore_case = key.ignore_case;
      names.push_back(key.name);
    }
    if (indexes.empty()) {
      indexes.resize(fields.size());
      std::iota(indexes.begin(), indexes.end(), 0);
    }
    keys_.emplace(fields, indexes, conventions());
    rejection_ = {.field = join(names, ","), .message = context().expand(settings().description)};
    if (settings().counts) {
      fields.add({.name = settings().count_field,
                  .type = Type::Integer,
                  .length = 10,
                  .precision = 0,
                  .mask = default_mask(Type::Integer, conventions())});
    }
    return fields;
  }

  void run(Streams& streams) override {
    RunFinder runs;
    while (const auto batch = streams.take()) {
      const Selection starts = runs.starts(keys_.value().encode(*batch));
      if (settings().rejects && context().has_error_hop()) {
        streams.screen(*batch, duplicates(starts, batch->rows()),
                       [&](const Selection& firsts) { pass(*batch, firsts, streams); });
      } else {
        pass(*batch, starts, streams);
      }
    }
    put_open_run(streams);
  }

 private:
  RowErrors duplicates(const Selection& starts, std::size_t rows) const {
    RowErrors errors;
    auto start = starts.begin();
    for (RowError error = rejection_; error.row < rows; ++error.row) {
      if (start != starts.end() && *start == error.row) {
        ++start;
      } else {
        errors.add(error);
      }
    }
    return errors;
  }

  void pass(const Batch& batch, std::span<const std::uint32_t> starts, Output& output) {
    if (!settings().counts) return output.put(filter(batch, starts).extended(output_layout(), {}));
    open_count_ += static_cast<std::int64_t>(starts.empty() ? batch.rows() : starts.front());
    if (starts.empty()) return;
    put_open_run(output);
    ColumnBuilder counts(Type::Integer);
    for (std::size_t run = 1; run < starts.size(); ++run)
      counts.append_cell<std::int64_t>(starts[run] - starts[run - 1]);
    output.put(filter(batch, starts.first(starts.size() - 1)).extended(output_layout(), {counts.finish()}));
    open_row_ = batch.slice(starts.back(), 1);
    open_count_ = static_cast<std::int64_t>(batch.rows() - starts.back());
  }

  void put_open_run(Output& output) const {
    if (open_row_.empty()) return;
    output.put(open_row_.extended(output_layout(), {Column::constant(Type::Integer, open_count_, 1)}));
  }

  std::optional<KeyEncoder> keys_;
  RowError rejection_;
  Batch open_row_;  ///< The first row of the run that is still being counted.
  std::int64_t open_count_ = 0;
};

}

SAMOVAR_STEP("Unique", Unique);

}
