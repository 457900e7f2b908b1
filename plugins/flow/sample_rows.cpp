#include <algorithm>

#include "samovar/sdk/counting.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

struct SampleRowsSettings {
  VarText ranges;
  VarText number_field;

  void declare(Options& options) {
    options.add("linesrange", ranges, "The numbers of the rows to keep, from 1, such as 1,5,10..20.");
    options.add("linenumfield", number_field, "A new field for the row's number.");
  }
};

class SampleRows : public WithSettings<SampleRowsSettings> {
 public:
  static constexpr StepTraits traits{
      .title = "Sample rows", .summary = "Keeps the rows that have certain numbers.", .single_copy = true};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    const std::string ranges = context().expand(settings().ranges);
    for (const std::string_view part : split(ranges, ',')) read_range(part);
    std::sort(ranges_.begin(), ranges_.end());
    RowMeta fields = binding.input();
    if (const std::string name = context().expand(settings().number_field); !name.empty()) {
      fields.add(counter_field(name, conventions()));
    }
    return fields;
  }

  void run(Streams& streams) override {
    auto range = ranges_.begin();
    std::int64_t number = 1;
    for (std::optional<Batch> batch; range != ranges_.end() && (batch = streams.take());) {
      Selection rows;
      ColumnBuilder numbers(Type::Integer);
      for (std::uint32_t row = 0; row < batch->rows() && range != ranges_.end(); ++row, ++number) {
        if (number >= range->first && number <= range->second) {
          rows.push_back(row);
          numbers.append_cell(number);
        }
        while (range != ranges_.end() && range->second <= number) ++range;
      }
      const Batch kept = filter(*batch, rows);
      streams.put(output_layout()->size() > kept.fields().size() ? kept.extended(output_layout(), {numbers.finish()})
                                                                 : kept);
    }
  }

 private:
  void read_range(std::string_view text) {
    const std::size_t dots = text.find("..");
    const auto first = parse_integer(text.substr(0, dots));
    const auto last = dots == std::string_view::npos ? first : parse_integer(text.substr(dots + 2));
    if (!first || !last || text.find_first_not_of("0123456789.") != std::string_view::npos) {
      context().log().warning(fmt::format(
          "{} is ignored: it is not a number such as 5 or a range such as 10..20, without spaces", quote(text)));
    } else if (*last < *first) {
      fail(ErrorKind::Invalid, "the range {} runs backwards", quote(text));
    } else if (*last > 0) {
      ranges_.emplace_back(*first, *last);
    }
  }

  std::vector<std::pair<std::int64_t, std::int64_t>> ranges_;  ///< With both ends.
};

}
}

SAMOVAR_STEP("SampleRows", samovar::SampleRows);
