#include "connection/definition.h"

#include <algorithm>
#include <array>

#include "samovar/execution.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/properties.h"
#include "samovar/sdk/secrets.h"
#include "samovar/sdk/strings.h"
#include "samovar/site.h"

namespace samovar::database {
namespace {

constexpr std::int64_t usual_connect_seconds = 20;

struct KnownType {
  std::string_view id;
  Family family;
  Driver driver;
};

constexpr std::array known_types{KnownType{"POSTGRESQL", Family::PostgreSql, Driver::PostgreSql},
                                 KnownType{"REDSHIFT", Family::PostgreSql, Driver::PostgreSql},
                                 KnownType{"GREENPLUM", Family::PostgreSql, Driver::PostgreSql},
                                 KnownType{"MYSQL", Family::MySql, Driver::MySql},
                                 KnownType{"MARIADB", Family::MySql, Driver::MySql},
                                 KnownType{"SQLITE", Family::Sqlite, Driver::Sqlite},
                                 KnownType{"MSSQL", Family::SqlServer, Driver::Odbc},
                                 KnownType{"MSSQLNATIVE", Family::SqlServer, Driver::Odbc},
                                 KnownType{"ORACLE", Family::Oracle, Driver::Odbc},
                                 KnownType{"DB2", Family::Db2, Driver::Odbc},
                                 KnownType{"TERADATA", Family::Teradata, Driver::Odbc},
                                 KnownType{"GENERIC", Family::Generic, Driver::Odbc}};

/// A <connection> element, with the document that keeps it alive.
struct Found {
  XmlDocument document;
  XmlNode xml;
};

Found find_in(const XmlDocument& document, std::string_view name) {
  const XmlNode root = document.root();
  for (const XmlNode xml : root.name() == "connection" ? std::vector{root} : root.children("connection")) {
    if (equals_ignoring_case(xml.text("name"), name)) return {document, xml};
  }
  return {};
}

Found find_in_file(const std::string& path, std::string_view name) {
  const auto file = read_configuration(path);
  return file ? find_in(XmlDocument::parse(file->bytes, path), name) : Found{};
}

Found find_xml(Context& context, std::string_view name) {
  const FlowMeta& flow = context.execution().flow();
  const Variables& variables = context.variables();
  std::string shared =
      variables.expand(flow.document.root().text(flow.is_job ? "shared_objects_file" : "info/shared_objects_file"));
  if (shared.empty()) shared = variables.get("KETTLE_SHARED_OBJECTS");
  shared = shared.empty() ? child_path(kettle_directory(variables), "shared.xml") : context.files().resolve(shared);
  if (Found found = find_in_file(shared, name); found.xml) return found;
  if (!flow.source.repository_root.empty()) {
    for (const FileInfo& file : context.files().list(flow.source.repository_root, false)) {
      if (!file.path.ends_with(".kdb")) continue;
      if (Found found = find_in_file(file.path, name); found.xml) return found;
    }
  }
  return find_in(flow.document, name);
}

void read_type(Definition& definition, std::string_view type, bool through_odbc) {
  const auto* known = std::find_if(known_types.begin(), known_types.end(),
                                   [&](const KnownType& one) { return equals_ignoring_case(one.id, type); });
  if (known == known_types.end() && !through_odbc) {
    fail(ErrorKind::Unsupported, "the connection {} has the type {}, which is supported only with the access ODBC",
         quote(definition.name), quote(type));
  }
  const KnownType& chosen = known != known_types.end() ? *known : known_types.back();
  definition.dialect = {
      .type = std::string(chosen.id), .family = chosen.family, .driver = through_odbc ? Driver::Odbc : chosen.driver};
  definition.is_data_source = through_odbc;
}

/// Returns the address of a GENERIC connection.
std::string read_attributes(Definition& definition, XmlNode xml, const Variables& variables) {
  Dialect& dialect = definition.dialect;
  const std::map<std::string_view, bool*> flags{{"SUPPORTS_BOOLEAN_DATA_TYPE", &dialect.supports_boolean},
                                                {"SUPPORTS_TIMESTAMP_DATA_TYPE", &dialect.supports_timestamp},
                                                {"QUOTE_ALL_FIELDS", &dialect.quote_all},
                                                {"FORCE_IDENTIFIERS_TO_LOWERCASE", &dialect.force_lower},
                                                {"FORCE_IDENTIFIERS_TO_UPPERCASE", &dialect.force_upper},
                                                {"PRESERVE_RESERVED_WORD_CASE", &dialect.preserve_reserved_case},
                                                {"MSSQL_DOUBLE_DECIMAL_SEPARATOR", &dialect.double_dot},
                                                {"STRICT_NUMBER_38_INTERPRETATION", &dialect.strict_big_numbers}};
  const std::string option_prefix = "EXTRA_OPTION_" + dialect.type + ".";
  std::string address;
  for (const XmlNode attribute : xml.children("attributes/attribute")) {
    const std::string_view code = attribute.text("code");
    const std::string value = variables.expand(attribute.text("attribute"));
    if (const auto flag = flags.find(code); flag != flags.end()) *flag->second = is_yes(value);
    if (code == "PREFERRED_SCHEMA_NAME") dialect.preferred_schema = value;
    if (code == "SQL_CONNECT") definition.connect_sql = value;
    if (code == "CUSTOM_URL") address = value;
    if (code == "PORT_NUMBER" && definition.port.empty()) definition.port = value;
    if (code == "MSSQLUseIntegratedSecurity") definition.options["integratedsecurity"] = value;
    if (code.starts_with(option_prefix) && !value.empty() && value != "><EMPTY><") {
      definition.options[lower_ascii(code.substr(option_prefix.size()))] = value;
    }
    if (code == "IS_CLUSTERED" && is_yes(value)) {
      fail(ErrorKind::Unsupported, "the connection {} is clustered, which is not supported", quote(definition.name));
    }
  }
  dialect.double_dot = dialect.double_dot && dialect.family == Family::SqlServer;
  return address;
}

/// Returns the source's address.
std::string read_jndi(Definition& definition, Context& context) {
  const Variables& variables = context.variables();
  const std::string root = variables.get("KETTLE_JNDI_ROOT", variables.get("org.osjava.sj.root"));
  const std::string path = child_path(context.files().resolve(root.empty() ? "simple-jndi" : root), "jdbc.properties");
  const auto file = read_configuration(path);
  std::string address;
  for (const Property& property : parse_latin1_properties(file ? file->bytes : "", path)) {
    if (property.key == definition.database + "/url") address = strip(property.value);
    if (property.key == definition.database + "/user") definition.user = strip(property.value);
    if (property.key == definition.database + "/password") definition.password = reveal_password(property.value);
  }
  if (address.empty()) {
    fail(ErrorKind::Invalid, "the connection {} uses the JNDI name {}, which {} does not define",
         quote(definition.name), quote(definition.database), path);
  }
  definition.options.clear();
  return address;
}

void read_time_limits(Definition& definition, const Context& context) {
  const auto seconds = [&](const std::string& option, const std::string& variable, std::int64_t usual) {
    const std::int64_t given = parse_integer(definition.option(option)).value_or(0);
    if (given > 0) return definition.dialect.family == Family::MySql ? (given + 999) / 1000 : given;
    return context.expand_integer({context.variables().get(variable)}, variable, usual);
  };
  const bool login = !definition.option("logintimeout").empty();
  definition.connect_seconds = std::max<std::int64_t>(
      1, seconds(login ? "logintimeout" : "connecttimeout", "SAMOVAR_DB_CONNECT_TIMEOUT", usual_connect_seconds));
  definition.statement_seconds = seconds("sockettimeout", "SAMOVAR_DB_STATEMENT_TIMEOUT", 0);
}

void take_option(Definition& definition, const std::string& key, std::string& member) {
  if (!definition.option(key).empty()) member = reveal_password(definition.option(key));
}

}

std::string Definition::option(const std::string& key) const {
  const auto found = options.find(key);
  return found == options.end() ? std::string() : found->second;
}

bool Definition::option_is(const std::string& key, std::string_view value) const {
  return equals_ignoring_case(option(key), value);
}

std::string Definition::identity() const {
  std::vector<std::string> parts{name, host, port, database, user, password, connect_sql, zone, dialect.type};
  parts.push_back(fmt::format("{} {} {} {} {}", static_cast<int>(dialect.driver), dialect.supports_timestamp,
                              dialect.strict_big_numbers, replace_bad_characters, statement_seconds));
  for (const auto& [key, value] : options) parts.push_back(fmt::format("{}={}", key, value));
  for (const auto& mask : number_masks) parts.push_back(mask.second);
  return join(parts, {"\0", 1});
}

bool is_defined(Context& context, const std::string& name) { return static_cast<bool>(find_xml(context, name).xml); }

Definition find_definition(Context& context, const std::string& name) {
  if (name.empty()) fail(ErrorKind::Invalid, "no database connection is chosen");
  const Variables& variables = context.variables();
  Found found = find_xml(context, name);
  if (!found.xml) found = find_xml(context, variables.expand(name));
  if (!found.xml) fail(ErrorKind::Invalid, "the database connection {} is not defined", quote(name));
  const auto text = [&](std::string_view tag) { return variables.expand(found.xml.text(tag)); };

  Definition definition;
  definition.name = found.xml.text("name");
  const std::string access = lower_ascii(text("access"));
  read_type(definition, text("type"), access == "odbc");
  definition.host = strip(text("server"));
  definition.port = strip(text("port"));
  definition.database = text("database");
  definition.user = text("username");
  definition.password = reveal_password(variables.expand(reveal_password(found.xml.text("password"))));
  const std::string address = read_attributes(definition, found.xml, variables);
  if (access == "jndi") {
    apply_jdbc_address(definition, read_jndi(definition, context));
  } else if (definition.dialect.type == "GENERIC" && !definition.is_data_source) {
    apply_jdbc_address(definition, address);
  } else if (definition.dialect.driver != Driver::Odbc) {
    split_database_options(definition);
  }
  take_option(definition, "user", definition.user);
  take_option(definition, "password", definition.password);
  if (definition.port.starts_with('-')) definition.port.clear();
  if (definition.dialect.driver == Driver::Sqlite && !definition.database.empty() &&
      definition.database.find(":memory:") == std::string::npos) {
    definition.database = context.files().resolve(definition.database);
  }
  definition.odbc_driver = variables.get("SAMOVAR_ODBC_DRIVER_" + definition.dialect.type);
  definition.zone = context.conventions().zone;
  definition.replace_bad_characters = context.conventions().replace_bad_characters;
  for (const Type type : {Type::Integer, Type::Number, Type::BigNumber}) {
    definition.number_masks[type] = default_mask(type, context.conventions());
  }
  read_time_limits(definition, context);
  return definition;
}

}
