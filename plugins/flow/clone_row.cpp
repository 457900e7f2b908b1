#include <algorithm>

#include "samovar/sdk/convert.h"
#include "samovar/sdk/lenient_number.h"
#include "samovar/sdk/step.h"

namespace samovar {
namespace {

struct CloneRowSettings {
  VarText count;
  bool count_in_field = false;
  std::string count_field;
  bool flagged = false;
  VarText flag_field;
  bool numbered = false;
  VarText number_field;

  void declare(Options& options) {
    options.add("nrclones", count, "How many clones follow each row.");
    options.add("nrcloneinfield", count_in_field, "Whether a field holds that number instead.");
    options.add("nrclonefield", count_field, "That field.");
    options.add("addcloneflag", flagged, "Whether a Boolean field tells clones from originals.");
    options.add("cloneflagfield", flag_field, "The name of that field.");
    options.add("addclonenum", numbered, "Whether an Integer field numbers the clones, with 0 for the original.");
    options.add("clonenumfield", number_field, "The name of that field.");
  }
};

class CloneRow : public WithSettings<CloneRowSettings> {
 public:
  static constexpr StepTraits traits{.title = "Clone row", .summary = "Follows each row with copies of it."};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    if (settings().count_in_field) {
      count_index_ = fields.index_of(settings().count_field);
      converter_.emplace(fields[count_index_], Type::Integer, conventions());
    } else {
      count_ = number_or_zero(settings().count, "the number of clones", context());
    }
    const auto add = [&](const VarText& name, Type type, std::string_view what) {
      if (context().expand(name).empty()) fail(ErrorKind::Invalid, "the field for the clone's {} has no name", what);
      fields.add({.name = context().expand(name), .type = type});
    };
    if (settings().flagged) add(settings().flag_field, Type::Boolean, "flag");
    if (settings().numbered) add(settings().number_field, Type::Integer, "number");
    return fields;
  }

  void run(Streams& streams) override {
    const std::size_t most = context().batch_rows();
    while (const auto batch = streams.take()) {
      RowErrors errors;
      const Column counts = converter_ ? converter_->convert(batch->column(count_index_), errors)
                                       : Column::constant(Type::Integer, count_, batch->rows());
      std::uint32_t row = 0;
      for (; row < batch->rows() && !counts.is_null(row); ++row) {
        const std::int64_t clones = std::max<std::int64_t>(counts.cells<std::int64_t>()[row], 0);
        for (std::int64_t number = 0; number <= clones; ++number) {
          rows_.push_back(row);
          numbers_.append_cell(number);
          if (rows_.size() == most) flush(*batch, streams);
        }
      }
      flush(*batch, streams);
      if (row < batch->rows()) {
        errors.add(row, "",
                   fmt::format("field {} is null; expected the number of clones", quote(settings().count_field)));
      }
      errors.throw_first();
    }
  }

 private:
  void flush(const Batch& batch, Output& output) {
    const Column numbers = numbers_.finish();
    std::vector<Column> added;
    if (settings().flagged) {
      const auto cells = numbers.cells<std::int64_t>();
      ColumnBuilder flags(Type::Boolean, cells.size());
      std::transform(cells.begin(), cells.end(), flags.cells<bool>().begin(), [](auto number) { return number > 0; });
      added.push_back(flags.finish());
    }
    if (settings().numbered) added.push_back(numbers);
    output.put(gather(batch, rows_).extended(output_layout(), added));
    rows_.clear();
  }

  std::int64_t count_ = 0;
  std::size_t count_index_ = 0;
  std::optional<Converter> converter_;
  Selection rows_;  ///< Not yet sent, each with its number.
  ColumnBuilder numbers_{Type::Integer};
};

}
}

SAMOVAR_STEP("CloneRow", samovar::CloneRow);
