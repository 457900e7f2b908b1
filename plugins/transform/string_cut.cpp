#include <algorithm>

#include "samovar/expr/map_text.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/lenient_number.h"
#include "string_line.h"

namespace samovar {
namespace {

struct CutLine : StringLine {
  VarText from;
  VarText to;

  void declare(Options& options) {
    StringLine::declare(options);
    options.add("cut_from", from, "Where the part starts, from 0; if negative, where it ends, from the end.",
                "CUT_FROM");
    options.add("cut_to", to, "Where the part ends; if negative, where it starts, from the end.", "CUT_TO");
  }
};

struct StringCutSettings {
  std::vector<CutLine> lines;
  void declare(Options& options) { options.list("fields/field", lines, "The parts to cut out."); }
};

class Cutter {
 public:
  Cutter(const CutLine& line, const RowMeta& input, RowMeta& output, const Context& context)
      : source_(TextField::of_string(input, line.source, context.conventions())),
        target_(line.place(output, source_, {.length = new_string_length}, context)),
        from_(number_or_zero(line.from, "cut_from", context)),
        to_(number_or_zero(line.to, "cut_to", context)) {}

  void apply(const Batch& input, std::vector<Column>& columns, RowErrors& errors) const {
    columns[target_] =
        map_cells(source_.read(input.columns(), errors), [&](const Text& cell, std::size_t row, ColumnBuilder& result) {
          const auto part = cell.empty() ? cell.view() : cut(cell.view());
          if (!part) result.set_null(row);
          return part ? Text(*part) : Text{};
        });
  }

 private:
  /// Positions of mixed signs keep the text, but for 0 and a negative one (string-cut-positions).
  std::optional<std::string_view> cut(std::string_view text) const {
    const auto length = static_cast<std::int64_t>(utf16_length(text));
    const auto part = [&](std::int64_t first, std::int64_t last) {
      return length == std::ssize(text) ? text.substr(first, last - first) : utf16_substring(text, first, last);
    };
    if (from_ >= 0 && to_ >= 0) {
      if (from_ > length || to_ < from_) return std::nullopt;
      return to_ == 0 ? text : part(from_, to_);
    }
    if (from_ > 0 || to_ >= 0) return text;
    if (from_ < -length || from_ < to_) return std::nullopt;
    return part(length + std::max(to_, -length), length + from_);
  }

  TextField source_;
  std::size_t target_;
  std::int64_t from_;
  std::int64_t to_;
};

class StringCut : public LineStep<StringCutSettings, Cutter> {
 public:
  static constexpr StepTraits traits{
      .title = "Strings cut", .summary = "Cuts parts out of String fields by position.", .error_code = "StringCut001"};
  using LineStep::LineStep;
};

}
}

SAMOVAR_STEP("StringCut", samovar::StringCut);
