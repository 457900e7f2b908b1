#include "connection/connection.h"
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
};

}
}

SAMOVAR_SERVICE("database queries", samovar::database::Queries);
