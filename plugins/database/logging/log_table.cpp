#include "logging/log_table.h"

#include <algorithm>

#include "connection/definition.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/strings.h"

namespace samovar::database {

std::vector<LogTable::Field> LogTable::usual_fields(Kind kind) {
  std::vector<Field> fields;
  const auto add = [&](Type type, std::initializer_list<std::string_view> ids, bool enabled = true) {
    for (const std::string_view id : ids) fields.push_back({id, type, enabled, std::string(id)});
  };
  const bool is_whole = kind == Kind::Trans || kind == Kind::Job;
  add(Type::Integer, {kind == Kind::Job ? "ID_JOB" : "ID_BATCH"});
  add(Type::String, {"CHANNEL_ID"});
  if (kind == Kind::Channel) {
    add(Type::Date, {"LOG_DATE"});
    add(Type::String, {"LOGGING_OBJECT_TYPE", "OBJECT_NAME", "OBJECT_COPY", "REPOSITORY_DIRECTORY", "FILENAME",
                       "OBJECT_ID", "OBJECT_REVISION", "PARENT_CHANNEL_ID", "ROOT_CHANNEL_ID"});
    return fields;
  }
  if (is_whole) {
    add(Type::String, {kind == Kind::Job ? "JOBNAME" : "TRANSNAME", "STATUS"});
  } else {
    add(Type::Date, {"LOG_DATE"});
    fields.push_back({kind == Kind::Step ? "TRANSNAME" : "JOBNAME", Type::String, true, "TRANSNAME"});
    fields.push_back({kind == Kind::Step ? "STEPNAME" : "JOBENTRYNAME", Type::String, true, "STEPNAME"});
  }
  if (kind == Kind::Step) add(Type::Integer, {"STEP_COPY"});
  add(Type::Integer,
      {"LINES_READ", "LINES_WRITTEN", "LINES_UPDATED", "LINES_INPUT", "LINES_OUTPUT", "LINES_REJECTED", "ERRORS"});
  if (is_whole) add(Type::Date, {"STARTDATE", "ENDDATE", "LOGDATE", "DEPDATE", "REPLAYDATE"});
  if (kind == Kind::Entry) {
    add(Type::String, {"RESULT"});
    add(Type::Integer, {"NR_RESULT_ROWS", "NR_RESULT_FILES"});
  }
  add(Type::String, {"LOG_FIELD"}, is_whole);
  if (is_whole) add(Type::String, {"EXECUTING_SERVER", "EXECUTING_USER", "CLIENT", "START_JOB_ENTRY"}, false);
  if (kind == Kind::Entry) add(Type::Integer, {"COPY_NR"}, false);
  return fields;
}

LogTable::LogTable(Kind kind, LogTablePlace place, Context& context)
    : kind_(kind), place_(std::move(place)), context_(context), fields_(usual_fields(kind)) {
  if (place_ && !is_defined(context, place_.connection)) {
    context.log().warning(fmt::format("the log table {} is not written, since its connection {} is not defined",
                                      quote(place_.table), quote(place_.connection)));
    place_ = {};
  }
  for (const XmlNode xml : place_.xml.children("field")) {
    const auto field =
        std::find_if(fields_.begin(), fields_.end(), [&](const Field& one) { return one.id == xml.text("id"); });
    if (field == fields_.end()) continue;
    field->enabled = xml.flag("enabled");
    field->column = xml.text("name");
  }
  // The form of Kettle 3 has two flags in place of the list.
  for (Field& field : fields_) {
    if (!place_.xml.child("use_batchid")) break;
    if (field.id == key_id()) field.enabled = place_.xml.flag("use_batchid");
    if (field.id == "LOG_FIELD") field.enabled = place_.xml.flag(kind == Kind::Job ? "use_logfield" : "USE_LOGFIELD");
    if (field.id == "CHANNEL_ID" || field.id == "LINES_REJECTED") field.enabled = false;
  }
  std::erase_if(fields_, [](const Field& field) { return !field.enabled; });
}

std::unique_ptr<Connection> LogTable::connect() const {
  auto connection = std::make_unique<Connection>(context_, place_.connection);
  connection->open_apart();
  return connection;
}

const LogTable::Field* LogTable::find(std::string_view id) const {
  const auto field = std::find_if(fields_.begin(), fields_.end(), [&](const Field& one) { return one.id == id; });
  return field != fields_.end() ? &*field : nullptr;
}

std::string LogTable::table(const Connection& connection) const {
  return connection.dialect().table(place_.schema, place_.table);
}

std::string LogTable::column(const Connection& connection, std::string_view id) const {
  const Field* field = find(id);
  return connection.dialect().quote(field != nullptr ? field->column : id);
}

Batch LogTable::values_of(const std::vector<Field>& fields, const std::vector<Record>& records) {
  RowMeta layout;
  for (const Field& field : fields) layout.add({.name = field.column, .type = field.type});
  BatchBuilder rows(make_layout(std::move(layout)));
  for (const Record& record : records) {
    Row row;
    for (const Field& field : fields) row.push_back(record.contains(field.id) ? record.at(field.id) : Value());
    rows.append(row);
  }
  return rows.finish();
}

std::int64_t LogTable::next_id(Connection& connection) const {
  const Dialect& dialect = connection.dialect();
  if (const std::string sequence = connection.definition().option("sequence_for_batch_id"); !sequence.empty()) {
    return connection.next_values(dialect.table(place_.schema, sequence), 1).value(0).integer();
  }
  const std::string name = table(connection);
  const std::string key = column(connection, key_id());
  connection.begin();
  switch (dialect.family) {
    case Family::MySql: connection.execute("DO GET_LOCK(MD5(" + dialect.literal(name) + "), 600)"); break;
    case Family::PostgreSql: connection.execute("LOCK TABLE " + name); break;
    case Family::Oracle:
    case Family::Db2: connection.execute("LOCK TABLE " + name + " IN EXCLUSIVE MODE"); break;
    case Family::SqlServer: connection.execute("SELECT TOP 1 1 FROM " + name + " WITH (TABLOCKX, HOLDLOCK)"); break;
    default: connection.execute("DELETE FROM " + name + " WHERE 1=0");
  }
  const Batch most = connection.query(fmt::format("SELECT MAX({}) FROM {}", key, name));
  const Value last = most.column(0).value(0);
  return last.is_null()
             ? 0
             : Converter(most.fields()[0], Type::Integer, context_.conventions()).convert(last).integer() + 1;
}

Row LogTable::last_success(Connection& connection, const std::string& flow,
                           const std::vector<std::string_view>& ids) const {
  const auto named = [&](std::string_view id) { return column(connection, id); };
  Row values(ids.size());
  if (!has("ERRORS") || !has("STATUS") || !has(name_id()) || !has("ENDDATE")) return values;
  std::vector<std::string> columns;
  for (const std::string_view id : ids) columns.push_back(named(has(id) ? id : "ENDDATE"));
  const std::string sql =
      fmt::format("SELECT {} FROM {} WHERE {} = 0 AND {} = 'end' AND {} = ? ORDER BY {} DESC, {} DESC",
                  join(columns, ", "), table(connection), named("ERRORS"), named("STATUS"), named(name_id()),
                  named(has("LOGDATE") ? "LOGDATE" : "ERRORS"), named("ENDDATE"));
  const Batch last = connection.query(sql, values_of({*find(name_id())}, {{{name_id(), flow}}}), 1);
  for (std::size_t index = 0; index < ids.size() && !last.empty(); ++index) {
    if (!has(ids[index])) continue;
    values[index] =
        Converter(last.fields()[index], Type::Date, context_.conventions()).convert(last.column(index).value(0));
  }
  return values;
}

void LogTable::insert(Connection& connection, const std::vector<Record>& records) const {
  std::vector<std::string> columns;
  for (const Field& field : fields_) columns.push_back(field.column);
  const Batch values = values_of(fields_, records);
  connection.inserter(table(connection), columns, values.fields())
      ->insert_each(values, OnRefusal::Continue)
      .throw_first();
}

void LogTable::update(Connection& connection, const Record& record) const {
  if (!has(key_id())) return insert(connection, {record});
  std::vector<Field> fields = fields_;
  std::rotate(fields.begin(), fields.begin() + 1, fields.end());
  std::vector<std::string> assignments;
  for (const Field& field : fields) assignments.push_back(column(connection, field.id) + " = ?");
  const std::string condition = assignments.back();
  assignments.pop_back();
  const Batch values = values_of(fields, {record});
  const std::string sql =
      fmt::format("UPDATE {} SET {} WHERE {}", table(connection), join(assignments, ", "), condition);
  connection.prepare(sql, values.fields())->run(values);
}

void LogTable::expire(Connection& connection, const std::string& flow) const {
  const double days = parse_double(strip(context_.variables().expand(place_.xml.text("timeout_days")))).value_or(0);
  const Field* date = find(kind_ == Kind::Trans || kind_ == Kind::Job ? "LOGDATE" : "LOG_DATE");
  if (days < 1e-6 || days > 1e6 || date == nullptr) return;
  std::vector<Field> fields{*date};
  std::string sql = fmt::format("DELETE FROM {} WHERE {} < ?", table(connection), column(connection, date->id));
  if (const Field* name = find(name_id())) {
    fields.push_back(*name);
    sql += fmt::format(" AND {} = ?", column(connection, name_id()));
  }
  const Value limit = Value::of_date(current_millis() - static_cast<std::int64_t>(days * millis_per_day));
  const Batch values = values_of(fields, {{{date->id, limit}, {name_id(), flow}}});
  connection.prepare(sql, values.fields())->run(values);
}

}
