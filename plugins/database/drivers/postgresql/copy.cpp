#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "drivers/postgresql/session.h"
#include "drivers/postgresql/values.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

// Binary COPY, with each value cast as in an INSERT. Where that is not certain, INSERT is used.
namespace samovar::database::postgresql {
namespace {

/// A growing block of bytes. Room is made once for each value, not for each of its parts.
class Bytes {
 public:
  void clear() { size_ = 0; }
  std::string_view view() const { return {block_.data(), size_}; }
  void make_room(std::size_t more) {
    if (size_ + more + sizeof(std::uint64_t) > block_.size()) block_.resize((size_ + more) * 2 + 4096);
  }

  template <class Integer>
  void put(Integer value) {
    const std::uint64_t swapped = __builtin_bswap64(static_cast<std::uint64_t>(value) << (64 - 8 * sizeof value));
    std::memcpy(block_.data() + size_, &swapped, sizeof swapped);
    size_ += sizeof value;
  }
  template <class Integer>
  bool field(std::int64_t value) {
    put<std::int32_t>(sizeof(Integer));
    put(static_cast<Integer>(value));
    return static_cast<Integer>(value) == value;
  }
  void raw(std::string_view bytes) {
    make_room(bytes.size());
    size_ += bytes.copy(block_.data() + size_, bytes.size());
  }

