#include "automation/console/accounts.h"

#include <cctype>

#include "automation/console/secrets.h"
#include "automation/dates.h"
#include "samovar/error.h"

namespace samovar::automation::console {
namespace {

constexpr std::size_t longest_name = 64;
constexpr std::size_t shortest_password = 10;
constexpr std::size_t longest_password = 1000;
constexpr int most_token_days = 3660;

bool is_name(const std::string& name) {
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-' || c == '@';
  };
  return !name.empty() && name.size() <= longest_name && std::all_of(name.begin(), name.end(), is_allowed);
}

void check_name(const std::string& name) {
  if (is_name(name)) return;
  fail(ErrorKind::Invalid, "{} is not a name; expected up to {} letters, digits or . _ - @", quote(name), longest_name);
}

void check_role(const std::string& role) {
  if (role != "viewer" && role != "operator") fail(ErrorKind::Invalid, "{} is not viewer or operator", quote(role));
}

std::string checked_hash(const std::string& password) {
  if (password.size() < shortest_password || password.size() > longest_password) {
    fail(ErrorKind::Invalid, "A password has from {} to {} bytes", shortest_password, longest_password);
  }
  return hash_password(password);
}

}

std::optional<Account> Accounts::find(const std::string& name) {
  if (!is_name(name)) return {};
  const auto found = database_.select<2>("SELECT Role, PasswordHash FROM ETL_Login WHERE UserName = ?", {name});
  if (found.empty()) return {};
  return Account{name, found[0][0], found[0][1]};
}

std::optional<Account> Accounts::find_by_token(const std::string& token) {
  return find(database_.value("SELECT UserName FROM ETL_Token WHERE TokenHash = ? AND ExpireTime > ?",
                              {digest(token), operations_.settings().clock()}));
}

Table Accounts::users() { return database_.table("UserName, Role, CreateTime", "FROM ETL_Login ORDER BY UserName"); }

Table Accounts::tokens() {
  Table table =
      database_.table("UserName, TokenName, CreateTime, ExpireTime", "FROM ETL_Token ORDER BY UserName, TokenName");
  for (Row& row : table.rows) row.back() = Moment(to_number(row.back()), operations_.settings().zone).text();
  return table;
}

void Accounts::require_user(const std::string& name) {
  if (!find(name)) fail(ErrorKind::Invalid, "There is no user {}", quote(name));
}

void Accounts::add_user(const Actor& actor, const std::string& name, const std::string& role,
                        const std::string& password) {
  check_name(name);
  check_role(role);
  const std::string hash = checked_hash(password);
  Transaction transaction(database_);
  if (find(name)) fail(ErrorKind::Invalid, "There is a user {} already", quote(name));
  database_.execute("INSERT INTO ETL_Login (UserName, PasswordHash, Role, CreateTime) VALUES (?, ?, ?, ?)",
                    {name, hash, role, operations_.now()});
  operations_.audit(actor, "user add", name + " " + role);
  transaction.commit();
}

void Accounts::set_password(const Actor& actor, const std::string& name, const std::string& password) {
  const std::string hash = checked_hash(password);
  Transaction transaction(database_);
  require_user(name);
  database_.execute("UPDATE ETL_Login SET PasswordHash = ? WHERE UserName = ?", {hash, name});
  operations_.audit(actor, "user password", name);
  transaction.commit();
}

void Accounts::set_role(const Actor& actor, const std::string& name, const std::string& role) {
  check_role(role);
  Transaction transaction(database_);
  require_user(name);
  database_.execute("UPDATE ETL_Login SET Role = ? WHERE UserName = ?", {role, name});
  operations_.audit(actor, "user role", name + " " + role);
  transaction.commit();
}

void Accounts::remove_user(const Actor& actor, const std::string& name) {
  Transaction transaction(database_);
  require_user(name);
  database_.execute("DELETE FROM ETL_Token WHERE UserName = ?", {name});
  database_.execute("DELETE FROM ETL_Login WHERE UserName = ?", {name});
  operations_.audit(actor, "user remove", name);
  transaction.commit();
}

std::string Accounts::add_token(const Actor& actor, const std::string& user, const std::string& name, int days) {
  check_name(name);
  if (days < 1 || days > most_token_days) fail(ErrorKind::Invalid, "A token lasts from 1 to {} days", most_token_days);
  Transaction transaction(database_);
  require_user(user);
  if (!database_.value("SELECT TokenName FROM ETL_Token WHERE UserName = ? AND TokenName = ?", {user, name}).empty()) {
    fail(ErrorKind::Invalid, "{} has a token {} already", user, quote(name));
  }
  std::string token = "etl_" + random_secret();
  database_.execute(
      "INSERT INTO ETL_Token (TokenHash, UserName, TokenName, CreateTime, ExpireTime) VALUES (?, ?, ?, ?, ?)",
      {digest(token), user, name, operations_.now(), operations_.settings().clock() + days * millis_per_day});
  operations_.audit(actor, "token add", user + " " + name);
  transaction.commit();
  return token;
}

void Accounts::remove_token(const Actor& actor, const std::string& user, const std::string& name) {
  Transaction transaction(database_);
  if (database_.execute("DELETE FROM ETL_Token WHERE UserName = ? AND TokenName = ?", {user, name}) == 0) {
    fail(ErrorKind::Invalid, "{} has no token {}", quote(user), quote(name));
  }
  operations_.audit(actor, "token remove", user + " " + name);
  transaction.commit();
}

}
