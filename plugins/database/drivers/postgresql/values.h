#pragma once

#include <libpq-fe.h>

#include <string>
#include <vector>

#include "connection/parameters.h"
#include "connection/results.h"

/// PostgreSQL's types, and their text and binary forms.
namespace samovar::database::postgresql {

namespace oid {
inline constexpr Oid unspecified = 0, boolean = 16, bytea = 17, letter = 18, name = 19, int8 = 20, int2 = 21, int4 = 23,
                     text = 25, object = 26, float4 = 700, float8 = 701, money = 790, inet = 869, bpchar = 1042,
                     varchar = 1043, date = 1082, time = 1083, timestamp = 1114, timestamptz = 1184, timetz = 1266,
                     bit = 1560, numeric = 1700;
}

/// The binary forms count days and microseconds from 2000-01-01, in the Gregorian calendar even before it began.
inline constexpr std::int64_t epoch_day = 10'957;
inline constexpr std::int64_t first_gregorian_day = -141'427;
inline constexpr std::int64_t micros_per_day = 86'400'000'000;

/// The types that JDBC declares. It leaves times to the server, which takes them for what the statement needs.
std::vector<Oid> parameter_types(const RowMeta& fields, const Definition& definition, bool arrays);

/// The values of one execution.
class Parameters {
 public:
  Parameters(const Batch& values, const TimeZone& zone);

  void set_row(std::size_t row);
  /// Each value is the array of a whole column.
  void set_arrays(std::size_t rows);

  int count() const { return static_cast<int>(columns_.size()); }
  const char* const* values() const { return pointers_.data(); }
  const int* lengths() const { return lengths_.data(); }
  const int* formats() const { return formats_.data(); }

 private:
  void point_at(std::size_t index);

  std::vector<ParameterColumn> columns_;
  std::vector<std::string> texts_;
  std::vector<const char*> pointers_;
  std::vector<int> lengths_;
  std::vector<int> formats_;
};

std::vector<ResultColumn> result_columns(const PGresult* description);

/// Turns a result's values into cells.
class Decoder {
 public:
  explicit Decoder(const PGresult* description);

  /// Whether `add_binary` knows the binary form of that column, or of all.
  bool knows_binary(std::size_t column) const;
  bool knows_binary() const;
  /// A column of another type must have been cast to text.
  void add_binary(ResultBuilder& rows, std::size_t column, std::string_view bytes) const;
  /// A row of a reply in either format.
  void add_row(ResultBuilder& rows, const PGresult* reply, int row) const;

 private:
  void add_text(ResultBuilder& rows, std::size_t column, std::string_view text) const;
  std::vector<Oid> types_;
};

template <class Integer>
Integer read_big_endian(const char* bytes) {
  std::uint64_t value = 0;
  std::memcpy(&value, bytes, sizeof(Integer));
  return static_cast<Integer>(__builtin_bswap64(value) >> (64 - 8 * sizeof(Integer)));
}

}
