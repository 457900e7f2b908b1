#include "connection/script.h"
#include "samovar/sdk/entry.h"

namespace samovar::database {
namespace {

struct SqlSettings {
  std::string connection;
  std::string sql;
  VarText file;
  bool variables = false, from_file = false, in_one_piece = false;

  void declare(Options& options) {
    const auto flag = [&](std::string_view path, bool& member, Options::Doc doc) {
      options.choice(path, member, {{"T", true}, {"F", false}, {"Y", false}, {"N", false}}, doc);
    };
    declare_connection(options, connection, {});
    options.add("sql", sql, "The script.");
    flag("useVariableSubstitution", variables, "T replaces variables in the script.");
    flag("sqlfromfile", from_file, "T reads the script from a file.");
    options.add("sqlfilename", file, "That file.");
    flag("sendOneStatement", in_one_piece, "T sends the script in one piece.");
  }
};

class Sql : public JobEntry<SqlSettings> {
 public:
  static constexpr EntryTraits traits{.title = "SQL", .summary = "Runs a script, committing each statement."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    Connection connection(context(), settings().connection);
    const std::string script =
        settings().from_file ? read_script(context(), context().expand(settings().file)) : settings().sql;
    if (script.empty()) return;
    connection.open();
    run_script(connection, settings().variables ? context().expand({script}) : script, settings().in_one_piece);
    result.success = result.counters.errors == 0;
  }
};

}
}

SAMOVAR_ENTRY("SQL", samovar::database::Sql);
