#pragma once

#include <deque>
#include <string>
#include <vector>

#include "keys/sort_pieces.h"
#include "samovar/sdk/spill.h"

namespace samovar {

/// A batch of a sorted run, with its keys as the last column.
struct RunBlock {
  explicit RunBlock(Batch sorted);
  void spill(SpillFile& file);

  std::shared_ptr<const Batch> batch;  ///< Null once it is spilled.
  SpillFile::Ticket ticket;
  std::size_t rows;
  std::size_t bytes;
  std::string first_key;
  std::string last_key;
};

/// Sorted rows, all in memory or all spilled.
struct SortedRun {
  std::deque<RunBlock> blocks;

  std::size_t resident_bytes() const;
  std::size_t largest_spilled_block() const;
};

/// Cuts sorted runs into consecutive ranges of keys, so that merging them is sorting each range on its own. Among equal
/// keys an earlier run comes first. It holds at most one block of each run between calls.
class RunMerge {
 public:
  RunMerge(std::vector<SortedRun> runs, const SpillFile* file);

  bool is_done() const { return fences_.empty(); }
  /// The rows of the next range, by run: about as many as blocks of that many bytes or rows hold.
  std::vector<Piece> next_range(std::size_t most_bytes, std::size_t most_rows);

 private:
  struct Cursor {
    SortedRun run;
    std::size_t taken_rows = 0;    ///< Of the first block.
    std::size_t whole_blocks = 0;  ///< That lie wholly in the range being put together.
  };
  bool ends_later(std::size_t run, std::size_t other) const;
  Piece rest_of_block(Cursor& cursor) const;
  void take_up_to(Cursor& cursor, std::string_view bound, bool inclusive, std::vector<Piece>& pieces) const;

  std::vector<Cursor> cursors_;
  std::vector<std::size_t> fences_;  ///< A heap of the runs that have more blocks, by where their next one ends.
  const SpillFile* file_;
};

}
