#include "natives.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/database_queries.h"

namespace samovar::script {

Value portable(const Value& value) {
  switch (value.type()) {
    case Type::Date: return value.date();
    case Type::Timestamp: return millis_of(value.timestamp());
    case Type::BigNumber: return value.decimal().to_string();
    case Type::Integer: return std::to_string(value.integer());
    default: return value;
  }
}

void define_query_native(Realm& realm, Context& context) {
  realm.define("query", [&context, queries = std::make_shared<Cache<DatabaseQueries::Query>>()](const Arguments& in) {
    const auto open = [&] { return context.conventions().services->get<DatabaseQueries>().open(context, in.text(0)); };
    const Batch rows = queries->get(in.text(0), open)(in.text(1));
    Row flat{static_cast<int>(rows.fields().size())};
    std::vector<Column> columns = rows.columns();
    for (std::size_t index = 0; index < columns.size(); ++index) {
      if (columns[index].type() == Type::InternetAddress) {
        columns[index] = Formatter(rows.fields()[index], context.conventions()).format(columns[index]);
      }
      flat.emplace_back(static_cast<int>(columns[index].type()));
    }
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      for (const Column& column : columns) flat.push_back(portable(column.value(row)));
    }
    return flat;
  });
}

}
