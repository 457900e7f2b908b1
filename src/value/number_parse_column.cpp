#include <algorithm>
#include <bit>
#include <cstring>

#include "samovar/sdk/number_mask.h"
#include "value/digits.h"
#include "value/number_pattern.h"
#include "value/scaled.h"

// The tight loop for texts like "-123.45" and "($1,234.50)". Everything else goes to the general path, which it must
// agree with.
namespace samovar {
namespace {

static_assert(std::endian::native == std::endian::little);

struct Plain {
  std::uint64_t digits = 0;
  int scale = 0;
  bool negative = false;
};

/// Eight digit values, the first in the lowest byte.
std::uint64_t join_digits(std::uint64_t word) {
  word = (word * (10 << 8 | 1)) >> 8 & 0x00FF00FF00FF00FF;
  word = (word * (100 << 16 | 1)) >> 16 & 0x0000FFFF0000FFFF;
  return (word * (std::uint64_t{10000} << 32 | 1)) >> 32;
}

/// One to eight characters, which a cell holds inline.
[[gnu::always_inline]] inline bool read_word(const Text& cell, char point, Plain& plain) {
  std::uint64_t word = 0;
  std::memcpy(&word, reinterpret_cast<const char*>(&cell) + sizeof(std::uint32_t), sizeof word);
  plain.negative = static_cast<char>(word) == '-';
  const std::size_t unsigned_size = cell.size() - static_cast<int>(plain.negative);
  // A minus becomes a leading zero, like the bytes that the shift brings in.
  word ^= 0x3030303030303030 ^ static_cast<std::uint64_t>(plain.negative) * ('-' ^ '0');
  word <<= 64 - 8 * cell.size();
  const std::uint64_t others = ((word + 0x7676767676767676) | word) & 0x8080808080808080;
  if (others != 0) {
    const int bit = std::countr_zero(others) - 7;
    const bool is_point = (others & (others - 1)) == 0 && static_cast<char>(word >> bit) == (point ^ '0');
    if (!is_point || unsigned_size == 1) return false;
    const std::uint64_t before = (std::uint64_t{1} << bit) - 1;
    word = (word & before) << 8 | (word & ~before << 8);
    plain.scale = 7 - bit / 8;
  }
  plain.digits = join_digits(word);
  return unsigned_size > 0;
}

/// Up to 19 characters after the sign, so that the digits fit 64 bits.
[[gnu::always_inline]] inline bool read_longer(std::string_view text, char point, Plain& plain) {
  plain.negative = text.starts_with('-');
  if (text.empty() || text.size() > (plain.negative ? 20 : 19)) return false;
  const char* fraction = nullptr;
  for (const char& byte : text.substr(static_cast<int>(plain.negative))) {
    if (const auto digit = static_cast<unsigned char>(byte - '0'); digit <= 9) {
      plain.digits = plain.digits * 10 + digit;
    } else if (byte == point && fraction == nullptr) {
      fraction = &byte + 1;
    } else {
      return false;
    }
  }
  plain.scale = fraction == nullptr ? 0 : static_cast<int>(text.end() - fraction);
  return plain.digits <= INT64_MAX;
}

[[gnu::always_inline]] inline bool read_plain(const Text& cell, char point, Plain& plain) {
  return cell.size() - 1 < sizeof(std::uint64_t) ? read_word(cell, point, plain)
                                                 : read_longer(cell.view(), point, plain);
}

/// Takes off the affixes of one sign. False if the text lacks them.
bool undress(std::string_view& text, const NumberPattern::Affixes& affixes) {
  const std::size_t size = affixes.prefix.size() + affixes.suffix.size();
  const auto same = [](char a, char b) { return a == b; };  // spares the call of memcmp
  if (text.size() <= size || !std::equal(affixes.prefix.begin(), affixes.prefix.end(), text.begin(), same) ||
      !std::equal(affixes.suffix.rbegin(), affixes.suffix.rend(), text.rbegin(), same)) {
    return false;
  }
  text = text.substr(affixes.prefix.size(), text.size() - size);
  return true;
}

/// Whether the affixes and symbols cannot be taken for each other or for a part of the number.
bool has_clear_symbols(const NumberPattern& pattern) {
  const auto is_clear = [&](const std::string& affix) {
    return affix.find_first_of("0123456789E" + pattern.decimal + pattern.grouping) == std::string::npos;
  };
  const NumberPattern::Affixes& positive = pattern.positive;
  const NumberPattern::Affixes& negative = pattern.negative;
  return pattern.multiplier == 1 && !pattern.lenient && pattern.decimal.size() == 1 && pattern.grouping.size() == 1 &&
         pattern.decimal != pattern.grouping && positive != negative && is_clear(positive.prefix) &&
         is_clear(positive.suffix) && is_clear(negative.prefix) && is_clear(negative.suffix);
}

/// A number between its affixes, with a digit first and only whole groups.
[[gnu::noinline]] bool read_dressed(const NumberPattern& pattern, std::string_view text, Plain& plain) {
  plain = {.negative = undress(text, pattern.negative)};
  if ((!plain.negative && !undress(text, pattern.positive)) || text.size() > 18) return false;
  std::size_t at = 0;
  const auto take_digits = [&] {
    const std::size_t first = at;
    for (; at < text.size() && static_cast<unsigned char>(text[at] - '0') <= 9; ++at) {
      plain.digits = plain.digits * 10 + (text[at] - '0');
    }
    return static_cast<int>(at - first);
  };
  const auto take = [&](char symbol) {
    const bool found = at < text.size() && text[at] == symbol;
    at += found ? 1 : 0;
    return found;
  };
  if (take_digits() == 0) return false;
  while (pattern.group_size > 0 && take(pattern.grouping[0])) {
    if (take_digits() != pattern.group_size) return false;
  }
  if (take(pattern.decimal[0])) plain.scale = take_digits();
  return at == text.size();
}

std::int64_t with_sign(const Plain& plain, std::uint64_t size) {
  return static_cast<std::int64_t>(plain.negative ? -size : size);
}

bool store(const Plain& plain, std::int64_t& cell) {
  cell = with_sign(plain, plain.scale == 0 ? plain.digits : plain.digits / ten_to_64[plain.scale]);
  return true;
}

bool store(const Plain& plain, double& cell) {
  const double size = static_cast<double>(static_cast<std::int64_t>(plain.digits)) / ten_to_double[plain.scale];
  cell = std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | static_cast<std::uint64_t>(plain.negative) << 63);
  return plain.digits <= exact_in_double;
}

bool store(const Plain& plain, DecimalCell& cell) {
  cell = DecimalCell(with_sign(plain, plain.digits), plain.scale);
  return true;
}

[[gnu::noinline]] bool store_general(const NumberPattern& pattern, std::string_view text, ColumnBuilder& column,
                                     std::size_t row) {
  const std::optional<Value> value = parse_number(pattern, text, column.type());
  if (!value) return false;
  switch (column.type()) {
    case Type::Integer: column.cells<std::int64_t>()[row] = value->integer(); break;
    case Type::Number: column.cells<double>()[row] = value->number(); break;
    default: column.cells<DecimalCell>()[row] = value->decimal().to_cell(column.arena());
  }
  return true;
}

template <class Cell>
Column parse_all(const NumberPattern& pattern, std::span<const Text> texts, Type type,
                 std::vector<std::uint32_t>& failed) {
  ColumnBuilder column(type, texts.size());
  Cell* cells = column.cells<Cell>().data();
  const bool bare = pattern.is_bare();
  const bool is_clear = has_clear_symbols(pattern);
  const char point = pattern.decimal[0];
  for (std::size_t row = 0; row < texts.size(); ++row) {
    Plain plain;
    if (bare && read_plain(texts[row], point, plain) && store(plain, cells[row])) continue;
    if (!texts[row].empty()) {
      Plain dressed;
      if (is_clear && read_dressed(pattern, texts[row].view(), dressed) && store(dressed, cells[row])) continue;
      if (store_general(pattern, texts[row].view(), column, row)) continue;
      failed.push_back(static_cast<std::uint32_t>(row));
    }
    column.set_null(row);
  }
  return column.finish();
}

}

Column NumberMask::parse(const Column& texts, Type type, std::vector<std::uint32_t>& failed) const {
  switch (type) {
    case Type::Integer: return parse_all<std::int64_t>(*pattern_, texts.cells<Text>(), type, failed);
    case Type::Number: return parse_all<double>(*pattern_, texts.cells<Text>(), type, failed);
    default: return parse_all<DecimalCell>(*pattern_, texts.cells<Text>(), type, failed);
  }
}

}
