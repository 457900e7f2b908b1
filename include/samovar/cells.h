#pragma once

#include <bit>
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
class Text {
 public:
  static constexpr std::size_t inline_capacity = 12;

  /// `Text{}` is empty; a default-initialised Text is unset.
  Text() = default;
  /// Longer bytes are pointed to, not copied: see Arena::text.
  explicit Text(std::string_view bytes) : head_(bytes.size()), tail_(0) {
    // Put together in registers from overlapping loads: small stores followed by a copy of the cell would stall.
    const char* from = bytes.data();
    const std::size_t size = bytes.size();
    if (size >= 4) {
      head_ |= load<std::uint32_t>(from) << 32;
      if (size > inline_capacity) {
        relocate(from);
      } else if (size >= 8) {
        tail_ = load<std::uint64_t>(from + size - 8) >> (8 * (12 - size));
      } else {
        tail_ = load<std::uint32_t>(from + size - 4) >> (8 * (8 - size));
      }
    } else if (size > 0) {
      const auto byte = [from](std::size_t at) { return load<std::uint8_t>(from + at) << (32 + 8 * at); };
      head_ |= byte(0) | byte(size / 2) | byte(size - 1);
    }
  }

  std::size_t size() const { return static_cast<std::uint32_t>(head_); }
  bool empty() const { return size() == 0; }
  bool is_inline() const { return size() <= inline_capacity; }
  const char* data() const {
    return is_inline() ? reinterpret_cast<const char*>(this) + 4 : std::bit_cast<const char*>(tail_);
  }
  std::string_view view() const& { return {data(), size()}; }
  std::string_view view() const&& = delete;

  /// The bytes that live outside the cell, and a way to move them; DecimalCell has the same pair.
  std::string_view external() const { return is_inline() ? std::string_view() : view(); }
  void relocate(const char* bytes) { tail_ = reinterpret_cast<std::uintptr_t>(bytes); }

  friend bool operator==(const Text& a, const Text& b) {
    return a.head_ == b.head_ && (a.tail_ == b.tail_ || (!a.is_inline() && a.view() == b.view()));
  }

 private:
  template <class Word>
  static std::uint64_t load(const char* bytes) {
    Word word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }

  std::uint64_t head_;  ///< The size and the first four bytes.
  std::uint64_t tail_;  ///< The other bytes, or the address of all.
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

static_assert(std::endian::native == std::endian::little);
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
