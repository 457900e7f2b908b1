#include "columns.h"
#include "samovar/sdk/bounded_keys.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"
#include "sorted_lookup.h"

namespace samovar::grouped {
namespace {

struct UniqueSettings {
  std::vector<std::string> keys;
  bool reject_duplicates = false;
  VarText error_description;
  bool store_values = false;

  void declare(Options& options) {
    options.list("fields/field", "name", keys, "The fields to compare; none means the whole row.");
    options.add("reject_duplicate_row", reject_duplicates, "Send duplicates down the error hop.");
    options.add("error_description", error_description, "The description that such rows get.");
    options.add("store_values", store_values, "Not used: values are always compared, never only their hash.");
  }
};

class UniqueRowsByHashSet final : public WithSettings<UniqueSettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{.title = "Unique rows (HashSet)",
                                     .summary = "Keeps the first row of each key, sorted or not.",
                                     .error_code = "UNRH001",
                                     .single_copy = true};

  std::optional<RowMeta> bind(Binding& binding) override {
    const RowMeta& input = binding.input();
    Conventions exact = conventions();
    exact.empty_is_null = false;
    encoder_.emplace(exact_keys(
        input, settings().keys.empty() ? all_but({}, input.size()) : input.indexes_of(settings().keys), exact));
    rejects_ = settings().reject_duplicates && context().has_error_hop();
    duplicate_ = {.field = join(settings().keys, ","), .message = context().expand(settings().error_description)};
    return input;
  }

  void run(Streams& streams) override {
    BoundedKeys seen(context().memory());
    std::optional<Batch> batch;
    while (!seen.is_full() && (batch = streams.take())) {
      Selection firsts;
      seen.place(encoder_->encode(*batch), firsts);
      write(*batch, firsts, streams);
      seen.account();
    }
    if (batch) finish_by_sorting(seen, streams);
  }

 private:
  void finish_by_sorting(BoundedKeys& seen, Streams& streams) {
    SortedLookup earlier(context(), {}, true);
    ColumnBuilder keys(Type::Binary);
    for (std::uint32_t id = 0; id < seen.size(); ++id) {
      keys.append_text(seen.key(id).view());
      if (keys.size() == context().batch_rows() || id + 1 == seen.size()) earlier.define(keys.finish(), {});
    }
    seen.clear();
    while (const std::optional<Batch> batch = streams.take()) earlier.ask(*batch, encoder_->encode(*batch));
    earlier.answer([&](const Batch& rows, const std::vector<Column>& /*values*/, const Selection& found) {
      Selection firsts;
      for (std::uint32_t row = 0; row < found.size(); ++row) {
        if (found[row] == no_row) firsts.push_back(row);
      }
      write(rows, firsts, streams);
    });
  }

  void write(const Batch& rows, const Selection& firsts, Streams& streams) {
    if (!rejects_) return streams.put(filter(rows, firsts));
    RowErrors duplicates;
    auto first = firsts.begin();
    for (duplicate_.row = 0; duplicate_.row < rows.rows(); ++duplicate_.row) {
      if (first != firsts.end() && *first == duplicate_.row) {
        ++first;
      } else {
        duplicates.add(duplicate_);
      }
    }
    streams.put_screened(rows, rows, duplicates);
  }

  std::optional<KeyEncoder> encoder_;
  bool rejects_ = false;
  RowError duplicate_;
};

}

SAMOVAR_STEP("UniqueRowsByHashSet", UniqueRowsByHashSet);

}
