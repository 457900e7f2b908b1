#include "samovar/expr/digest.h"

#include <isa-l/crc.h>
#include <md5.h>
#include <sha1.h>
#include <sha2.h>
#include <zlib.h>

#include <array>

namespace samovar {

class Digest::Algorithm {
 public:
  virtual ~Algorithm() = default;
  virtual void add(const std::uint8_t* bytes, std::size_t size) = 0;
  virtual std::string_view finish() = 0;
};

namespace {

template <class State, std::size_t Size, auto Start, auto Update, auto End>
class MessageDigest : public Digest::Algorithm {
 public:
  MessageDigest() { Start(&state_); }
  void add(const std::uint8_t* bytes, std::size_t size) override { Update(&state_, bytes, size); }
  std::string_view finish() override {
    End(reinterpret_cast<std::uint8_t*>(result_.data()), &state_);
    Start(&state_);
    return {result_.data(), Size};
  }

 private:
  State state_{};
  std::array<char, Size> result_{};
};

template <auto Update, std::uint32_t Initial>
class Checksum : public Digest::Algorithm {
 public:
  void add(const std::uint8_t* bytes, std::size_t size) override {
    sum_ = static_cast<std::uint32_t>(Update(sum_, bytes, size));
  }
  std::string_view finish() override {
    for (std::size_t at = 0; at < 4; ++at) result_[at] = static_cast<char>(sum_ >> (24 - 8 * at));
    sum_ = Initial;
    return {result_.data(), result_.size()};
  }

 private:
  std::uint32_t sum_ = Initial;
  std::array<char, 4> result_{};
};

std::unique_ptr<Digest::Algorithm> make_algorithm(DigestKind kind) {
  switch (kind) {
    case DigestKind::Crc32: return std::make_unique<Checksum<crc32_gzip_refl, 0>>();
    case DigestKind::Adler32: return std::make_unique<Checksum<adler32_z, 1>>();
    case DigestKind::Md5: return std::make_unique<MessageDigest<MD5_CTX, 16, MD5Init, MD5Update, MD5Final>>();
    case DigestKind::Sha1: return std::make_unique<MessageDigest<SHA1_CTX, 20, SHA1Init, SHA1Update, SHA1Final>>();
    case DigestKind::Sha256:
      return std::make_unique<MessageDigest<SHA2_CTX, 32, SHA256Init, SHA256Update, SHA256Final>>();
    case DigestKind::Sha384:
      return std::make_unique<MessageDigest<SHA2_CTX, 48, SHA384Init, SHA384Update, SHA384Final>>();
    default: return std::make_unique<MessageDigest<SHA2_CTX, 64, SHA512Init, SHA512Update, SHA512Final>>();
  }
}

}

Digest::Digest(DigestKind kind) : algorithm_(make_algorithm(kind)) {}
Digest::Digest(Digest&&) noexcept = default;
Digest& Digest::operator=(Digest&&) noexcept = default;
Digest::~Digest() = default;

void Digest::add(std::string_view bytes) {
  // zlib takes a null pointer as a request to start again.
  if (!bytes.empty()) algorithm_->add(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
}

std::string_view Digest::finish() { return algorithm_->finish(); }

std::int64_t Digest::finish_number() {
  std::uint32_t number = 0;
  for (const char byte : finish()) number = number << 8 | static_cast<unsigned char>(byte);
  return number;
}

void write_hex(std::string_view bytes, char* out) {
  const auto digit = [](std::uint8_t value) { return static_cast<char>(value + (value < 10 ? '0' : 'a' - 10)); };
  for (const char byte : bytes) {
    *out++ = digit(static_cast<std::uint8_t>(byte) >> 4);
    *out++ = digit(byte & 0xF);
  }
}

std::string to_hex(std::string_view bytes) {
  std::string hex(2 * bytes.size(), '0');
  write_hex(bytes, hex.data());
  return hex;
}

}
