#include "samovar/expr/search.h"

#include <algorithm>
#include <array>
#include <bit>

#include "samovar/expr/map_text.h"

namespace samovar {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

bool is_plain(std::string_view pattern, const RegexFlags& flags) {
  const bool has_case = std::any_of(pattern.begin(), pattern.end(), [](unsigned char byte) {
    return byte >= 0x80 || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
  });
  const bool has_syntax = flags.comments || pattern.find_first_of(R"(\^$.|?*+()[{)") != nowhere;
  return (flags.literal || !has_syntax) && !(flags.ignore_case && has_case);
}

/// Such as `[^0-9]` or `\s+`.
bool is_one_class(std::string_view pattern, const RegexFlags& flags) {
  if (flags.literal || flags.comments) return false;
  if (pattern.ends_with('+')) pattern.remove_suffix(1);
  if (pattern.size() == 2) return pattern[0] == '\\' && std::string_view("dDsSwW").find(pattern[1]) != nowhere;
  return pattern.starts_with('[') && pattern.find(']') + 1 == pattern.size();
}

/// Builds a text in reused memory, with less work for each piece than std::string.
class Pieces {
 public:
  void clear() { size_ = 0; }
  void add(std::string_view piece) {
    if (size_ + piece.size() > bytes_.size()) bytes_.resize(2 * (size_ + piece.size()));
    size_ += piece.copy(bytes_.data() + size_, piece.size());
  }
  std::string_view text() const { return {bytes_.data(), size_}; }

 private:
  std::string bytes_;
  std::size_t size_ = 0;
};

}

/// What a character class does with ASCII, learnt by asking the matcher. Other text is left to the matcher.
class TextSearch::ByteClass {
 public:
  explicit ByteClass(Matcher& matcher) : repeats_(matcher.regex().pattern().ends_with('+')) {
    for (std::size_t byte = 0; byte < 0x80; ++byte) {
      members_[byte] = matcher.matches(std::string(1, static_cast<char>(byte)));
      if (!members_[byte]) continue;
      if (byte == 0 || !members_[byte - 1]) ranges_.push_back({Block{} + static_cast<signed char>(byte), Block{}});
      ranges_.back().last = Block{} + static_cast<signed char>(byte);
    }
  }

  bool has(char byte) const { return members_[static_cast<unsigned char>(byte)]; }

  /// The first byte that is a member or not ASCII, or the text's size.
  std::size_t find(std::string_view text) const {
    std::size_t at = 0;
    if (text.size() < sizeof(Block)) {
      while (at < text.size() && !has(text[at]) && (text[at] & 0x80) == 0) ++at;
      return at;
    }
    for (const std::size_t last = text.size() - sizeof(Block);; at = std::min(at + sizeof(Block), last)) {
      const std::size_t offset = find_in_block(text.data() + at);
      if (offset < sizeof(Block) || at == last) return at + offset;
    }
  }

  /// The size of the match that starts the text.
  std::size_t match_size(std::string_view text) const {
    std::size_t size = 1;
    while (repeats_ && size < text.size() && has(text[size])) ++size;
    return size;
  }

 private:
  using Block [[gnu::vector_size(16)]] = signed char;
  struct Range {
    Block first;
    Block last;
  };

  std::size_t find_in_block(const char* bytes) const {
    static_assert(std::endian::native == std::endian::little);
    Block block;
    std::memcpy(&block, bytes, sizeof block);
    Block hits = block < 0;
    for (const Range& range : ranges_) hits |= (block >= range.first) & (block <= range.last);
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(hits);
    return (halves[0] != 0 ? std::countr_zero(halves[0]) : 64 + std::countr_zero(halves[1])) / 8;
  }

  bool repeats_;
  std::array<bool, 0x100> members_{};
  std::vector<Range> ranges_;
};

TextSearch::TextSearch(std::string_view pattern, const RegexFlags& flags)
    : matcher_(Regex(pattern, flags)),
      plain_(is_plain(pattern, flags) ? pattern : ""),
      class_(is_one_class(pattern, flags) ? std::make_shared<ByteClass>(matcher_) : nullptr) {}

Column TextSearch::replace_all(const Column& texts, const Replacement& replacement) {
  std::string matched;
  const auto by_matcher = [&](const Text& cell, std::size_t row, ColumnBuilder& result) {
    if (cell.empty() && texts.is_null(row)) return cell;
    matched.clear();
    return matcher_.replace_all(cell.view(), replacement, matched) ? result.arena().text(matched) : cell;
  };
  const auto constant = replacement.constant();
  if (!constant || (plain_.empty() && !class_)) return map_cells(texts, by_matcher);

  Pieces out;
  return map_cells(texts, [&](const Text& cell, std::size_t row, ColumnBuilder& result) {
    std::string_view rest = cell.view();
    out.clear();
    for (std::size_t at = 0; (at = class_ ? class_->find(rest) : rest.find(plain_)) < rest.size();) {
      if (class_ && !class_->has(rest[at])) return by_matcher(cell, row, result);
      out.add(rest.substr(0, at));
      out.add(*constant);
      rest.remove_prefix(at + (class_ ? class_->match_size(rest.substr(at)) : plain_.size()));
    }
    if (rest.size() == cell.size()) return cell;
    out.add(rest);
    return result.arena().text(out.text());
  });
}

void TextSearch::split(std::string_view text, std::vector<std::string_view>& parts) {
  if (plain_.empty()) return matcher_.split(text, -1, parts);
  parts.clear();
  for (std::size_t at = text.find(plain_); at != nowhere; at = text.find(plain_)) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + plain_.size());
  }
  parts.push_back(text);
}

}
