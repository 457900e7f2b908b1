#pragma once

#include <optional>
#include <string>

#include "automation/operations.h"

namespace samovar::automation::console {

struct Account {
  std::string name;
  /// "viewer" or "operator".
  std::string role;
  std::string password_hash;

  bool is_operator() const { return role == "operator"; }
};

/// The console's users and their API tokens, in ETL_Login and ETL_Token. Neither holds a secret, only its hash.
/// Changes are audited, and a refused one throws an Invalid error.
class Accounts {
 public:
  explicit Accounts(Operations& operations) : operations_(operations), database_(operations.database()) {}

  std::optional<Account> find(const std::string& name);
  /// The owner of a token that has not expired.
  std::optional<Account> find_by_token(const std::string& token);
  /// UserName, Role, CreateTime
  Table users();
  /// UserName, TokenName, CreateTime, ExpireTime
  Table tokens();

  void add_user(const Actor& actor, const std::string& name, const std::string& role, const std::string& password);
  void set_password(const Actor& actor, const std::string& name, const std::string& password);
  void set_role(const Actor& actor, const std::string& name, const std::string& role);
  /// With the user's tokens.
  void remove_user(const Actor& actor, const std::string& name);

  /// Returns the token, which cannot be had again. It has whatever role its user has when it is used.
  std::string add_token(const Actor& actor, const std::string& user, const std::string& name, int days);
  void remove_token(const Actor& actor, const std::string& user, const std::string& name);

 private:
  void require_user(const std::string& name);

  Operations& operations_;
  Database& database_;
};

}
