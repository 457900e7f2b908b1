#include "reader/header.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::text {
namespace {

/// Spoon makes "Order_ID" of "Order ID", and users change case.
Names loosely(const Names& names) {
  Names loose;
  for (const std::string& name : names) {
    loose.push_back(lower_ascii(name));
    std::erase_if(loose.back(), [](char byte) { return byte == ' ' || byte == '_' || byte == '-' || byte == '.'; });
  }
  return loose;
}

Names values_of(const Dialect& dialect, const Records& records, const Record& record) {
  Names values;
  std::string scratch;
  for (std::size_t field = 0; field < record.fields; ++field) {
    values.emplace_back(strip(field_value(dialect, strip(records.raw_field(record, field)), scratch)));
  }
  return values;
}

/// How many of `wanted` are among `present`.
std::size_t count_found(const Names& wanted, const Names& present) {
  const Names loose_present = loosely(present);
  const std::unordered_set<std::string_view> known(loose_present.begin(), loose_present.end());
  const Names loose = loosely(wanted);
  return std::count_if(loose.begin(), loose.end(),
                       [&](const auto& name) { return !name.empty() && known.contains(name); });
}

Names split_at(const std::string& separator, Dialect dialect, std::string_view line) {
  dialect.separator = separator;
  const Records records = tokenize(dialect, Block::copy_of(line, 0, true));
  return records.list.empty() ? Names() : values_of(dialect, records, records.list.front());
}

/// A step with one field may name a separator that never occurs, to read whole lines.
void check_separator(const Opening& opening, const Dialect& dialect, const Names& fields) {
  if (fields.size() < 2) return;
  const Records& records = opening.header.list.empty() ? opening.rows : opening.header;
  if (records.list.empty()) return;
  const Record& record = opening.header.list.empty() ? records.list.front() : records.list.back();
  const Names columns = values_of(dialect, records, record);
  const auto fits = [&](const Record& one) { return one.fields >= fields.size(); };
  const bool rows_fit = std::any_of(opening.rows.list.begin(), opening.rows.list.end(), fits);
  if (fits(record) || rows_fit) return;

  for (const std::string other : {",", ";", "\t", "|"}) {
    if (columns.size() > 1 && dialect.separator.find(other) != std::string::npos) continue;
    const Names parts = split_at(other, dialect, records.text(record));
    const bool fills_fields =
        parts.size() >= fields.size() || (columns.size() == 1 && !opening.header.list.empty() && parts.size() > 1);
    if (!fills_fields && count_found(fields, parts) <= count_found(fields, columns)) continue;
    fail(ErrorKind::Data, "{}: the file is separated by {}, but the step's separator is {}; it starts with {}",
         opening.path, quote(other), quote(dialect.separator), quote(records.text(record)));
  }
}

void check_title(const Opening& opening, const Dialect& dialect, const Names& fields, std::size_t found_in_header) {
  for (const Record& record : opening.rows.list) {
    const std::size_t found = count_found(fields, values_of(dialect, opening.rows, record));
    if (found <= found_in_header || 2 * found <= fields.size()) continue;
    fail(ErrorKind::Data,
         "{}: the column names are on line {}, below the line {} that the step takes as its header; remove the title "
         "above them, or count it among the header lines of a Text file input",
         opening.path, opening.rows_line + record.line, quote(opening.header.text(opening.header.list.back())));
  }
}

/// Each name takes the first free column that has it.
std::vector<std::size_t> find_columns(const Names& columns, const Names& fields) {
  std::unordered_map<std::string_view, std::vector<std::size_t>> free;
  for (std::size_t column = columns.size(); column-- > 0;) free[columns[column]].push_back(column);
  std::vector<std::size_t> found;
  for (const std::string& field : fields) {
    std::vector<std::size_t>& places = free[field];
    found.push_back(places.empty() ? no_column : places.back());
    if (!places.empty()) places.pop_back();
  }
  return found;
}

}

Names check_opening(const Opening& opening, const Dialect& dialect, const Names& fields) {
  const std::string_view start = (opening.header.list.empty() ? opening.rows : opening.header).block.text.substr(0, 4);
  if (std::count(start.begin(), start.end(), '\0') >= 2) {
    fail(ErrorKind::Data,
         "{}: the text starts with zero bytes, as UTF-16 does; set the step's encoding to that of the file",
         opening.path);
  }
  Names best;
  std::size_t most_found = 0;
  for (const Record& record : opening.header.list) {
    Names columns = values_of(dialect, opening.header, record);
    const std::size_t found = count_found(fields, columns);
    if (found < most_found) continue;
    most_found = found;
    best = std::move(columns);
  }
  if (!best.empty() && most_found < fields.size()) check_title(opening, dialect, fields, most_found);
  check_separator(opening, dialect, fields);
  return best;
}

std::vector<std::size_t> match_by_position(std::size_t fields) {
  std::vector<std::size_t> columns(fields);
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

std::vector<std::size_t> match_by_name(const Names& columns, const Names& fields) {
  const auto is_complete = [](const auto& found) {
    return std::find(found.begin(), found.end(), no_column) == found.end();
  };
  std::vector<std::size_t> found = find_columns(columns, fields);
  if (is_complete(found)) return found;
  if (auto loose = find_columns(loosely(columns), loosely(fields)); is_complete(loose)) return loose;

  const std::unordered_set<std::size_t> taken(found.begin(), found.end());
  std::size_t next = 0;
  for (std::size_t& column : found) {
    while (taken.contains(next)) ++next;
    if (column == no_column && next < columns.size()) column = next++;
  }
  return found;
}

void check_order(const std::string& path, const Names& columns, const Names& fields) {
  // Where names differ on both sides, the fields were renamed on purpose.
  if (fields.size() < 2) return;
  if (count_found(fields, columns) < fields.size() && count_found(columns, fields) < columns.size()) return;
  const Names loose_columns = loosely(columns);
  const Names loose_fields = loosely(fields);
  for (std::size_t at = 0; at < std::min(fields.size(), columns.size()); ++at) {
    if (loose_fields[at] == loose_columns[at]) continue;
    fail(ErrorKind::Data,
         "{}: columns are missing or in another order than the step's fields: column {} is {}, but the step reads it "
         "as {}",
         path, at + 1, quote(columns[at]), quote(fields[at]));
  }
}

}
