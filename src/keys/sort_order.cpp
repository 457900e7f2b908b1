// A radix sort from the most significant end. It sorts by eight bytes of each key, then goes on to the next eight only
// where those tie.
#include <array>
#include <numeric>
#include <utility>

#include "samovar/sdk/sorter.h"

namespace samovar {
namespace {

struct Entry {
  std::uint64_t word;
  std::uint32_t row;
  bool goes_on;  ///< Whether the key fills the word. Keys that tie in their padding are equal.
};
using Entries = std::span<Entry>;

constexpr std::size_t word_bytes = sizeof(Entry::word);
constexpr std::size_t insertion_limit = 16;
constexpr int widest_digit = 11;

/// The bytes from `depth` on, padded with zeros.
std::uint64_t word_at(const Text& key, std::size_t depth) {
  const std::size_t size = std::max(key.size(), Text::inline_capacity);
  if (depth >= size) return 0;
  const std::size_t at = std::min(depth, size - word_bytes);
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, key.data() + at, word_bytes);
  return __builtin_bswap64(bytes) << (8 * (depth - at));
}

void read_word(const Text& key, std::size_t depth, Entry& entry) {
  entry.word = word_at(key, depth);
  entry.goes_on = key.size() >= depth + word_bytes;
}

/// Entries whose keys agree in their first `depth` bytes.
struct Tie {
  Entries entries;
  std::size_t depth;
};

/// Passes over all that the keys have in common, which for addresses and paths is many words.
void deepen(Tie& tie, std::span<const Text> keys) {
  std::string_view common = keys[tie.entries.front().row].view().substr(tie.depth);
  for (const Entry& entry : tie.entries) {
    if (common.empty()) return;
    const std::string_view key = keys[entry.row].view();
    const std::string_view rest = key.substr(std::min(tie.depth, key.size()));
    if (rest.starts_with(common)) continue;
    common = {common.begin(), std::mismatch(common.begin(), common.end(), rest.begin(), rest.end()).first};
  }
  tie.depth += common.size();
}

/// Adds the stretches of a sorted tie that only their keys' next words can order.
void find_ties(const Tie& sorted, std::span<const Text> keys, std::vector<Tie>& ties) {
  const Entries entries = sorted.entries;
  for (std::size_t first = 0, end = 1; first < entries.size(); first = end++) {
    while (end < entries.size() && entries[end].word == entries[first].word) ++end;
    if (end - first == 1 || !entries[first].goes_on) continue;
    ties.push_back({entries.subspan(first, end - first), sorted.depth + word_bytes});
    if (end - first == entries.size()) deepen(ties.back(), keys);
  }
}

void insertion_sort(Entries entries) {
  for (std::size_t next = 1; next < entries.size(); ++next) {
    const Entry entry = entries[next];
    std::size_t place = next;
    for (; place > 0 && entry.word < entries[place - 1].word; --place) entries[place] = entries[place - 1];
    entries[place] = entry;
  }
}

/// Leaves only stretches of up to `insertion_limit` entries out of order.
void distribute(Entries entries, Entry* spare) {
  std::uint64_t least = UINT64_MAX;
  std::uint64_t greatest = 0;
  bool ascending = true;
  for (const Entry& entry : entries) {
    ascending &= entry.word >= greatest;
    least = std::min(least, entry.word);
    greatest = std::max(greatest, entry.word);
  }
  if (ascending) return;

  const int digit_bits = std::min(widest_digit, static_cast<int>(std::bit_width(entries.size())));
  const int shift = std::max(0, static_cast<int>(std::bit_width(greatest - least)) - digit_bits);
  std::array<std::uint32_t, 1 << widest_digit> counters;  // NOLINT(*-member-init): only the part in use is cleared
  const std::span places(counters.data(), ((greatest - least) >> shift) + 1);
  std::fill(places.begin(), places.end(), 0);
  for (const Entry& entry : entries) ++places[(entry.word - least) >> shift];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  for (const Entry& entry : entries) spare[places[(entry.word - least) >> shift]++] = entry;
  std::copy_n(spare, entries.size(), entries.begin());
  if (shift == 0) return;

  std::uint32_t first = 0;
  for (const std::uint32_t end : places) {
    if (end - first > insertion_limit) distribute(entries.subspan(first, end - first), spare);
    first = end;
  }
}

}

Selection sort_order(std::span<const Text> keys) {
  // Two buffers, since one of twice the size would be mapped afresh for each round of a Sorter.
  const Buffer memory(keys.size() * sizeof(Entry));
  const Buffer spare(memory.size());
  const Entries all(reinterpret_cast<Entry*>(memory.data()), keys.size());
  for (std::uint32_t row = 0; row < all.size(); ++row) all[row].row = row;

  std::vector<Tie> ties{{all, 0}};
  while (!ties.empty()) {
    // Apart from the sorting, so that the cache misses of many small ties overlap.
    for (const Tie& tie : ties) {
      for (Entry& entry : tie.entries) read_word(keys[entry.row], tie.depth, entry);
    }
    for (const Tie& tie : std::exchange(ties, {})) {
      if (tie.entries.size() > insertion_limit) distribute(tie.entries, reinterpret_cast<Entry*>(spare.data()));
      insertion_sort(tie.entries);
      find_ties(tie, keys, ties);
    }
  }

  Selection order(all.size());
  std::transform(all.begin(), all.end(), order.begin(), [](const Entry& entry) { return entry.row; });
  return order;
}

}
