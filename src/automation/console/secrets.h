#pragma once

#include <cstddef>
#include <string>
#include <string_view>

/// The console's cryptography, all of it libsodium's.
namespace samovar::automation::console {

/// Random bytes, spelled with the characters that are safe in an address.
std::string random_secret(std::size_t bytes = 32);
/// What is stored of a random secret. Too quick for a password.
std::string digest(std::string_view secret);
/// Takes the same time wherever they differ.
bool same_secret(std::string_view a, std::string_view b);

/// Argon2id with its salt and costs. This and `password_matches` take 64 MiB and a good fraction of a second.
std::string hash_password(std::string_view password);
/// False for the empty hash, but no sooner, so that the time does not tell which users exist.
bool password_matches(const std::string& hash, std::string_view password);

}
