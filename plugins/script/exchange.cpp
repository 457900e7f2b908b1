#include "exchange.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "samovar/expr/unicode.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/strings.h"

namespace samovar::script {
namespace {

/// What a cell is. `Kind` in runtime/rows.js has the same numbers.
enum class Kind : std::uint8_t {
  Untouched,  ///< Going out: the input's cell.
  Null,
  Number,
  Text,      ///< Its number says where it ends in the column's string.
  Inexact,   ///< Coming in: an Integer that no double holds.
  Bad,       ///< Coming in: lazy text that does not convert.
  WideText,  ///< Coming in: like Text, in the string of those that are not ASCII.
  Repeated,  ///< Coming in: its number is an earlier row with the same text.
};

constexpr std::int64_t largest_exact = std::int64_t{1} << 53;

/// Returns the ASCII texts joined, and the others. They cross apart because a part of a string with two bytes to a
/// character has two as well, and the engine is slower with those.
Row read_texts(const Column& column, std::span<Kind> kinds, std::span<double> numbers) {
  constexpr int slot_bits = 10;
  std::array<std::uint32_t, 1 << slot_bits> last_rows{};
  const std::span<const Text> cells = column.cells<Text>();
  std::string ascii;
  std::string wide;
  std::size_t wide_units = 0;
  for (std::uint32_t row = 0; row < cells.size(); ++row) {
    if (column.is_null(row)) continue;
    const std::string_view text = cells[row].view();
    if (cells[row].is_inline()) {
      const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(cells[row]);
      const std::size_t slot = (words[0] ^ std::rotl(words[1], 7)) * 0x9E3779B97F4A7C15 >> (64 - slot_bits);
      const std::uint32_t earlier = std::exchange(last_rows[slot], row);
      if (earlier < row && !column.is_null(earlier) && cells[earlier] == cells[row]) {
        kinds[row] = Kind::Repeated;
        numbers[row] = earlier;
        continue;
      }
    }
    if (is_ascii(text)) {
      kinds[row] = Kind::Text;
      numbers[row] = static_cast<double>(ascii.append(text).size());
      continue;
    }
    if (column.type() == Type::Binary) {
      for (const char byte : text) append_code_point(wide, static_cast<unsigned char>(byte));
    } else {
      wide += text;
    }
    wide_units += column.type() == Type::Binary ? text.size() : utf16_length(text);
    kinds[row] = Kind::WideText;
    numbers[row] = static_cast<double>(wide_units);
  }
  return {std::move(ascii), std::move(wide)};
}

template <class Cell>
double number_of(const Cell& cell) {
  if constexpr (std::is_same_v<Cell, DecimalCell>) {
    return Decimal(cell).to_double();
  } else if constexpr (std::is_same_v<Cell, Timestamp>) {
    return static_cast<double>(millis_of(cell));
  } else {
    return static_cast<double>(cell);
  }
}

template <class Cell>
void read_numbers(const Column& column, std::span<Kind> kinds, std::span<double> numbers) {
  const std::span<const Cell> cells = column.cells<Cell>();
  for (std::size_t row = 0; row < cells.size(); ++row) {
    Kind kind = Kind::Number;
    if constexpr (std::is_same_v<Cell, std::int64_t>) {
      if (cells[row] > largest_exact || cells[row] < -largest_exact) kind = Kind::Inexact;
    }
    kinds[row] = column.is_null(row) ? Kind::Null : kind;
    numbers[row] = number_of(cells[row]);
  }
}

void append_number(ColumnBuilder& out, double number) {
  switch (out.type()) {
    case Type::Number: return out.append_cell(number);
    case Type::Boolean: return out.append_cell(number != 0);
    case Type::BigNumber: return out.append(Decimal::from_double(number));
    case Type::Timestamp: return out.append_cell(timestamp_of(java_long(number)));
    default: return out.append_cell(java_long(number));
  }
}

void append_string(ColumnBuilder& out, std::u16string_view units) {
  char* bytes = out.arena().reserve(units.size());
  char16_t seen = 0;
  for (const char16_t unit : units) {
    seen |= unit;
    *bytes++ = static_cast<char>(unit);
  }
  if (seen < 0x80 || out.type() == Type::Binary) return out.append_cell(out.arena().commit(units.size()));
  out.append_text(to_utf8(units));
}

/// The runtime has checked the texts of numbers. That of a Timestamp is its milliseconds and further nanoseconds.
void append_text(ColumnBuilder& out, std::u16string_view units, const Conventions& conventions) {
  if (out.type() == Type::String || out.type() == Type::Binary) return append_string(out, units);
  const std::string text = to_utf8(units);
  switch (out.type()) {
    case Type::Integer: return out.append_cell(parse_integer(text).value());
    case Type::BigNumber: return out.append(Decimal::parse(text).value());
    case Type::Timestamp: {
      const std::vector<std::string_view> parts = split(text, ' ');
      Timestamp time = timestamp_of(parse_integer(parts[0]).value());
      time.nanos += parse_integer(parts[1]).value();
      return out.append_cell(time);
    }
    default: return out.append(Parser({.type = out.type()}, conventions).parse(text));
  }
}

const RowError* error_of(const RowErrors& errors, std::size_t row) {
  const auto found = std::find_if(errors.list().begin(), errors.list().end(),
                                  [row](const RowError& error) { return error.row == row; });
  return found == errors.list().end() ? nullptr : &*found;
}

}

Exchange::Exchange(Realm& realm, Layout input, Layout output, const Conventions& conventions)
    : input_fields_(std::move(input)), output_(std::move(output)), conventions_(conventions), staged_(output_->size()) {
  realm.define("fields",
               [this](const Arguments& in) { return describe_fields(in.flag(0) ? *output_ : *input_fields_); });
  realm.define("readColumn", [this](const Arguments& in) { return read(in); });
  realm.define("exactText", [this](const Arguments& in) { return exact_text(in); });
  realm.define("formatCell", [this](const Arguments& in) { return format(in); });
  const auto define_output = [&realm](const std::string& name, std::function<void(const Arguments&)> action) {
    const auto native = [action = std::move(action)](const Arguments& in) {
      action(in);
      return Reply();
    };
    realm.define(name, native, Realm::OnError::End);
  };
  define_output("stageColumn", [this](const Arguments& in) { stage(in); });
  define_output("emit", [this](const Arguments& in) { emit(in); });
  define_output("reject", [this](const Arguments& in) {
    outlet_.reject(input_, {.row = in.position(0), .message = in.text(1)});
  });
}

void Exchange::offer(Batch batch) {
  input_ = std::move(batch);
  resolved_.assign(input_.columns().size(), std::nullopt);
}

const Exchange::Resolved& Exchange::resolved(std::size_t column) {
  std::optional<Resolved>& entry = resolved_.at(column);
  if (!entry) {
    entry.emplace();
    entry->values = input_.column(column).resolve(entry->errors);
  }
  return *entry;
}

Row Exchange::read(const Arguments& in) {
  const std::size_t index = in.position(0);
  const std::span<Kind> kinds = in.array<Kind>(1);
  const std::span<double> numbers = in.array<double>(2);
  Column column = resolved(index).values;
  if (column.type() == Type::InternetAddress) column = Formatter(input_.fields()[index], conventions_).format(column);
  Row texts{"", ""};
  std::fill_n(kinds.begin(), input_.rows(), Kind::Null);
  with_cell(column.type(), [&]<class Cell>(Cell) {
    if constexpr (std::is_same_v<Cell, Text>) {
      texts = read_texts(column, kinds, numbers);
    } else {
      read_numbers<Cell>(column, kinds, numbers);
    }
  });
  for (const RowError& error : resolved(index).errors.list()) kinds[error.row] = Kind::Bad;
  return texts;
}

std::string Exchange::exact_text(const Arguments& in) {
  const Resolved& column = resolved(in.position(0));
  if (const RowError* error = error_of(column.errors, in.position(1))) throw Error(ErrorKind::Data, error->message);
  const Value value = column.values.value(in.position(1));
  switch (value.type()) {
    case Type::BigNumber: return value.decimal().to_string();
    case Type::Timestamp: return std::to_string(value.timestamp().nanos % nanos_per_milli);
    case Type::Date: return std::to_string(value.date());
    default: return std::to_string(value.integer());
  }
}

std::string Exchange::format(const Arguments& in) {
  const ValueMeta& field = (in.flag(0) ? *output_ : *input_fields_)[in.position(1)];
  ColumnBuilder cell(field.type);
  if (in.is_text(2)) {
    append_text(cell, in.units(2), conventions_);
  } else {
    append_number(cell, in.number(2));
  }
  return formatters_.get(in.text(0) + in.text(1), [&] { return Formatter(field, conventions_); })
      .format(cell.finish().value(0));
}

void Exchange::stage(const Arguments& in) {
  const std::size_t count = in.position(0);
  const std::span<const std::uint32_t> sources = in.array<const std::uint32_t>(1);
  const std::size_t index = in.position(2);
  const std::span<const Kind> kinds = in.array<const Kind>(3);
  const std::span<const double> numbers = in.array<const double>(4);
  const std::u16string text = in.units(5);
  ColumnBuilder out((*output_)[index].type);
  std::size_t start = 0;
  for (std::size_t row = 0; row < count; ++row) {
    switch (kinds[row]) {
      case Kind::Number: append_number(out, numbers[row]); break;
      case Kind::Text: {
        const auto end = static_cast<std::size_t>(numbers[row]);
        append_text(out, std::u16string_view(text).substr(start, end - start), conventions_);
        start = end;
        break;
      }
      case Kind::Untouched: {
        const Resolved& input = resolved(index);
        if (const RowError* error = error_of(input.errors, sources[row])) throw Error(ErrorKind::Data, error->message);
        out.append_from(input.values, sources[row]);
        break;
      }
      default: out.append_null();
    }
  }
  staged_[index] = out.finish();
}

void Exchange::emit(const Arguments& in) {
  const std::span<const std::uint32_t> sources = in.array<const std::uint32_t>(1).first(in.position(0));
  const bool is_whole = sources.size() == input_.rows() &&
                        std::adjacent_find(sources.begin(), sources.end(), std::greater_equal()) == sources.end();
  std::vector<Column> columns;
  for (std::size_t index = 0; index < staged_.size(); ++index) {
    if (auto column = std::exchange(staged_[index], std::nullopt)) {
      columns.push_back(std::move(*column));
    } else {
      columns.push_back(is_whole ? input_.column(index) : gather(input_.column(index), sources));
    }
  }
  outlet_.put({output_, std::move(columns), sources.size()});
}

}
