#pragma once

#include <string>
#include <vector>

#include "connection/dialect.h"
#include "samovar/batch.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/conventions.h"

namespace samovar::database {

/// Kettle's rules for the values that it binds, applied a column at a time.
class ParameterRules {
 public:
  ParameterRules(const RowMeta& fields, const Dialect& dialect, const Conventions& conventions);

  /// What drivers get. A Date here may come as a Timestamp column: see `precise_dates`.
  const RowMeta& fields() const { return *layout_; }
  /// A batch without a layout stands for one row without values.
  Batch apply(const Batch& values) const;

 private:
  Layout layout_;
  std::vector<Type> given_;
  bool empty_is_null_;
};

/// A moment on a wall clock.
struct WallTime {
  std::int64_t day;     ///< As in sdk/calendar.h.
  std::int64_t nanos;   ///< Since midnight.
  std::int32_t offset;  ///< Of the zone, in milliseconds.
};

/// The instants that JDBC gives PostgreSQL's infinite dates.
inline constexpr std::int64_t infinite_future = 9'223'372'036'825'200'000;
inline constexpr std::int64_t infinite_past = -9'223'372'036'832'400'000;

/// One parameter column of a batch, for a driver to read.
class ParameterColumn {
 public:
  ParameterColumn(const Batch& batch, std::size_t index, const TimeZone& session_zone);
  ParameterColumn(ParameterColumn&& other) noexcept;
  static std::vector<ParameterColumn> all(const Batch& batch, const TimeZone& session_zone);

  Type type() const { return column_.type(); }
  bool is_null(std::size_t row) const { return nulls_ != nullptr && (nulls_[row / 64] >> (row % 64) & 1) == 0; }
  template <class Cell>
  const Cell& cell(std::size_t row) const {
    return static_cast<const Cell*>(cells_)[row];
  }

  /// For a Date or Timestamp, to the nearest microsecond. On the wall, a Date with a precision of 1 is cut to its day.
  Timestamp instant(std::size_t row) const;
  WallTime wall(std::size_t row);
  bool is_day_only() const { return day_only_; }

  /// The value as SQL writes it, without quotes: a Binary in hexadecimal, a Boolean as 1 or 0, a time to the nearest
  /// microsecond and without a zone.
  void append_text(std::string& out, std::size_t row);

 private:
  Column column_;
  const void* cells_;
  const std::uint64_t* nulls_;
  bool day_only_;
  TimeZone zone_;
  WallClock clock_{zone_};
};

}
