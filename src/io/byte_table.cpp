#include "io/byte_table.h"

#include <bit>
#include <cerrno>
#include <cstring>

#include "samovar/sdk/encoding.h"

namespace samovar {
namespace {

/// The output grows by steps, so that a text with many bad characters takes linear time.
constexpr std::size_t step = 4096;
constexpr std::size_t word_size = sizeof(std::uint64_t);

}

std::unique_ptr<const ByteTable> ByteTable::of(iconv_t decoder) {
  auto table = std::make_unique<ByteTable>();
  for (std::int16_t code = 0; code < 256; ++code) {
    Character& character = table->characters_[code];
    auto byte = static_cast<char>(code);
    char* from = &byte;
    char* to = character.utf8.data();
    std::size_t left = 1;
    std::size_t room = character.utf8.size();
    const int reason = iconv(decoder, &from, &left, &to, &room) == static_cast<std::size_t>(-1) ? errno : 0;
    iconv(decoder, nullptr, nullptr, &to, &room);
    const std::string_view text(character.utf8.data(), to);
    if (code < 0x80 && text != std::string_view(&byte, 1)) table->extends_ascii_ = false;
    if (reason == EILSEQ) continue;
    if (reason != 0 || utf16_length(text) != 1) return nullptr;

    character.size = static_cast<std::uint8_t>(text.size());
    std::size_t at = 0;
    const char32_t point = next_code_point(text, at);
    if (point >= table->bytes_.size()) table->bytes_.resize(point + 1, -1);
    table->bytes_[point] = code;
  }
  return table;
}

/// Copies whole words while they stay as they are, and returns how many bytes that held for. It may write a word more.
inline std::size_t ByteTable::copy_ascii(std::string_view text, char* out) const {
  std::size_t at = 0;
  for (; extends_ascii_ && at + word_size <= text.size(); at += word_size) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data() + at, word_size);
    std::memcpy(out + at, &word, word_size);
    if (const std::uint64_t high = word & 0x8080'8080'8080'8080) return at + std::countr_zero(high) / 8;
  }
  return at;
}

void ByteTable::decode(std::string_view& input, std::string& output) const {
  std::array<char, step * sizeof(Character)> buffer;
  for (bool is_valid = true; is_valid && !input.empty();) {
    const std::string_view bytes = input.substr(0, step);
    char* out = buffer.data();
    std::size_t at = 0;
    while (at < bytes.size()) {
      if (static_cast<signed char>(bytes[at]) >= 0) {
        const std::size_t copied = copy_ascii(bytes.substr(at), out);
        at += copied;
        out += copied;
        if (at == bytes.size()) break;
      }
      const Character character = characters_[static_cast<unsigned char>(bytes[at])];
      is_valid = character.size > 0;
      if (!is_valid) break;
      std::memcpy(out, &character, sizeof character);
      out += character.size;
      ++at;
    }
    output.append(buffer.data(), out - buffer.data());
    input.remove_prefix(at);
  }
}

void ByteTable::encode(std::string_view& input, std::string& output) const {
  std::array<char, step> buffer;
  for (bool exists = true; exists;) {
    const std::string_view text = input.substr(0, valid_utf8_size(input.substr(0, step)));
    char* out = buffer.data();
    std::size_t at = 0;
    while (at < text.size()) {
      const std::size_t copied = copy_ascii(text.substr(at), out);
      at += copied;
      out += copied;
      if (at == text.size()) break;
      std::size_t next = at;
      const char32_t point = next_code_point(text, next);
      if (point >= bytes_.size() || bytes_[point] < 0) break;
      *out++ = static_cast<char>(bytes_[point]);
      at = next;
    }
    output.append(buffer.data(), out - buffer.data());
    input.remove_prefix(at);
    exists = at == text.size() && at > 0;
  }
}

}
