#include "keyed/overlap.h"

#include <algorithm>
#include <cmath>

#include "connection/definition.h"
#include "samovar/sdk/key_table.h"
#include "samovar/sdk/strings.h"

namespace samovar::database {
namespace {

using Kind = ColumnShape::Kind;
/// The same for all values that may be equal to the server. Empty if that cannot be told.
using Sketch = std::optional<std::uint64_t>;

bool fits(Kind kind, const ValueMeta& field) {
  switch (kind) {
    case Kind::ExactNumber: return is_numeric(field.type) || field.type == Type::String;
    case Kind::ExactText:
    case Kind::CollatedText: return field.type == Type::String;
    case Kind::Day:
    case Kind::Time: return is_temporal(field.type) && field.date_zone.empty();
    default: return false;
  }
}

bool keeps_to(const Change& change, const Condition& key) {
  bool written = false;
  for (const Assignment& value : change.values) {
    if (!is_same_column(value.column, key.column)) continue;
    if (value.field != key.fields[0]) return false;
    written = true;
  }
  return written || change.kind != Change::Kind::Insert;
}

/// A fraction may be rounded into another key.
Sketch sketch_number(const Column& column, std::size_t row) {
  if (column.type() == Type::Integer) return column.cells<std::int64_t>()[row];
  std::optional<double> number;
  if (column.type() == Type::Number) number = column.cells<double>()[row];
  if (column.type() == Type::BigNumber) number = Decimal(column.cells<DecimalCell>()[row]).to_double();
  if (column.type() == Type::String) number = parse_double(column.cells<Text>()[row].view());
  if (!number || *number != std::trunc(*number) || std::abs(*number) >= 1e15) return {};
  return static_cast<std::int64_t>(*number);
}

Sketch sketch_exact_text(std::string_view text) {
  return KeyTable::hash(Text(text.substr(0, text.find_last_not_of(' ') + 1)));
}

/// Only letters and digits count, and some collations take I for J, and U or W for V.
Sketch sketch_collated_text(std::string_view text) {
  std::uint64_t sketch = 0;
  for (const unsigned char byte : text) {
    if (byte >= 0x80) return {};
    const int letter = byte | 0x20;
    if ((letter < 'a' || letter > 'z') && (byte < '0' || byte > '9')) continue;
    const int folded = letter == 'u' || letter == 'w' ? 'v' : letter;
    sketch = sketch * 131 + (folded == 'j' ? 'i' : folded);
  }
  return sketch;
}

/// The minute or day on the wall. The last moments of it may be rounded into the next.
Sketch sketch_time(const Column& column, std::size_t row, WallClock& clock, std::int64_t unit) {
  const std::int64_t wall = clock.wall(column.type() == Type::Date ? column.cells<std::int64_t>()[row]
                                                                   : millis_of(column.cells<Timestamp>()[row]));
  if (floor_mod(wall, unit) > unit - millis_per_second) return {};
  return floor_div(wall, unit);
}

Sketch sketch(Kind kind, const Column& column, std::size_t row, WallClock& clock) {
  if (kind == Kind::ExactText) return sketch_exact_text(column.cells<Text>()[row].view());
  if (column.is_null(row)) return 0;
  if (kind == Kind::CollatedText) return sketch_collated_text(column.cells<Text>()[row].view());
  if (kind == Kind::ExactNumber) return sketch_number(column, row);
  return sketch_time(column, row, clock, kind == Kind::Day ? millis_per_day : millis_per_minute);
}

}

Overlap::Overlap(Table& table, const RowMeta& fields, const std::vector<Condition>& keys,
                 const std::vector<Change>& changes)
    : zone_(table.connection().definition().zone) {
  if (!table.shape().plain) return;
  for (const Condition& key : keys) {
    const ColumnShape* column = table.shape().find(key.column);
    if (!is_equality(key.comparison) || column == nullptr || !fits(column->kind, fields[key.fields[0]])) continue;
    if (!std::all_of(changes.begin(), changes.end(), [&](const Change& change) { return keeps_to(change, key); }))
      continue;
    const bool sent_as_day = column->kind == Kind::Time && fields[key.fields[0]].precision == 1;
    keys_.push_back({key.fields[0], sent_as_day ? Kind::Day : column->kind, column->counter});
  }
}

std::vector<std::uint64_t> Overlap::groups(const Batch& rows) const {
  constexpr std::uint64_t mixer = 0x9E37'79B9'7F4A'7C15;
  std::vector<std::uint64_t> groups(rows.rows(), tells_apart() ? mixer : any);
  WallClock clock(zone_);
  for (const Key& key : keys_) {
    for (std::size_t row = 0; row < groups.size(); ++row) {
      const Sketch part = sketch(key.kind, rows.column(key.field), row, clock);
      const bool known = groups[row] != any && part && (*part != 0 || !key.counter);
      groups[row] = known ? (std::rotl(groups[row], 29) ^ *part) * mixer : any;
    }
  }
  return groups;
}

}
