#pragma once

#include <cstddef>
#include <vector>

#include "samovar/api.h"

namespace SAMOVAR_API samovar {

/// Memory that is aligned for any cell. A large block gets huge pages, which spare sorts and hash tables most of their
/// faults and TLB misses, and goes back to the system when it is freed, which keeps a spilling run within its budget.
void* allocate_block(std::size_t size);
void free_block(void* block, std::size_t size) noexcept;

template <class Item>
struct BlockAllocator {
  using value_type = Item;  // NOLINT(readability-identifier-naming): the standard library's name

  BlockAllocator() = default;
  template <class Other>
  explicit BlockAllocator(const BlockAllocator<Other>& /*other*/) {}

  Item* allocate(std::size_t count) { return static_cast<Item*>(allocate_block(count * sizeof(Item))); }
  void deallocate(Item* items, std::size_t count) { free_block(items, count * sizeof(Item)); }
  friend bool operator==(BlockAllocator, BlockAllocator) = default;
};

/// For an array that may grow to millions of items, such as one for each key of a table.
template <class Item>
using LargeVector = std::vector<Item, BlockAllocator<Item>>;

}
