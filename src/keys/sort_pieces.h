#pragma once

#include <memory>
#include <vector>

#include "samovar/batch.h"

namespace samovar {

/// Some rows of a batch whose last column holds their keys.
struct Piece {
  std::shared_ptr<const Batch> batch;
  std::size_t first = 0;
  std::size_t count = 0;

  std::span<const Text> keys() const { return batch->columns().back().cells<Text>().subspan(first, count); }
};

/// How sorted rows are cut into batches.
struct Cut {
  Layout layout;  ///< That of the pieces, with or without the keys.
  std::size_t first_rows = 0;
  std::size_t rows = 0;
  /// The batches share a few large allocations, which are far cheaper to come by but are only freed together.
  bool packed = false;
};

/// The rows of all the pieces in key order, ties in the order given, as batches that own their text. It works a column
/// at a time, so it is fast while one column of the pieces fits the processor's cache.
std::vector<Batch> sort_pieces(const std::vector<Piece>& pieces, const Cut& cut);

}
