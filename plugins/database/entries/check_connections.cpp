#include <algorithm>

#include "connection/connection.h"
#include "samovar/sdk/entry.h"

namespace samovar::database {
namespace {

struct CheckedConnection {
  std::string name;
  VarText wait;
  int unit_millis = 1;

  void declare(Options& options) {
    options.add("name", name, "The connection.");
    options.add("waitfor", wait, "How long to keep it open.");
    options.choice("waittime", unit_millis,
                   {{"millisecond", 1}, {"second", 1000}, {"minute", 60'000}, {"hour", 3'600'000}},
                   "The unit of that time.");
  }
};

struct CheckConnectionsSettings {
  std::vector<CheckedConnection> connections;

  void declare(Options& options) { options.list("connections/connection", connections, "The connections to open."); }
};

class CheckConnections : public JobEntry<CheckConnectionsSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Check DB connections",
                                      .summary = "True if every listed connection opens."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    result.counters.errors = 0;
    for (const CheckedConnection& checked : settings().connections) {
      try {
        Connection connection(context(), checked.name);
        connection.open();
        const auto units =
            std::clamp<std::int64_t>(context().expand_integer(checked.wait, "the wait", 0), 0, 1'000'000);
        context().sleep(std::chrono::milliseconds(units * checked.unit_millis));
      } catch (const Error& error) {
        context().log().write(LogLevel::Error, error.what());
        ++result.counters.errors;
      }
    }
    result.success = result.counters.errors == 0;
  }
};

}
}

SAMOVAR_ENTRY("CHECK_DB_CONNECTIONS", samovar::database::CheckConnections);
