#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "samovar/sdk/gather.h"
#include "samovar/sdk/large_vector.h"

namespace SAMOVAR_API samovar {

/// The hash table: it numbers distinct keys 0, 1, 2... in the order of their first appearance, and its user keeps
/// whatever belongs to a key in arrays under that id.
///
/// A key is any bytes: the cells of a column encoded by sdk/keys.h, or those of a String column, where null counts as
/// empty. The table copies the keys that it keeps. Many threads may `find` at once while none inserts.
class KeyTable {
 public:
  std::size_t size() const { return keys_.size(); }
  /// The bytes held.
  std::size_t memory() const;
  const Text& key(std::uint32_t id) const { return keys_[id]; }

  /// The id of each key, which is added if it is new. The positions of the added keys are appended to `added`.
  Selection insert(std::span<const Text> keys, Selection* added = nullptr);
  /// The id of each key, or `no_row`, so that `gather` of the table's values gives null for a missing key.
  Selection find(std::span<const Text> keys) const;

  /// For work that is done a row at a time anyway.
  std::uint32_t insert(const Text& key);
  std::uint32_t find(const Text& key) const;

  /// The table places keys by the lower half, which leaves the upper half for partitioning.
  static std::uint64_t hash(const Text& key);

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t id = no_row;
  };

  template <class Visit>
  void prefetched(std::span<const Text> keys, Visit visit) const;
  /// The slot that has the key, or the free one where it belongs.
  std::size_t locate(const Text& key, std::uint32_t hash) const;
  std::uint32_t add(const Text& key, std::uint32_t hash);
  void grow();

  LargeVector<Slot> slots_ = LargeVector<Slot>(16);  ///< A power of two, at most half full.
  LargeVector<Text> keys_;
  Arena long_keys_;
};

}
