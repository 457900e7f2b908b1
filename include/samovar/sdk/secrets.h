#pragma once

#include <string>
#include <string_view>

#include "samovar/api.h"

namespace SAMOVAR_API samovar {

/// Whether a variable, parameter or field of that name is likely to hold a password, token or key.
bool is_secret_name(std::string_view name);

/// Kettle's obfuscation of passwords: "Encrypted " and hexadecimal digits. It is no encryption.
std::string obfuscate_password(std::string_view password);
bool is_obfuscated(std::string_view text);
/// Any other text comes back as it is. Expand variables first, since they may hold an obfuscated password.
std::string reveal_password(std::string_view text);

}
