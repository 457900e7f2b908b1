#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "samovar/variables.h"

namespace SAMOVAR_API samovar {

/// Whether a variable, parameter or field of that name is likely to hold a password, token or key.
bool is_secret_name(std::string_view name);

/// The values of the variables with such names, to find them inside other texts: a URL, a statement, a message.
class SecretValues {
 public:
  explicit SecretValues(const Variables& variables);

  void add(std::string_view secret);
  bool are_in(std::string_view text) const;
  /// With *** for each.
  std::string hide(std::string_view text) const;

 private:
  std::vector<std::string> values_;
};

/// Kettle's obfuscation of passwords: "Encrypted " and hexadecimal digits. It is no encryption.
std::string obfuscate_password(std::string_view password);
bool is_obfuscated(std::string_view text);
/// Any other text comes back as it is. Expand variables first, since they may hold an obfuscated password.
std::string reveal_password(std::string_view text);

}
