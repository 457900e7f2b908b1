// No field's bytes are the start of another value's, so fields are simply laid end to end, and a descending field is
// its bytes inverted. Null is a lone 0.
#include "keys/key_writer.h"

#include <array>
#include <charconv>
#include <utility>

#include "samovar/sdk/compare.h"

namespace samovar {
namespace {

/// Fields are written with wide moves, which may run this far past their end.
constexpr std::size_t overrun = 16;
constexpr std::size_t integer_bytes = 9;
constexpr std::size_t address_bytes = 16;
/// What a field takes at most beside the text or digits that vary from row to row.
constexpr std::size_t fixed_bytes = 32;

char* put_byte(char* to, int byte, std::uint8_t flip) {
  *to = static_cast<char>(byte ^ flip);
  return to + 1;
}

// A byte that tells sign and length, then the significant bytes.
char* put_integer(char* to, std::int64_t value, std::uint8_t flip) {
  const std::int64_t sign = value >> 63;
  const int length = (71 - std::countl_zero(static_cast<std::uint64_t>(value ^ sign))) / 8;
  const std::uint64_t bytes = __builtin_bswap64(static_cast<std::uint64_t>(value) << ((64 - 8 * length) & 63)) ^
                              static_cast<std::uint64_t>(static_cast<std::int8_t>(flip));
  std::memcpy(to + 1, &bytes, sizeof bytes);
  return put_byte(to, (0x80 + length) ^ static_cast<int>(sign), flip) + length;
}

char* put_cell(char* to, std::int64_t value, std::uint8_t flip) { return put_integer(to, value, flip); }
char* put_cell(char* to, bool value, std::uint8_t flip) { return put_byte(to, value ? 2 : 1, flip); }
char* put_cell(char* to, double value, std::uint8_t flip) { return put_integer(to, rank_of(value), flip); }
char* put_cell(char* to, const Timestamp& value, std::uint8_t flip) {
  return put_integer(put_integer(to, value.seconds, flip), value.nanos, flip);
}

// The sign, the place of the point, then the digits in pairs, without trailing zeros.
char* put_digits(char* to, int sign, std::string_view digits, int scale, std::uint8_t flip) {
  to = put_byte(to, 2 + sign, flip);
  if (sign == 0) return to;
  if (sign < 0) flip = ~flip;
  to = put_integer(to, static_cast<std::int64_t>(digits.size()) - scale, flip);
  digits = digits.substr(0, digits.find_last_not_of('0') + 1);
  for (std::size_t at = 0; at < digits.size(); at += 2) {
    to = put_byte(to, 1 + (digits[at] - '0') * 10 + (at + 1 < digits.size() ? digits[at + 1] - '0' : 0), flip);
  }
  return put_byte(to, 0, flip);
}

char* put_cell(char* to, const DecimalCell& cell, std::uint8_t flip) {
  if (!cell.is_inline() || cell.unscaled() <= INT64_MIN || cell.unscaled() > INT64_MAX) {
    const Decimal value(cell);
    return put_digits(to, value.sign(), value.digits(), value.scale(), flip);
  }
  const auto unscaled = static_cast<std::int64_t>(cell.unscaled());
  std::array<char, 20> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), std::abs(unscaled)).ptr;
  return put_digits(to, compare_cells<std::int64_t>(unscaled, 0), {digits.data(), end}, cell.scale(), flip);
}

char* put_bytes(char* to, std::string_view bytes, std::uint8_t flip) {
  for (const char byte : bytes) to = put_byte(to, byte, flip);
  return to;
}

using Bytes8 [[gnu::vector_size(8)]] = std::uint8_t;
using Bytes16 [[gnu::vector_size(16)]] = std::uint8_t;

// utf16_rank plus 2, for many bytes at once. UTF-8 leaves room for that, and 0 and 1 stay free.
template <class Bytes>
void put_ranks(char* to, const char* from, std::uint8_t flip) {
  Bytes bytes;
  std::memcpy(&bytes, from, sizeof bytes);
  bytes = (bytes + 2 + (reinterpret_cast<Bytes>((bytes & 0xFE) == 0xEE) & 7)) ^ flip;
  std::memcpy(to, &bytes, sizeof bytes);
}

// The ranks and a 1. The key's last field needs no end mark if it ascends.
char* put_cell(char* to, const Text& text, std::uint8_t flip, bool open_ended) {
  const char* from = text.data();
  const std::size_t size = text.size();
  if (size < 16) {
    const std::size_t tail = std::max(size, Text::inline_capacity) - 8;
    put_ranks<Bytes8>(to, from, flip);
    put_ranks<Bytes8>(to + tail, from + tail, flip);
  } else {
    for (std::size_t at = 0; at + 16 < size; at += 16) put_ranks<Bytes16>(to + at, from + at, flip);
    put_ranks<Bytes16>(to + size - 16, from + size - 16, flip);
  }
  return put_byte(to + size, 1, flip) - (open_ended && size > 0 ? 1 : 0);
}

