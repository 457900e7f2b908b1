#include "reader/blocks.h"

#include <algorithm>
#include <cstring>

#include "samovar/error.h"

namespace samovar::text {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
/// For the first block, so that a small file takes little memory, and for slow sources.
constexpr std::size_t small_block = std::size_t{60} << 10;
/// How far from its end a block is searched for an open enclosure.
constexpr std::size_t look_back = 8192;

/// `rfind`, but vectorised.
std::size_t find_last(std::string_view text, char byte) {
  const void* found = memrchr(text.data(), byte, text.size());
  return found == nullptr ? nowhere : static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

/// Up to and with the last line end; empty if there is none.
std::string_view whole_lines(std::string_view text) {
  const std::size_t feed = find_last(text, '\n');
  return text.substr(0, (feed != nowhere ? feed : find_last(text, '\r')) + 1);
}

/// Where an enclosure is that the lines seem to leave open, judging by the last one that is not doubled.
std::size_t find_open_enclosure(std::string_view lines, const Dialect& dialect) {
  const std::size_t start = lines.size() - std::min(lines.size(), look_back);
  const auto is_edge = [&](char byte) {
    return byte == '\n' || byte == '\r' || dialect.separator.find(byte) != nowhere;
  };
  for (std::size_t end = lines.size();;) {
    const std::size_t found = find_last(lines.substr(start, end - start), dialect.enclosure[0]);
    if (found == nowhere) return nowhere;
    const std::size_t after = start + found + 1;
    for (end = after; end > start && lines[end - 1] == dialect.enclosure[0];) --end;
    if ((after - end) % 2 == 1) return end > 0 && is_edge(lines[end - 1]) && !is_edge(lines[after]) ? end : nowhere;
  }
}

std::size_t likely_record_end(std::string_view text, const Dialect& dialect) {
  std::string_view lines = whole_lines(text);
  while (dialect.enclosure.size() == 1 && !lines.empty()) {
    const std::size_t open = find_open_enclosure(lines, dialect);
    if (open == nowhere) break;
    lines = whole_lines(lines.substr(0, open));
  }
  return lines.size();
}

}

BlockReader::BlockReader(std::unique_ptr<ByteSource> source, std::size_t block_size)
    : source_(std::move(source)), block_size_(block_size), is_slow_(!source_->progress()) {}

Block BlockReader::next(const Dialect& dialect) {
  const std::size_t room = position_ == 0 || is_slow_ ? std::min(block_size_, small_block) : block_size_;
  const Buffer buffer(Block::lead + room);
  char* start = buffer.data() + Block::lead;
  std::size_t size = tail_.copy(start, tail_.size());
  size += read({start + size, room - size});
  const std::string_view text(start, size);

  const std::size_t likely = ended_ || is_slow_ ? size : likely_record_end(text, dialect);
  const std::size_t cut = likely > size / 2 ? likely : size;
  tail_ = text.substr(cut);
  position_ += cut;
  return {buffer, text.substr(0, cut), position_ - cut, ended_ && !failure_};
}

std::size_t BlockReader::read(std::span<char> into) {
  std::size_t size = 0;
  try {
    do {
      const std::size_t added = source_->read(into.subspan(size));
      size += added;
      ended_ = added == 0;
    } while (!ended_ && !is_slow_ && size < into.size());
  } catch (const Error&) {
    failure_ = std::current_exception();
    ended_ = true;
  }
  return size;
}

void BlockReader::throw_failure() const {
  if (failure_) std::rethrow_exception(failure_);
}

}