 private:
  std::vector<char> block_;
  std::size_t size_ = 0;
};

/// Enough for any value but a text.
constexpr std::size_t value_room = 48;

template <class Unsigned>
bool put_numeric(Bytes& out, Unsigned magnitude, int scale, bool negative) {
  std::array<std::int16_t, 12> digits{};
  int count = 0;
  if (const int odd = scale % 4; odd > 0) {
    const int unit = std::array{1, 10, 100, 1000}[odd];
    digits[count++] = static_cast<std::int16_t>(magnitude % unit * (10'000 / unit));
    magnitude /= unit;
  }
  for (; magnitude > 0; magnitude /= 10'000) digits[count++] = static_cast<std::int16_t>(magnitude % 10'000);
  out.put<std::int32_t>(8 + 2 * count);
  for (const int word : {count, count - 1 - (scale + 3) / 4, negative ? 0x4000 : 0, scale}) {
    out.put(static_cast<std::int16_t>(word));
  }
  while (count > 0) out.put(digits[--count]);
  return true;
}

bool put_decimal(Bytes& out, Int128 unscaled, int scale) {
  for (; scale < 0 && unscaled >> 100 == unscaled >> 127; ++scale) unscaled *= 10;
  if (scale < 0) return false;
  const Int128 magnitude = unscaled < 0 ? -unscaled : unscaled;
  if (magnitude >> 64 == 0) return put_numeric(out, static_cast<std::uint64_t>(magnitude), scale, unscaled < 0);
  return put_numeric(out, magnitude, scale, unscaled < 0);
}

/// The server's cast keeps 15 digits.
bool put_double_as_numeric(Bytes& out, double value) {
  double factor = 1;
  for (int scale = 0; scale <= 6 && std::abs(value) * factor < 1e15; ++scale, factor *= 10) {
    const auto scaled = static_cast<std::int64_t>(value * factor + std::copysign(0.5, value));
    if (static_cast<double>(scaled) / factor == value) return put_decimal(out, scaled, scale);
  }
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::general, 15).ptr;
  const auto decimal = Decimal::parse({text.data(), end});
  Arena arena;
  const DecimalCell cell = decimal.value_or(Decimal()).to_cell(arena);
  return decimal && cell.is_inline() && put_decimal(out, cell.unscaled(), cell.scale());
}

bool put_double(Bytes& out, double value) { return out.field<std::int64_t>(std::bit_cast<std::int64_t>(value)); }

bool put_float(Bytes& out, float value) { return out.field<std::int32_t>(std::bit_cast<std::int32_t>(value)); }

bool put_bytes(Bytes& out, std::string_view bytes) {
  out.put(static_cast<std::int32_t>(bytes.size()));
  out.raw(bytes);
  return true;
}

bool put_integer(Bytes& out, Oid target, std::int64_t value) {
  switch (target) {
    case oid::int8: return out.field<std::int64_t>(value);
    case oid::int4: return out.field<std::int32_t>(value);
    case oid::int2: return out.field<std::int16_t>(value);
    case oid::numeric: return put_decimal(out, value, 0);
    case oid::float8: return put_double(out, static_cast<double>(value));
    case oid::float4: return put_float(out, static_cast<float>(value));
    default: return put_bytes(out, std::to_string(value));
  }
}

bool put_number(Bytes& out, Oid target, double value) {
  if (target == oid::float8) return put_double(out, value);
  if (target == oid::numeric) return put_double_as_numeric(out, value);
  if (target != oid::float4) return std::abs(value) < 9e18 && put_integer(out, target, std::llrint(value));
  return (value == 0 || (std::abs(value) > 1e-37 && std::abs(value) < 1e38)) &&
         put_float(out, static_cast<float>(value));
}

bool put_big_number(Bytes& out, Oid target, const DecimalCell& cell) {
  if (target == oid::numeric) return cell.is_inline() && put_decimal(out, cell.unscaled(), cell.scale());
  if (target == oid::float8) return cell.is_inline() && put_double(out, Decimal(cell).to_double());
  const auto whole = Decimal(cell).with_scale(0, Rounding::HalfUp).to_integer();
  return whole && put_integer(out, target, *whole);
}

bool put_time(Bytes& out, Oid target, WallTime wall) {
  constexpr std::int64_t last_day = 100'000'000;
  if (wall.day <= first_gregorian_day || wall.day > last_day) return false;
  if (target == oid::date) return out.field<std::int32_t>(wall.day - epoch_day);
  const std::int64_t offset = target == oid::timestamptz ? wall.offset * std::int64_t{1000} : 0;
  return out.field<std::int64_t>((wall.day - epoch_day) * micros_per_day + wall.nanos / 1000 - offset);
}

bool put_value(Bytes& out, Oid target, ParameterColumn& column, std::size_t row) {
  switch (column.type()) {
    case Type::Integer: return put_integer(out, target, column.cell<std::int64_t>(row));
    case Type::Number: return put_number(out, target, column.cell<double>(row));
    case Type::BigNumber: return put_big_number(out, target, column.cell<DecimalCell>(row));
    case Type::Boolean: return out.field<std::int8_t>(column.cell<bool>(row) ? 1 : 0);
    case Type::Date:
    case Type::Timestamp: return put_time(out, target, column.wall(row));
    default: return put_bytes(out, column.cell<Text>(row).view());
  }
}

bool can_cast(Type type, Oid target) {
  const bool textual = target == oid::text || target == oid::varchar || target == oid::bpchar;
  const bool exact = target == oid::int2 || target == oid::int4 || target == oid::int8 || target == oid::numeric;
  switch (type) {
    case Type::Integer: return exact || textual || target == oid::float8 || target == oid::float4;
    case Type::Number: return exact || target == oid::float8 || target == oid::float4;
    case Type::BigNumber: return exact || target == oid::float8;
    case Type::String: return textual;
    case Type::Boolean: return target == oid::boolean;
    case Type::Binary: return target == oid::bytea;
    default:
      return is_temporal(type) && (target == oid::date || target == oid::timestamp || target == oid::timestamptz);
  }
}

class CopyLoader : public BulkLoader {
 public:
  CopyLoader(PostgresqlSession& session, std::string sql, std::vector<Oid> targets)
      : session_(session), sql_(std::move(sql)), targets_(std::move(targets)) {}

  bool load(const Batch& rows) override {
    if (!encode(rows)) return false;
    session_.copy_in(sql_, bytes_.view());
    return true;
  }

  std::size_t rows_before_refusal() const override { return std::max<std::size_t>(session_.refused_line(), 1) - 1; }

 private:
  bool encode(const Batch& rows) {
    std::vector<ParameterColumn> columns = ParameterColumn::all(rows, session_.zone());
    bytes_.clear();
    bytes_.raw({"PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19});
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      bytes_.make_room(2);
      bytes_.put(static_cast<std::int16_t>(columns.size()));
      for (std::size_t index = 0; index < columns.size(); ++index) {
        bytes_.make_room(value_room);
        if (columns[index].is_null(row)) {
          bytes_.put<std::int32_t>(-1);
        } else if (!put_value(bytes_, targets_[index], columns[index], row)) {
          return false;
        }
      }
    }
    bytes_.raw("\377\377");
    return true;
  }

  PostgresqlSession& session_;
  std::string sql_;
  std::vector<Oid> targets_;
  Bytes bytes_;
};

}

void PostgresqlSession::copy_in(const std::string& sql, std::string_view bytes) {
  std::vector<std::string> commands = take_owed();
  commands.push_back(sql);
  checked(PQexec(handle_, join(commands, "; ").c_str()));
  // In pieces, so that the server starts on the first while the next are sent.
  constexpr std::size_t piece = std::size_t{32} << 10;
  for (std::size_t at = 0; at < bytes.size(); at += piece) {
    if (PQputCopyData(handle_, &bytes[at], static_cast<int>(std::min(piece, bytes.size() - at))) != 1) break;
  }
  const int status = PQputCopyEnd(handle_, nullptr);
  finish_replies();
  check_sent(status);
}

std::unique_ptr<BulkLoader> PostgresqlSession::bulk_loader(const std::string& table,
                                                           const std::vector<std::string>& columns,
                                                           const RowMeta& fields, const TableFacts& facts) {
  if (!facts.plain || columns.empty()) return {};
  const std::string list = join(columns, ", ");
  const Reply description = parse("", Dialect::probe_sql(table, list), {});
  std::vector<Oid> targets;
  for (int index = 0; index < PQnfields(description.get()); ++index)
    targets.push_back(PQftype(description.get(), index));
  if (targets.size() != fields.size()) return {};
  for (std::size_t index = 0; index < targets.size(); ++index) {
    if (!can_cast(fields[index].type, targets[index])) return {};
  }
  // COPY would fill a generated identity column, which INSERT refuses.
  const std::string marks = join(std::vector<std::string>(columns.size(), "?"), ", ");
  parse("", numbered_marks(fmt::format("INSERT INTO {} ({}) VALUES ({})", table, list, marks)), targets);
  return std::make_unique<CopyLoader>(*this, fmt::format("COPY {} ({}) FROM STDIN WITH BINARY", table, list), targets);
}

}
