#include <array>
#include <charconv>

#include "connection/definition.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::database {
namespace {

struct Scheme {
  std::string_view prefix;
  Family family;
  Driver driver;
};

constexpr std::array schemes{Scheme{"jdbc:postgresql:", Family::PostgreSql, Driver::PostgreSql},
                             Scheme{"jdbc:redshift:", Family::PostgreSql, Driver::PostgreSql},
                             Scheme{"jdbc:mysql:", Family::MySql, Driver::MySql},
                             Scheme{"jdbc:mariadb:", Family::MySql, Driver::MySql},
                             Scheme{"jdbc:sqlite:", Family::Sqlite, Driver::Sqlite},
                             Scheme{"jdbc:sqlserver:", Family::SqlServer, Driver::Odbc},
                             Scheme{"jdbc:jtds:sqlserver:", Family::SqlServer, Driver::Odbc},
                             Scheme{"jdbc:oracle:thin:@", Family::Oracle, Driver::Odbc},
                             Scheme{"jdbc:db2:", Family::Db2, Driver::Odbc},
                             Scheme{"jdbc:teradata:", Family::Teradata, Driver::Odbc},
                             Scheme{"jdbc:odbc:", Family::Generic, Driver::Odbc}};

/// Removes and returns the text before the first of `ends`, which goes too.
std::string_view take_until(std::string_view& text, std::string_view ends) {
  const std::string_view head = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(std::min(text.size(), head.size() + 1));
  return head;
}

std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const char* digits = text.data() + at + 1;
    const bool coded =
        text[at] == '%' && at + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain += coded ? static_cast<char>(byte) : text[at];
    at += coded ? 2 : 0;
  }
  return plain;
}

void read_options(Definition& definition, std::string_view text, std::string_view separator) {
  while (!text.empty()) {
    std::string_view value = take_until(text, separator);
    const std::string key = lower_ascii(take_until(value, "="));
    definition.options[key] = separator == "&" ? percent_decoded(value) : std::string(value);
  }
}

void read_server(Definition& definition, std::string_view server) {
  const bool bracketed = server.starts_with('[');
  server.remove_prefix(bracketed ? 1 : 0);
  definition.host = take_until(server, bracketed ? "]" : ":");
  definition.port = server.substr(bracketed && !server.empty() ? 1 : 0);
}

void read_rest(Definition& definition, std::string_view rest, Family family) {
  if (family == Family::Generic || family == Family::Oracle) {
    definition.is_data_source = family == Family::Generic;
    definition.database = rest;
    definition.host.clear();
    return;
  }
  if (family != Family::Sqlite && rest.starts_with("//")) {
    const std::size_t end = std::min(rest.find_first_of("/;?", 2), rest.size());
    read_server(definition, rest.substr(2, end - 2));
    rest.remove_prefix(rest.substr(end).starts_with('/') ? end + 1 : end);
  }
  if (family == Family::Teradata) return read_options(definition, rest, ",");
  const bool semicolons = family == Family::SqlServer || family == Family::Db2;
  definition.database = take_until(rest, semicolons ? ";:" : "?");
  read_options(definition, rest, semicolons ? ";" : "&");
}

}

void split_database_options(Definition& definition) {
  const std::string whole = definition.database;
  std::string_view rest = whole;
  definition.database = take_until(rest, "?");
  read_options(definition, rest, "&");
}

void apply_jdbc_address(Definition& definition, std::string_view address) {
  for (const Scheme& scheme : schemes) {
    if (!lower_ascii(address).starts_with(scheme.prefix)) continue;
    Dialect& dialect = definition.dialect;
    if (scheme.family != Family::Generic) dialect.family = scheme.family;
    if (scheme.prefix == "jdbc:redshift:") dialect.type = "REDSHIFT";
    dialect.driver = scheme.driver;
    definition.options["jdbc"] = scheme.prefix;
    return read_rest(definition, address.substr(scheme.prefix.size()), scheme.family);
  }
  if (address.starts_with("${")) {
    fail(ErrorKind::Invalid, "the connection {} takes its address from {}}}, which is not set", quote(definition.name),
         address.substr(0, address.find('}')));
  }
  // Only the scheme is shown: the rest may hold a password.
  const std::string_view scheme = address.substr(0, address.find(':', address.find(':') + 1));
  fail(ErrorKind::Unsupported, "the connection {} has the address scheme {}, which is not supported",
       quote(definition.name), quote(scheme.starts_with("jdbc:") ? scheme : ""));
}

}
