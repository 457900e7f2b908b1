#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "samovar/sdk/compare.h"
#include "samovar/sdk/gather.h"

namespace SAMOVAR_API samovar {

/// Turns some fields of each row into one key: bytes that are equal, and order as unsigned bytes, exactly as a
/// Comparator finds the fields, first to last. Padding keys with zero bytes keeps that true. A number takes at most 9
/// bytes and a String at most one more than its text, so most keys fit in their cell.
/// Immutable, cheap to copy and safe to share between threads.
class KeyEncoder {
 public:
  /// Each of the fields at `indexes` under its own rules.
  KeyEncoder(const RowMeta& fields, const std::vector<std::size_t>& indexes, const Conventions& conventions);
  /// Each under the matching one of `rules`: converted to that type, then under that Ordering, trimming and padding.
  /// Encoders with the same rules give keys that can meet. A rule that has only a type tells all values apart.
  KeyEncoder(const RowMeta& fields, const std::vector<std::size_t>& indexes, const std::vector<ValueMeta>& rules,
             const Conventions& conventions);

  /// A Binary column without nulls. A value that does not convert is reported and counts as null.
  Column encode(const Batch& batch, RowErrors& errors) const;
  /// Throws a Data error instead.
  Column encode(const Batch& batch) const;

  /// The key fields of a row for a message, such as: id = '7', name = null.
  std::string describe(const Batch& batch, std::size_t row) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

/// -1, 0 or 1. Equality alone is `a == b`.
inline int compare_keys(const Text& a, const Text& b) {
  if (!a.is_inline() || !b.is_inline()) return compare_cells(a.view().compare(b.view()), 0);
  const auto word = [](const Text& key, std::size_t offset) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, key.data() + offset, sizeof bytes);
    return __builtin_bswap64(bytes);
  };
  const std::size_t offset = word(a, 0) == word(b, 0) ? Text::inline_capacity - 8 : 0;
  return compare_cells(word(a, offset), word(b, offset));
}

/// Finds the runs of consecutive equal keys in a stream.
class RunFinder {
 public:
  /// The rows whose key differs from the one before, which for row 0 is the last key of the previous call. The first
  /// row of the stream starts a run.
  Selection starts(const Column& keys);

 private:
  std::optional<std::string> last_;
};

}
