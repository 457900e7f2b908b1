#include <algorithm>

#include "samovar/sdk/convert.h"
#include "samovar/sdk/field_options.h"
#include "samovar/sdk/step.h"

namespace samovar {
namespace {

struct GridField {
  ValueMeta meta;
  bool empty_string = false;
  std::string null_if;

  void declare(Options& options) {
    declare_field(options, meta, {"NAME", "TYPE", "FORMAT", "LENGTH", "PRECISION", "DECIMAL", "GROUP", "CURRENCY"});
    options.add("set_empty_string", empty_string, "Give every row the empty text instead.", "EMPTY_STRING");
    options.add("field_null_if", null_if, "A cell with this text is empty.");
  }
};

struct GridLine {
  std::vector<std::string> cells;

  void declare(Options& options) { options.list("item", "", cells, "The text of a cell.", "DATA_VALUE"); }
};

struct DataGridSettings {
  std::vector<GridField> fields;
  std::vector<GridLine> lines;

  void declare(Options& options) {
    options.list("fields/field", fields, "The columns of the grid.");
    options.list("data/line", lines, "The rows of the grid.");
  }
};

class DataGrid : public WithSettings<DataGridSettings> {
 public:
  static constexpr StepTraits traits{.title = "Data grid", .summary = "Writes rows that are typed into the step."};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& /*binding*/) override {
    RowMeta output;
    for (std::size_t index = 0; index < settings().fields.size(); ++index) {
      ValueMeta meta = settings().fields[index].meta;
      if (meta.name.empty()) continue;
      if (meta.type == Type::None) meta.type = Type::String;
      sources_.push_back({index, Parser(meta, conventions(), {.null_if = settings().fields[index].null_if})});
      output.add(std::move(meta));
    }
    return output;
  }

  void run(Streams& streams) override {
    for (std::span lines(settings().lines); !lines.empty();) {
      const std::size_t rows = std::min(lines.size(), context().batch_rows());
      RowErrors errors;
      std::vector<Column> columns;
      for (const Source& source : sources_) {
        columns.push_back(source.parser.parse(texts(lines.first(rows), source.index), errors));
      }
      const Batch batch(output_layout(), std::move(columns), rows);
      streams.put_screened(batch, batch, errors);
      lines = lines.subspan(rows);
    }
  }

 private:
  struct Source {
    std::size_t index;
    Parser parser;
  };

  Column texts(std::span<const GridLine> lines, std::size_t index) const {
    if (settings().fields[index].empty_string) return Column::constant(Type::String, "", lines.size());
    ColumnBuilder texts(Type::String);
    for (const GridLine& line : lines) {
      if (index < line.cells.size() && !line.cells[index].empty()) {
        texts.append_text(line.cells[index]);
      } else {
        texts.append_null();
      }
    }
    return texts.finish();
  }

  std::vector<Source> sources_;
};

}
}

SAMOVAR_STEP("DataGrid", samovar::DataGrid);
