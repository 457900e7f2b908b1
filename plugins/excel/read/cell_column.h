#pragma once

#include <array>

#include "cell.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/convert.h"

namespace samovar::excel {

/// Collects the cells of one field, which may be of any kinds, and converts those of each kind together.
class CellColumn {
 public:
  /// `field.trim` applies to text cells. If `is_strict`, a cell whose kind does not suit the field is an error.
  CellColumn(const ValueMeta& field, bool is_strict, const Conventions& conventions);

  /// Rows ascend, and those left out are null.
  void add(std::size_t row, const Cell& cell, WallClock& clock);
  Column finish(std::size_t rows, RowErrors& errors);
  /// Kettle takes such a number for milliseconds since 1970 (excel-input-type-conversion), which few users mean.
  bool has_read_number_as_date() const {
    return is_temporal(field_.type) && converters_[static_cast<std::size_t>(Cell::Kind::Number)].has_value();
  }

 private:
  Column convert(const Column& cells, std::size_t kind, RowErrors& errors);
  ValueMeta as_read(Type type) const;

  ValueMeta field_;
  bool is_strict_;
  const Conventions& conventions_;
  std::array<ColumnBuilder, 4> cells_;  ///< By Cell::Kind, as are the converters.
  std::array<std::optional<Converter>, 4> converters_;
};

}
