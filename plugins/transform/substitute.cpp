#include "substitute.h"

#include "samovar/error.h"
#include "samovar/sdk/convert.h"

namespace samovar {

Column substitute(const Column& base, const Column& table, const Selection& picks) {
  ColumnBuilder result(base.type(), base.size());
  result.share_buffers(base);
  result.share_buffers(table);
  with_cell(base.type(), [&]<class Cell>(Cell /*kind*/) {
    const Cell* kept = base.cells<Cell>().data();
    const Cell* picked = table.cells<Cell>().data();
    const std::span<Cell> cells = result.cells<Cell>();
    for (std::size_t row = 0; row < cells.size(); ++row) {
      cells[row] = *(picks[row] == no_row ? kept + row : picked + picks[row]);
    }
  });
  if (base.validity() != nullptr || table.validity() != nullptr) {
    for (std::size_t row = 0; row < picks.size(); ++row) {
      if (picks[row] == no_row ? base.is_null(row) : table.is_null(picks[row])) result.set_null(row);
    }
  }
  return result.finish();
}

FieldConstant::FieldConstant(const ValueMeta& field, const std::string& text, const std::string& mask,
                             bool empty_string, const Conventions& conventions) {
  if (empty_string && field.type == Type::String) value = "";
  if (empty_string || text.empty() || field.type == Type::None) return;
  ValueMeta source = field;
  source.type = Type::String;
  if (!mask.empty()) source.mask = mask;
  try {
    value = Converter(source, field.type, conventions).convert(Value(text));
  } catch (const Error& error) {
    problem = error.cause();
  }
}

}
