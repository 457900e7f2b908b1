#include "samovar/buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <utility>

namespace samovar {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Large blocks bypass malloc: huge pages spare sorts and hash tables most of their faults and TLB misses, and the
/// memory goes back to the system at once, which keeps a spilling run within its budget.
std::shared_ptr<char> map_huge(std::size_t size) {
  const std::size_t mapped = size + huge_page;
  void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  void* aligned = start;
  std::size_t space = mapped;
  std::align(huge_page, size, aligned, space);
  madvise(aligned, size / huge_page * huge_page, MADV_HUGEPAGE);
  return {static_cast<char*>(aligned), [start, mapped](char* /*data*/) { munmap(start, mapped); }};
}

}

Buffer::Buffer(std::size_t size) : size_(size) {
  if (size >= huge_page) {
    data_ = map_huge(size + padding);
  } else {
    data_ = {static_cast<char*>(::operator new(size + padding)), [](char* data) { ::operator delete(data); }};
  }
}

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
