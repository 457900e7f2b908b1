#include "connection/connection.h"
#include "connection/definition.h"
#include "samovar/sdk/database_queries.h"

namespace samovar::database {
namespace {

class Queries : public DatabaseQueries {
 public:
  Query open(Context& context, const std::string& name) override {
    auto connection = std::make_shared<Connection>(context, name);
    connection->open();
    return [connection](const std::string& sql) { return connection->query(sql); };
  }

  void check(Context& context, const std::string& name) override { find_definition(context, name); }
};

}
}

SAMOVAR_SERVICE("database queries", samovar::database::Queries);
