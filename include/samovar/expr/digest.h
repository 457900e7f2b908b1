#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "samovar/api.h"

namespace SAMOVAR_API samovar {

enum class DigestKind { Crc32, Adler32, Md5, Sha1, Sha256, Sha384, Sha512 };

/// A checksum or digest of bytes that come in pieces.
class Digest {
 public:
  explicit Digest(DigestKind kind);
  Digest(Digest&&) noexcept;
  Digest& operator=(Digest&&) noexcept;
  ~Digest();

  void add(std::string_view bytes);
  /// The digest's bytes, valid until the next `finish`. The next `add` starts anew.
  std::string_view finish();
  /// The same for Crc32 and Adler32, as a number.
  std::int64_t finish_number();

  class Algorithm;

 private:
  std::unique_ptr<Algorithm> algorithm_;
};

/// Two lower-case digits for each byte.
std::string to_hex(std::string_view bytes);
/// The same into room for them.
void write_hex(std::string_view bytes, char* out);

}
