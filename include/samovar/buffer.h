#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "samovar/cells.h"

namespace SAMOVAR_API samovar {

/// A reference-counted block of memory. Whoever allocates it fills it; once shared it is only read.
class Buffer {
 public:
  /// An allocated buffer may be read and written this many bytes past its size, for the sake of wide moves.
  static constexpr std::size_t padding = 64;

  Buffer() = default;
  /// Uninitialised and aligned for any cell.
  explicit Buffer(std::size_t size);
  /// Memory that `owner` keeps alive. It has no padding.
  Buffer(const std::shared_ptr<const void>& owner, const void* data, std::size_t size);

  char* data() const { return data_.get(); }
  std::size_t size() const { return size_; }

 private:
  std::shared_ptr<char> data_;
  std::size_t size_ = 0;
};

/// Holds the bytes that cells point to: new ones that it copies, and other buffers that it keeps alive.
class Arena {
 public:
  /// A cell for a copy of the bytes.
  Text text(std::string_view bytes) { return Text(bytes.size() <= Text::inline_capacity ? bytes : copy(bytes)); }

  std::string_view copy(std::string_view bytes) {
    char* to = reserve(bytes.size());
    next_ += bytes.copy(to, bytes.size());
    return {to, bytes.size()};
  }

  /// Room to write up to `most` bytes in place. `commit` turns the first `size` of them into a cell.
  char* reserve(std::size_t most) {
    if (most >= static_cast<std::size_t>(end_ - next_)) grow(most);
    return next_;
  }
  Text commit(std::size_t size) {
    const Text cell({next_, size});
    next_ += cell.is_inline() ? 0 : size;
    return cell;
  }

  /// Keeps a buffer alive, so that cells may point into it.
  void pin(const Buffer& buffer);
  const std::vector<Buffer>& buffers() const { return buffers_; }
  /// Hands the buffers over and leaves the arena empty.
  std::vector<Buffer> release();

 private:
  void grow(std::size_t most);

  std::vector<Buffer> buffers_;
  char* next_ = nullptr;
  char* end_ = nullptr;
  std::size_t block_size_ = 0;
};

}
