#include <cmath>

#include "drivers/mysql/session.h"
#include "samovar/sdk/number_text.h"

namespace samovar::database::mysql {
namespace {

using Kind = ResultColumn::Kind;

constexpr unsigned binary_charset = 63;

ResultColumn text_column(const MYSQL_FIELD& field) {
  if (field.charsetnr == binary_charset && field.type != MYSQL_TYPE_JSON) return {.kind = Kind::Binary};
  const bool is_tiny_text = field.length / 4 == 255;
  const bool sized = field.type == MYSQL_TYPE_STRING || field.type == MYSQL_TYPE_VAR_STRING || is_tiny_text;
  return {.kind = Kind::Text, .precision = sized ? static_cast<int>(field.length / 4) : -1};
}

ResultColumn column_for(const MYSQL_FIELD& field, const Definition& definition) {
  const bool is_unsigned = (field.flags & UNSIGNED_FLAG) != 0;
  const auto length = static_cast<int>(field.length);
  const auto scale = static_cast<int>(field.decimals);
  switch (field.type) {
    case MYSQL_TYPE_TINY:
      return {.kind = length == 1 && !definition.option_is("tinyint1isbit", "false") ? Kind::Boolean : Kind::TinyInt};
    case MYSQL_TYPE_SHORT: return {.kind = Kind::SmallInt};
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG: return {.kind = Kind::Int};
    case MYSQL_TYPE_LONGLONG: return {.kind = is_unsigned ? Kind::UnsignedBigInt : Kind::BigInt};
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL:
      return {.kind = Kind::Decimal, .precision = length - (scale > 0 ? 1 : 0) - (is_unsigned ? 0 : 1), .scale = scale};
    case MYSQL_TYPE_FLOAT:
    case MYSQL_TYPE_DOUBLE:
      return {.kind = Kind::Float, .precision = length, .scale = scale < length && scale < 31 ? scale : 0};
    case MYSQL_TYPE_BIT: return {.kind = length == 1 ? Kind::Boolean : Kind::Binary};
    case MYSQL_TYPE_YEAR:
      return {.kind = definition.option_is("yearisdatetype", "false") ? Kind::SmallInt : Kind::Date};
    case MYSQL_TYPE_DATE:
    case MYSQL_TYPE_TIME: return {.kind = Kind::Date};
    case MYSQL_TYPE_DATETIME:
    case MYSQL_TYPE_TIMESTAMP: return {.kind = Kind::Timestamp, .scale = std::min(scale, 6)};
    case MYSQL_TYPE_NULL: return {};
    default: return text_column(field);
  }
}

}

void MysqlSession::append_literal(std::string& sql, ParameterColumn& column, std::size_t row) {
  if (column.is_null(row)) {
    sql += "NULL";
  } else if (column.type() == Type::Number && std::isfinite(column.cell<double>(row))) {
    // Java's form decides whether the server reads a decimal or a double.
    sql += java_double_text(column.cell<double>(row));
  } else if (column.type() == Type::Number) {
    sql += "`NaN and Infinity cannot be stored`";
  } else if (is_numeric(column.type()) || column.type() == Type::Boolean) {
    column.append_text(sql, row);
  } else if (column.type() == Type::String) {
    const Text& text = column.cell<Text>(row);
    const std::size_t start = sql.size() + 1;
    sql.append(text.size() * 2 + 2, '\'');
    sql.resize(start + mysql_real_escape_string(handle_, &sql[start], text.data(), text.size()));
    sql += '\'';
  } else {
    sql += column.type() == Type::Binary ? "x'" : "'";
    column.append_text(sql, row);
    sql += '\'';
  }
}

void MysqlSession::append_statement(std::string& sql, const std::vector<std::string>& pieces,
                                    std::vector<ParameterColumn>& values, std::size_t row) {
  sql += pieces[0];
  for (std::size_t index = 0; index < values.size(); ++index) {
    sql += ' ';
    append_literal(sql, values[index], row);
    sql += pieces[index + 1];
  }
}

std::vector<ResultColumn> MysqlSession::result_columns(MYSQL_RES* result) const {
  std::vector<ResultColumn> columns;
  for (unsigned index = 0; result != nullptr && index < mysql_num_fields(result); ++index) {
    const MYSQL_FIELD& field = *mysql_fetch_field_direct(result, index);
    columns.push_back(column_for(field, definition()));
    columns.back().name = field.name;
  }
  return columns;
}

bool MysqlSession::fetch(MYSQL_RES* result, ResultBuilder& rows) const {
  MYSQL_ROW row = mysql_fetch_row(result);
  if (row == nullptr) {
    check();
    return false;
  }
  const unsigned long* lengths = mysql_fetch_lengths(result);
  const MYSQL_FIELD* fields = mysql_fetch_fields(result);
  for (std::size_t column = 0; column < rows.columns(); ++column) {
    const std::string_view text(row[column], lengths[column]);
    const bool temporal = is_temporal(rows.type(column));
    if (row[column] == nullptr || (temporal && zero_dates_are_null_ && text.starts_with("0000-00-00"))) {
      rows.add_null(column);
    } else if (fields[column].type == MYSQL_TYPE_BIT && rows.type(column) == Type::Boolean) {
      rows.add(column, text == "\1" || text == "1");
    } else if (fields[column].type == MYSQL_TYPE_YEAR && temporal) {
      rows.add_text(column, std::string(text) + "-01-01");
    } else {
      rows.add_text(column, text);
    }
  }
  return true;
}

}
