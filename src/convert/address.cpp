#include "convert/address.h"

#include <arpa/inet.h>

#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

constexpr std::size_t v4_size = 4;
constexpr std::size_t v6_size = 16;

std::string big_endian(UInt128 number, std::size_t size) {
  std::string bytes(size, '\0');
  for (; size > 0; number >>= 8) bytes[--size] = static_cast<char>(number);
  return bytes;
}

/// Java takes leading zeros as decimal, and lets the last of fewer than four parts fill the remaining bytes.
std::optional<std::string> parse_v4(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '.');
  if (parts.size() > v4_size) return std::nullopt;
  std::string bytes;
  for (const std::string_view& part : parts) {
    const std::size_t size = &part == &parts.back() ? v4_size - bytes.size() : 1;
    const std::optional<std::int64_t> number = parse_integer(part);
    if (!number || *number >> 8 * size != 0) return std::nullopt;
    bytes += big_endian(*number, size);
  }
  return bytes;
}

std::optional<std::string> parse_v6(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  std::string bytes(v6_size, '\0');
  if (inet_pton(AF_INET6, std::string(text).c_str(), bytes.data()) != 1) return std::nullopt;
  const bool maps_v4 = address_number(bytes) >> 32 == 0xFFFF;
  return maps_v4 ? bytes.substr(v6_size - v4_size) : bytes;
}

}

std::string parse_address(std::string_view text) {
  const auto bytes = text.find(':') == std::string_view::npos ? parse_v4(text) : parse_v6(text);
  if (!bytes) fail(ErrorKind::Data, "{} is not a numeric IPv4 or IPv6 address", quote(text));
  return *bytes;
}

std::string format_address(std::string_view bytes) {
  std::string text;
  const bool v4 = bytes.size() == v4_size;
  for (std::size_t at = 0; at < bytes.size(); at += v4 ? 1 : 2) {
    const auto part = static_cast<unsigned>(address_number(bytes.substr(at, v4 ? 1 : 2)));
    text += v4 ? fmt::format("{}.", part) : fmt::format("{:x}:", part);
  }
  return text.substr(0, text.size() - 1);
}

UInt128 address_number(std::string_view bytes) {
  UInt128 number = 0;
  for (const char byte : bytes) number = number << 8 | static_cast<unsigned char>(byte);
  return number;
}

std::string address_of(std::int64_t number) { return big_endian(number, number >> 32 > 0 ? v6_size : v4_size); }

}
