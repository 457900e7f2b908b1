#pragma once

#include <compare>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "samovar/api.h"

namespace SAMOVAR_API samovar {

/// Kettle's nine types, under Kettle's type numbers. The comments give the cell that a column holds.
enum class Type : std::uint8_t {
  None = 0,              ///< No type chosen. A column of it holds null Text cells.
  Number = 1,            ///< double
  String = 2,            ///< Text, always valid UTF-8
  Date = 3,              ///< std::int64_t, milliseconds since 1970 UTC
  Boolean = 4,           ///< bool
  Integer = 5,           ///< std::int64_t
  BigNumber = 6,         ///< DecimalCell
  Binary = 8,            ///< Text
  Timestamp = 9,         ///< Timestamp
  InternetAddress = 10,  ///< Text, the 4 or 16 bytes of the address
};

/// Kettle's name: "Integer", "Internet Address".
std::string_view type_name(Type type);
/// Ignores case. Empty for an unknown name.
std::optional<Type> find_type(std::string_view name);

constexpr bool is_numeric(Type type) {
  return type == Type::Integer || type == Type::Number || type == Type::BigNumber;
}
constexpr bool is_temporal(Type type) { return type == Type::Date || type == Type::Timestamp; }

using Int128 = __int128_t;

struct Timestamp {
  std::int64_t seconds;  ///< Since 1970 UTC, rounded down.
  std::int64_t nanos;    ///< 0 to 999,999,999.

  friend bool operator==(const Timestamp&, const Timestamp&) = default;
  friend std::strong_ordering operator<=>(const Timestamp&, const Timestamp&) = default;
};

/// A 16-byte view of bytes, laid out as Arrow's string view but with a pointer for buffer index and offset.
/// Up to 12 bytes are held in the cell itself, padded with zeros, so `view()` must not outlive the cell.
class alignas(8) Text {
 public:
  static constexpr std::size_t inline_capacity = 12;

  /// `Text{}` is empty; a default-initialised Text is unset.
  Text() = default;
  /// Longer bytes are pointed to, not copied: see Arena::text.
  explicit Text(std::string_view bytes) : size_(static_cast<std::uint32_t>(bytes.size())), bytes_{} {
    const char* from = bytes.data();
    const std::size_t size = bytes.size();
    if (size > inline_capacity) {
      std::memcpy(bytes_, from, 4);
      std::memcpy(bytes_ + 4, &from, sizeof from);
    } else if (size >= 4) {  // three moves, overlapping as needed, cover 4 to 12 bytes
      std::memcpy(bytes_, from, 4);
      std::memcpy(bytes_ + size / 2 - 2, from + size / 2 - 2, 4);
      std::memcpy(bytes_ + size - 4, from + size - 4, 4);
    } else if (size > 0) {
      bytes_[0] = from[0];
      bytes_[size / 2] = from[size / 2];
      bytes_[size - 1] = from[size - 1];
    }
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool is_inline() const { return size_ <= inline_capacity; }
  const char* data() const {
    const char* pointer = nullptr;
    std::memcpy(&pointer, bytes_ + 4, sizeof pointer);
    return is_inline() ? bytes_ : pointer;
  }
  std::string_view view() const& { return {data(), size_}; }
  std::string_view view() const&& = delete;

  /// The bytes that live outside the cell, and a way to move them; DecimalCell has the same pair.
  std::string_view external() const { return is_inline() ? std::string_view() : view(); }
  void relocate(const char* bytes) { std::memcpy(bytes_ + 4, &bytes, sizeof bytes); }

  friend bool operator==(const Text& a, const Text& b) {
    if (std::memcmp(&a, &b, 8) != 0) return false;
    return a.is_inline() ? std::memcmp(a.bytes_ + 4, b.bytes_ + 4, 8) == 0 : a.view() == b.view();
  }

 private:
  std::uint32_t size_;
  char bytes_[inline_capacity];
};

/// A BigNumber in 16 bytes: a 120-bit integer and a scale. A value that does not fit is encoded in bytes elsewhere,
/// which the cell points to. Decimal reads and makes both forms. All zero bits are the number 0.
class DecimalCell {
 public:
  DecimalCell() = default;
  /// Requires `fits(unscaled, scale)`.
  DecimalCell(Int128 unscaled, int scale)
      : low_(static_cast<std::uint64_t>(unscaled) << 8 | static_cast<std::uint8_t>(scale)),
        high_(static_cast<std::int64_t>(unscaled >> 56)) {}
  explicit DecimalCell(std::string_view encoded) : low_(encoded.size() << 8 | external_tag), high_(0) {
    relocate(encoded.data());
  }

  static bool fits(Int128 unscaled, int scale) {
    return (unscaled >> 119 == 0 || unscaled >> 119 == -1) && scale >= -127 && scale <= 127;
  }

  bool is_inline() const { return (low_ & 0xFF) != external_tag; }
  /// The value is unscaled / 10^scale. Both require `is_inline()`.
  Int128 unscaled() const { return static_cast<Int128>(high_) << 56 | low_ >> 8; }
  int scale() const { return static_cast<std::int8_t>(low_); }

  std::string_view external() const {
    const char* pointer = nullptr;
    std::memcpy(&pointer, &high_, sizeof pointer);
    return is_inline() ? std::string_view() : std::string_view(pointer, low_ >> 8);
  }
  void relocate(const char* bytes) { std::memcpy(&high_, &bytes, sizeof bytes); }

 private:
  static constexpr std::uint64_t external_tag = 0x80;
  std::uint64_t low_;
  std::int64_t high_;
};

static_assert(sizeof(Text) == 16 && sizeof(DecimalCell) == 16 && sizeof(Timestamp) == 16);

/// Calls `action` with a zero cell of the type's kind, so that one generic lambda serves every type.
template <class Action>
decltype(auto) with_cell(Type type, Action&& action) {
  switch (type) {
    case Type::Integer:
    case Type::Date: return action(std::int64_t{});
    case Type::Number: return action(double{});
    case Type::Boolean: return action(bool{});
    case Type::BigNumber: return action(DecimalCell{});
    case Type::Timestamp: return action(Timestamp{});
    default: return action(Text{});
  }
}

inline std::size_t cell_size(Type type) {
  return with_cell(type, [](auto cell) { return sizeof cell; });
}

/// Cells that may point to bytes in a buffer.
template <class Cell>
concept PointingCell = requires(const Cell& cell) {
  cell.external();
};

}
