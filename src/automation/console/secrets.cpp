#include "automation/console/secrets.h"

#include <sodium.h>

#include <array>
#include <span>
#include <vector>

#include "samovar/error.h"

namespace samovar::automation::console {
namespace {

void start_sodium() {
  if (sodium_init() < 0) fail(ErrorKind::Failure, "libsodium cannot start");
}

std::string base64(std::span<const unsigned char> bytes) {
  constexpr int variant = sodium_base64_VARIANT_URLSAFE_NO_PADDING;
  std::vector<char> text(sodium_base64_encoded_len(bytes.size(), variant));
  return sodium_bin2base64(text.data(), text.size(), bytes.data(), bytes.size(), variant);
}

}

std::string random_secret(std::size_t bytes) {
  start_sodium();
  std::vector<unsigned char> secret(bytes);
  randombytes_buf(secret.data(), secret.size());
  return base64(secret);
}

std::string digest(std::string_view secret) {
  start_sodium();
  std::array<unsigned char, crypto_generichash_BYTES> hash{};
  crypto_generichash(hash.data(), hash.size(), reinterpret_cast<const unsigned char*>(secret.data()), secret.size(),
                     nullptr, 0);
  return base64(hash);
}

bool same_secret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && sodium_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::string hash_password(std::string_view password) {
  start_sodium();
  std::array<char, crypto_pwhash_STRBYTES> hash{};
  if (crypto_pwhash_str(hash.data(), password.data(), password.size(), crypto_pwhash_OPSLIMIT_INTERACTIVE,
                        crypto_pwhash_MEMLIMIT_INTERACTIVE) != 0) {
    fail_with_errno("Cannot hash the password");
  }
  return hash.data();
}

bool password_matches(const std::string& hash, std::string_view password) {
  if (hash.empty()) {
    hash_password(password);
    return false;
  }
  start_sodium();
  return crypto_pwhash_str_verify(hash.c_str(), password.data(), password.size()) == 0;
}

}