/// Lays each row's key out in a slot that is large enough, one field at a time.
class KeyWriter {
 public:
  KeyWriter(const std::vector<KeyPart>& parts, std::size_t rows) : starts_(rows + 1), ends_(rows) {
    std::size_t least = overrun;
    for (const KeyPart& part : parts) least += measure(part.values);
    std::size_t total = 0;
    for (std::size_t& start : starts_) total += std::exchange(start, total) + least;
    slots_ = Buffer(total);
    for (std::size_t row = 0; row < rows; ++row) ends_[row] = slots_.data() + starts_[row];
  }

  void write(const KeyPart& part, bool is_last) {
    const std::uint8_t flip = part.rule->descending() ? 0xFF : 0;
    with_cell(part.rule->type(), [&]<class Cell>(Cell) {
      if constexpr (std::is_same_v<Cell, Text>) {
        write_texts(part, flip, is_last && flip == 0);
      } else {
        write_each<Cell>(part.values, flip, [=](char* to, const Cell& cell) { return put_cell(to, cell, flip); });
      }
    });
  }

  Column finish() const {
    const std::size_t rows = ends_.size();
    std::size_t long_bytes = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      long_bytes += key(row).size() > Text::inline_capacity ? key(row).size() : 0;
    }
    const Buffer cells(rows * sizeof(Text));
    const Buffer bytes(long_bytes);
    char* next = bytes.data();
    for (std::size_t row = 0; row < rows; ++row) {
      const std::string_view slot = key(row);
      Text* cell = new (cells.data() + row * sizeof(Text)) Text(slot);
      if (cell->is_inline()) continue;
      for (std::size_t at = 0; at < slot.size(); at += overrun) std::memcpy(next + at, slot.data() + at, overrun);
      cell->relocate(next);
      next += slot.size();
    }
    return {Type::Binary, rows, cells, {}, long_bytes > 0 ? std::vector{bytes} : std::vector<Buffer>()};
  }

 private:
  std::string_view key(std::size_t row) const { return {slots_.data() + starts_[row], ends_[row]}; }

  /// Adds to `starts_` what varies by row, and returns the most that each row needs besides.
  std::size_t measure(const Column& values) {
    return with_cell(values.type(), [&]<class Cell>(Cell) {
      if constexpr (PointingCell<Cell>) {
        std::size_t* size = starts_.data();
        for (const Cell& cell : values.cells<Cell>()) *size++ += varying_bytes(cell);
      }
      return values.type() == Type::String || sizeof(Cell) <= 8 ? integer_bytes : fixed_bytes;
    });
  }
  static std::size_t varying_bytes(const Text& cell) { return cell.size(); }
  static std::size_t varying_bytes(const DecimalCell& cell) { return cell.is_inline() ? 0 : Decimal(cell).precision(); }

  template <class Cell, class Put>
  void write_each(const Column& values, std::uint8_t flip, Put put, bool empty_is_null = false) {
    const std::uint64_t* validity = values.validity();
    char** end = ends_.data();
    std::size_t row = 0;
    for (const Cell& cell : values.cells<Cell>()) {
      bool is_null = validity != nullptr && (validity[row / 64] >> (row % 64) & 1) == 0;
      if constexpr (std::is_same_v<Cell, Text>) is_null = is_null || (empty_is_null && cell.empty());
      end[row] = is_null ? put_byte(end[row], 0, flip) : put(end[row], cell);
      ++row;
    }
  }

  void write_texts(const KeyPart& part, std::uint8_t flip, bool open_ended) {
    const auto each = [&](auto put) { write_each<Text>(part.values, flip, put, part.rule->empty_means_null()); };
    if (part.rule->is_collated()) {
      each([=](char* to, const Text& key) { return put_bytes(put_byte(to, 1, flip), key.view(), flip); });
    } else if (part.rule->type() == Type::Binary) {
      each([=](char* to, const Text& bytes) {
        return put_bytes(put_integer(to, static_cast<std::int64_t>(bytes.size()), flip), bytes.view(), flip ^ 0x80);
      });
    } else if (part.rule->type() == Type::InternetAddress) {
      each([=](char* to, const Text& address) {
        to = std::fill_n(put_byte(to, 1, flip), address_bytes - std::min(address.size(), address_bytes), flip);
        return put_bytes(to, address.view(), flip);
      });
    } else {
      each([=](char* to, const Text& text) { return put_cell(to, text, flip, open_ended); });
    }
  }

  std::vector<std::size_t> starts_;
  std::vector<char*> ends_;
  Buffer slots_;
};

}

Column write_keys(const std::vector<KeyPart>& parts, std::size_t rows) {
  KeyWriter writer(parts, rows);
  for (const KeyPart& part : parts) writer.write(part, &part == &parts.back());
  return writer.finish();
}

}
