#include "drivers/postgresql/values.h"
#include "samovar/error.h"

namespace samovar::database::postgresql {
namespace {

struct TypePair {
  Oid value;
  Oid array;
};

TypePair types_for(Type type) {
  switch (type) {
    case Type::Integer: return {oid::int8, 1016};
    case Type::Number: return {oid::float8, 1022};
    case Type::BigNumber: return {oid::numeric, 1231};
    case Type::String: return {oid::varchar, 1015};
    case Type::Boolean: return {oid::boolean, 1000};
    case Type::Binary: return {oid::bytea, 1001};
    case Type::InternetAddress: return {oid::unspecified, 1041};
    default: return {oid::unspecified, oid::unspecified};
  }
}

void append_time(std::string& out, ParameterColumn& column, std::size_t row) {
  const std::int64_t instant = millis_of(column.instant(row));
  if (instant == infinite_future || instant == infinite_past) {
    out += instant < 0 ? "-infinity" : "infinity";
    return;
  }
  column.append_text(out, row);
  const WallTime wall = column.wall(row);
  const int seconds = std::abs(wall.offset) / 1000;
  out += column.is_day_only() ? " " : "";
  if (seconds == 0) {
    out += "+00";
  } else {
    out += fmt::format("{}{:02}:{:02}:{:02}", wall.offset < 0 ? '-' : '+', seconds / 3600, seconds / 60 % 60,
                       seconds % 60);
  }
  if (wall.day < first_gregorian_day && civil_date(wall.day).year <= 0) out += " BC";
}

void append_value(std::string& out, ParameterColumn& column, std::size_t row) {
  if (is_temporal(column.type())) return append_time(out, column, row);
  column.append_text(out, row);
}

void append_element(std::string& out, ParameterColumn& column, std::size_t row) {
  if (is_numeric(column.type())) return column.append_text(out, row);
  out += column.type() == Type::Binary ? R"("\\x)" : "\"";
  if (column.type() == Type::String) {
    for (const char letter : column.cell<Text>(row).view()) {
      if (letter == '"' || letter == '\\') out += '\\';
      out += letter;
    }
  } else {
    append_value(out, column, row);
  }
  out += '"';
}

}

std::vector<Oid> parameter_types(const RowMeta& fields, const Definition& definition, bool arrays) {
  const bool loose_strings = definition.option_is("stringtype", "unspecified");
  std::vector<Oid> types;
  for (const ValueMeta& field : fields) {
    const TypePair pair = types_for(field.type);
    const bool loose = loose_strings && field.type == Type::String;
    types.push_back(arrays ? pair.array : pair.value);
    if (loose && !arrays) types.back() = oid::unspecified;
  }
  return types;
}

Parameters::Parameters(const Batch& values, const TimeZone& zone)
    : columns_(ParameterColumn::all(values, zone)),
      texts_(columns_.size()),
      pointers_(columns_.size()),
      lengths_(columns_.size()),
      formats_(columns_.size()) {}

void Parameters::point_at(std::size_t index) {
  std::string& text = texts_[index];
  // libpq would end the text at a zero byte. The server refuses 0xFF as it does that, and with the row at hand.
  if (formats_[index] == 0) std::replace(text.begin(), text.end(), '\0', '\xFF');
  pointers_[index] = text.c_str();
  lengths_[index] = static_cast<int>(text.size());
}

void Parameters::set_row(std::size_t row) {
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    ParameterColumn& column = columns_[index];
    pointers_[index] = nullptr;
    if (column.is_null(row)) continue;
    formats_[index] = column.type() == Type::Binary ? 1 : 0;
    texts_[index].clear();
    if (column.type() == Type::Binary) {
      texts_[index] = column.cell<Text>(row).view();
    } else {
      append_value(texts_[index], column, row);
    }
    point_at(index);
  }
}

void Parameters::set_arrays(std::size_t rows) {
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    std::string& text = texts_[index] = "{";
    for (std::size_t row = 0; row < rows; ++row) {
      if (row > 0) text += ',';
      if (columns_[index].is_null(row)) {
        text += "NULL";
      } else {
        append_element(text, columns_[index], row);
      }
    }
    text += '}';
    point_at(index);
  }
}

}
