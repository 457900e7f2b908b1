#include "samovar/expr/java_hash.h"

#include <bit>
#include <cmath>

#include "samovar/expr/unicode.h"

namespace samovar {
namespace {

std::int32_t fold(std::uint64_t bits) { return static_cast<std::int32_t>(bits ^ bits >> 32); }

std::int32_t hash_of_null(Type type) {
  switch (type) {
    case Type::Boolean: return 1;
    case Type::Date: return 2;
    case Type::Number: return 4;
    case Type::String: return 8;
    case Type::Integer: return 16;
    case Type::BigNumber: return 32;
    case Type::Binary: return 64;
    case Type::Timestamp: return 128;
    case Type::InternetAddress: return 256;
    default: return 0;
  }
}

std::int32_t hash_of_bytes(std::string_view bytes) {
  std::uint32_t hash = 1;
  for (const char byte : bytes) hash = 31 * hash + static_cast<std::uint32_t>(static_cast<signed char>(byte));
  return static_cast<std::int32_t>(hash);
}

/// The sum of the address's 32-bit words.
std::int32_t hash_of_address(std::string_view bytes) {
  std::uint32_t hash = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at)
    hash += std::uint32_t{static_cast<std::uint8_t>(bytes[at])} << (24 - at % 4 * 8);
  return static_cast<std::int32_t>(hash);
}

std::int32_t hash_of(const Column& key, std::size_t row) {
  switch (key.type()) {
    case Type::Integer:
    case Type::Date: return fold(static_cast<std::uint64_t>(key.cells<std::int64_t>()[row]));
    case Type::Boolean: return key.cells<bool>()[row] ? 1231 : 1237;
    case Type::BigNumber: return Decimal(key.cells<DecimalCell>()[row]).java_hash();
    case Type::Number: {
      const double number = key.cells<double>()[row];
      return fold(std::bit_cast<std::uint64_t>(std::isnan(number) ? std::nan("") : number));
    }
    case Type::Timestamp: {
      const Timestamp& time = key.cells<Timestamp>()[row];
      return fold(static_cast<std::uint64_t>(time.seconds * 1000 + time.nanos / 1'000'000));
    }
    case Type::Binary: return hash_of_bytes(key.cells<Text>()[row].view());
    case Type::InternetAddress: return hash_of_address(key.cells<Text>()[row].view());
    default: return java_hash(key.cells<Text>()[row].view());
  }
}

}

std::int32_t java_hash(const Column& values, std::size_t row, const Conventions& conventions) {
  const bool is_empty = values.type() == Type::String && conventions.empty_is_null && values.cells<Text>()[row].empty();
  return is_empty || values.is_null(row) ? hash_of_null(values.type()) : hash_of(values, row);
}

}
