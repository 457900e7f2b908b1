#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "samovar/column.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/conventions.h"

namespace SAMOVAR_API samovar {

/// Java's `hashCode()` of a value, and for null Kettle's constant for the type. Stored hashes rest on it.
std::int32_t java_hash(const Column& values, std::size_t row, const Conventions& conventions);

/// Puts items with distinct names in the order in which Java's HashMap would give them back.
template <class Item>
void order_as_hash_map(std::vector<Item>& items, std::string Item::*name) {
  std::size_t buckets = 16;
  while (items.size() * 4 > buckets * 3) buckets *= 2;
  const auto bucket = [&](const Item& item) {
    const auto hash = static_cast<std::uint32_t>(java_hash(item.*name));
    return (hash ^ hash >> 16) % buckets;
  };
  std::stable_sort(items.begin(), items.end(), [&](const Item& a, const Item& b) { return bucket(a) < bucket(b); });
}

}
