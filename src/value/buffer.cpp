#include "samovar/buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <utility>

#include "samovar/sdk/large_vector.h"

namespace samovar {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::size_t largest_small_page = std::size_t{64} << 10;

std::size_t mapped_size(std::size_t size) { return (size / largest_small_page + 1) * largest_small_page; }

}

void* allocate_block(std::size_t size) {
  if (size < huge_page) return ::operator new(size);
  const std::size_t mapped = mapped_size(size);
  void* start = mmap(nullptr, mapped + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  const std::size_t before = -reinterpret_cast<std::uintptr_t>(start) % huge_page;
  char* block = static_cast<char*>(start) + before;
  if (before > 0) munmap(start, before);
  munmap(block + mapped, huge_page - before);
  madvise(block, size / huge_page * huge_page, MADV_HUGEPAGE);
  return block;
}

void free_block(void* block, std::size_t size) noexcept {
  if (size < huge_page) return ::operator delete(block);
  munmap(block, mapped_size(size));
}

Buffer::Buffer(std::size_t size)
    : data_(static_cast<char*>(allocate_block(size + padding)),
            [size](char* data) { free_block(data, size + padding); }),
      size_(size) {}

Buffer::Buffer(const std::shared_ptr<const void>& owner, const void* data, std::size_t size)
    : data_(owner, static_cast<char*>(const_cast<void*>(data))), size_(size) {}

void Arena::pin(const Buffer& buffer) {
  const auto same = [&](const Buffer& held) { return held.data() == buffer.data() && held.size() >= buffer.size(); };
  if (std::none_of(buffers_.rbegin(), buffers_.rend(), same)) buffers_.push_back(buffer);
}

std::vector<Buffer> Arena::release() {
  next_ = end_ = nullptr;
  block_size_ = 0;
  return std::exchange(buffers_, {});
}

void Arena::grow(std::size_t most) {
  constexpr std::size_t first_block = 1024;
  constexpr std::size_t largest_block = std::size_t{256} << 10;
  block_size_ = std::clamp(block_size_ * 4, first_block, largest_block);
  const Buffer& block = buffers_.emplace_back(std::max(block_size_, most + 1));
  next_ = block.data();
  end_ = next_ + block.size();
}

}
