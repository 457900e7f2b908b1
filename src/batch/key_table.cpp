#include "samovar/sdk/key_table.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "samovar/error.h"

namespace samovar {
namespace {

constexpr std::size_t most_keys = std::size_t{1} << 31;
/// How many keys have their memory requested before the first is looked at.
constexpr std::size_t prefetch_run = 128;

std::uint64_t folded_product(std::uint64_t a, std::uint64_t b) {
  const __uint128_t product = static_cast<__uint128_t>(a) * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

}

std::uint64_t KeyTable::hash(const Text& key) {
  if (!key.is_inline()) return XXH3_64bits(key.data(), key.size());
  const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(key);
  return folded_product(folded_product(words[0] ^ 0x2d358dccaa6c78a5, 0x8bb84b93962eacc9) ^ words[1],
                        0x9e3779b97f4a7c15);
}

std::size_t KeyTable::memory() const {
  std::size_t bytes = slots_.capacity() * sizeof(Slot) + keys_.capacity() * sizeof(Text);
  for (const Buffer& buffer : long_keys_.buffers()) bytes += buffer.size();
  return bytes;
}

inline std::size_t KeyTable::locate(const Text& key, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
    const Slot slot = slots_[at];
    if (slot.id == no_row || (slot.hash == hash && keys_[slot.id] == key)) return at;
  }
}

template <class Visit>
void KeyTable::prefetched(std::span<const Text> keys, Visit visit) const {
  std::array<std::uint32_t, prefetch_run> hashes;
  for (std::size_t first = 0; first < keys.size(); first += prefetch_run) {
    const std::size_t count = std::min(prefetch_run, keys.size() - first);
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t i = 0; i < count; ++i) {
      hashes[i] = static_cast<std::uint32_t>(hash(keys[first + i]));
      __builtin_prefetch(&slots_[hashes[i] & mask]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t home = hashes[i] & mask;
      const std::uint32_t likely = slots_[(home + (slots_[home].hash == hashes[i] ? 0 : 1)) & mask].id;
      __builtin_prefetch(keys_.data() + (likely == no_row ? 0 : likely));
    }
    for (std::size_t i = 0; i < count; ++i) visit(first + i, hashes[i]);
  }
}

std::uint32_t KeyTable::add(const Text& key, std::uint32_t hash) {
  if (keys_.size() * 2 >= slots_.size()) grow();
  const auto id = static_cast<std::uint32_t>(keys_.size());
  slots_[locate(key, hash)] = {hash, id};
  keys_.push_back(key.is_inline() ? key : long_keys_.text(key.view()));
  return id;
}

void KeyTable::grow() {
  if (keys_.size() >= most_keys) fail(ErrorKind::Failure, "more than {} different keys in one table", most_keys);
  const LargeVector<Slot> old = std::exchange(slots_, LargeVector<Slot>(slots_.size() * 2));
  const std::size_t mask = slots_.size() - 1;
  for (const Slot slot : old) {
    if (slot.id == no_row) continue;
    std::size_t at = slot.hash & mask;
    while (slots_[at].id != no_row) at = (at + 1) & mask;
    slots_[at] = slot;
  }
}

Selection KeyTable::insert(std::span<const Text> keys, Selection* added) {
  Selection ids(keys.size());
  prefetched(keys, [&](std::size_t row, std::uint32_t hash) {
    ids[row] = slots_[locate(keys[row], hash)].id;
    if (ids[row] != no_row) return;
    ids[row] = add(keys[row], hash);
    if (added != nullptr) added->push_back(static_cast<std::uint32_t>(row));
  });
  return ids;
}

Selection KeyTable::find(std::span<const Text> keys) const {
  Selection ids(keys.size());
  prefetched(keys, [&](std::size_t row, std::uint32_t hash) { ids[row] = slots_[locate(keys[row], hash)].id; });
  return ids;
}

std::uint32_t KeyTable::insert(const Text& key) {
  const std::uint32_t id = find(key);
  return id != no_row ? id : add(key, static_cast<std::uint32_t>(hash(key)));
}

std::uint32_t KeyTable::find(const Text& key) const {
  return slots_[locate(key, static_cast<std::uint32_t>(hash(key)))].id;
}

}
