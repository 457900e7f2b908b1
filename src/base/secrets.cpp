#include "samovar/sdk/secrets.h"

#include <gmpxx.h>

#include <algorithm>
#include <array>

#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

constexpr std::string_view prefix = "Encrypted ";

/// A password is its bytes as one signed big-endian number, XORed with this.
mpz_class seed() { return mpz_class("933910847463829827159347601486730416058", 10); }

mpz_class byte_range(std::size_t bytes) { return mpz_class(1) << (8 * bytes); }

}

bool is_secret_name(std::string_view name) {
  constexpr std::array<std::string_view, 15> parts{"passw",     "pwd",        "passphrase",  "secret",     "token",
                                                   "apikey",    "api_key",    "private_key", "privatekey", "access_key",
                                                   "accesskey", "credential", "senha",       "contrase",   "kennwort"};
  const std::string lower = lower_ascii(name);
  const auto is_in_name = [&](std::string_view part) { return lower.find(part) != std::string::npos; };
  return std::any_of(parts.begin(), parts.end(), is_in_name) || (lower.ends_with("pass") && !lower.ends_with("bypass"));
}

SecretValues::SecretValues(const Variables& variables) {
  for (const auto& [name, value] : variables.list()) {
    if (is_secret_name(name)) add(value);
  }
}

void SecretValues::add(std::string_view secret) {
  constexpr std::size_t shortest_recognisable = 4;
  if (secret.size() >= shortest_recognisable) values_.emplace_back(secret);
}

bool SecretValues::are_in(std::string_view text) const {
  return std::any_of(values_.begin(), values_.end(),
                     [text](const std::string& secret) { return text.find(secret) != std::string_view::npos; });
}

std::string SecretValues::hide(std::string_view text) const {
  constexpr std::string_view stars = "***";
  std::string hidden(text);
  for (const std::string& secret : values_) {
    for (std::size_t at = hidden.find(secret); at != std::string::npos; at = hidden.find(secret, at + stars.size())) {
      hidden.replace(at, secret.size(), stars);
    }
  }
  return hidden;
}

std::string obfuscate_password(std::string_view password) {
  if (password.empty()) return std::string(prefix);
  mpz_class number;
  mpz_import(number.get_mpz_t(), password.size(), 1, 1, 0, 0, password.data());
  if ((password.front() & 0x80) != 0) number -= byte_range(password.size());
  return std::string(prefix) + mpz_class(number ^ seed()).get_str(16);
}

bool is_obfuscated(std::string_view text) { return text.starts_with(prefix); }

std::string reveal_password(std::string_view text) {
  if (!is_obfuscated(text)) return std::string(text);
  const std::string digits(strip(text.substr(prefix.size())));
  if (digits.empty()) return {};
  mpz_class number;
  if (number.set_str(digits, 16) != 0)
    fail(ErrorKind::Invalid, "a password starts with 'Encrypted ', but the rest is not hexadecimal");
  number ^= seed();
  if (number < 0) number += byte_range(mpz_sizeinbase(mpz_class(~number).get_mpz_t(), 2) / 8 + 1);
  std::string password(mpz_sizeinbase(number.get_mpz_t(), 256), '\0');
  std::size_t size = 0;
  mpz_export(password.data(), &size, 1, 1, 0, 0, number.get_mpz_t());
  return password.substr(0, size);
}

}
