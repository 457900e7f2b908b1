#include "drivers/odbc/connect_string.h"

#include "samovar/error.h"

namespace samovar::database::odbc {
namespace {

class Attributes {
 public:
  explicit Attributes(std::string text = {}) : text_(std::move(text)) {}

  void add(std::string_view key, std::string_view value) {
    if (value.empty()) return;
    const bool braced =
        value.find_first_of(";{}=") != std::string_view::npos || value.front() == ' ' || value.back() == ' ';
    text_ += fmt::format("{}{}={}", text_.empty() || text_.ends_with(';') ? "" : ";", key, braced ? "{" : "");
    for (const char letter : value) text_.append(letter == '}' ? 2 : 1, letter);
    text_ += braced ? "}" : "";
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

std::string first_of(const std::string& one, const std::string& other) { return one.empty() ? other : one; }

void add_sql_server(Attributes& attributes, const Definition& definition) {
  const std::string instance = first_of(definition.option("instance"), definition.option("instancename"));
  attributes.add("Driver", first_of(definition.odbc_driver, "ODBC Driver 18 for SQL Server"));
  attributes.add("Server", definition.host + (instance.empty() ? "" : "\\" + instance) +
                               (definition.port.empty() ? "" : "," + definition.port));
  attributes.add("Database", first_of(definition.database, definition.option("databasename")));
  const bool encrypts = definition.option_is("encrypt", "true") || definition.option_is("encrypt", "strict") ||
                        definition.option_is("ssl", "require") || definition.option_is("ssl", "authenticate");
  attributes.add("Encrypt", encrypts ? "yes" : "no");
  if (definition.option_is("trustservercertificate", "true")) attributes.add("TrustServerCertificate", "yes");
  if (definition.option_is("integratedsecurity", "true")) attributes.add("Trusted_Connection", "yes");
}

/// In Kettle a name is a SID unless it starts with a slash, and without a host it is a whole address.
std::string oracle_address(const Definition& definition) {
  const std::string& name = definition.database;
  if (definition.host.empty()) return name;
  return fmt::format("(DESCRIPTION=(ADDRESS=(PROTOCOL=TCP)(HOST={})(PORT={}))(CONNECT_DATA=({}={})))", definition.host,
                     first_of(definition.port, "1521"), name.starts_with('/') ? "SERVICE_NAME" : "SID",
                     name.substr(name.starts_with('/') || name.starts_with(':') ? 1 : 0));
}

Attributes server_attributes(const Definition& definition) {
  const std::string& name = definition.database;
  if (definition.is_data_source) return Attributes(name.find('=') != std::string::npos ? name : "DSN=" + name);
  Attributes attributes;
  if (definition.dialect.family == Family::SqlServer) {
    add_sql_server(attributes, definition);
  } else if (definition.dialect.family == Family::Oracle) {
    attributes = Attributes("DBQ=" + oracle_address(definition));
    attributes.add("Driver", first_of(definition.odbc_driver, "Oracle"));
  } else if (definition.dialect.family == Family::Db2) {
    attributes.add("Driver", first_of(definition.odbc_driver, "IBM DB2 ODBC DRIVER"));
    attributes.add("Hostname", definition.host);
    attributes.add("Port", definition.port);
    attributes.add("Protocol", "TCPIP");
    attributes.add("Database", name);
    if (definition.option_is("sslconnection", "true")) attributes.add("Security", "SSL");
  } else {
    attributes.add("Driver", first_of(definition.odbc_driver, "Teradata"));
    attributes.add("DBCName", definition.host);
    attributes.add("Database", first_of(name, definition.option("database")));
    attributes.add("CharacterSet", "UTF8");
    attributes.add("SSLMode", definition.option("sslmode"));
    if (definition.option_is("encryptdata", "on")) attributes.add("UseDataEncryption", "yes");
  }
  return attributes;
}

}

std::string connect_string(const Definition& definition) {
  Attributes attributes = server_attributes(definition);
  // Left to itself, this driver answers a refusal early in a transaction by rolling back past our savepoint.
  if (definition.dialect.family == Family::PostgreSql) attributes.add("Protocol", "7.4-0");
  attributes.add("UID", definition.user);
  attributes.add("PWD", definition.password);
  return attributes.text();
}

}
