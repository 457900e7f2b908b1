#include "connection/connection.h"
#include "samovar/sdk/database_sequences.h"

namespace samovar::database {
namespace {

class Sequences : public DatabaseSequences {
 public:
  Source open(Context& context, const std::string& name, const std::string& schema,
              const std::string& sequence) override {
    auto connection = std::make_shared<Connection>(context, name);
    const std::string quoted = connection->dialect().table(schema, sequence);
    connection->dialect().next_value_sql(quoted);  // refuses a type without sequences
    connection->open();
    return [connection, quoted](std::size_t count) { return connection->next_values(quoted, count); };
  }
};

}
}

SAMOVAR_SERVICE("database sequences", samovar::database::Sequences);
