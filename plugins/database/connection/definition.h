#pragma once

#include <map>
#include <string>

#include "connection/dialect.h"
#include "samovar/sdk/context.h"

namespace samovar::database {

/// All that is needed to connect, with variables expanded and the password revealed.
struct Definition {
  std::string name;
  Dialect dialect;
  std::string host;
  std::string port;
  std::string database;  ///< For SQLite a resolved path; with `is_data_source`, a DSN or a connection string.
  bool is_data_source = false;
  std::string user;
  std::string password;
  std::map<std::string, std::string> options;  ///< The JDBC driver's, under names in lower case.
  std::string connect_sql;
  std::string odbc_driver;
  std::string zone;
  std::map<Type, std::string> number_masks;
  bool replace_bad_characters = false;
  std::int64_t connect_seconds = 0;
  std::int64_t statement_seconds = 0;  ///< 0 is no limit.

  /// The option's value, or the empty text.
  std::string option(const std::string& key) const;
  bool option_is(const std::string& key, std::string_view value) const;
  /// Whether Kettle would use MariaDB's JDBC driver, whose defaults differ from MySQL's.
  bool is_mariadb() const { return dialect.type == "MARIADB" || option("jdbc") == "jdbc:mariadb:"; }
  /// Equal for two definitions whose sessions can stand in for each other. It holds the password.
  std::string identity() const;
};

/// Seeks the name, ignoring case, in shared.xml, the flow's file repository and the flow, in that order.
Definition find_definition(Context& context, const std::string& name);
bool is_defined(Context& context, const std::string& name);

/// Takes server, database and options from a JDBC address, and for a GENERIC connection the family too.
void apply_jdbc_address(Definition& definition, std::string_view address);
/// Kettle pastes the database's name into an address, so users write options after it: "sales?useSSL=true".
void split_database_options(Definition& definition);

}
