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
  /// Null for a run in memory. Disk space comes back when the last run of a file goes: giving it back block by block
  /// makes some file systems wait for the device each time.
  std::shared_ptr<SpillFile> file;

  void append(std::vector<Batch> sorted);
  /// Does nothing if the run is spilled already.
  void spill(const std::shared_ptr<SpillFile>& to);
  std::size_t resident_bytes() const;
  std::size_t largest_spilled_block() const;
};

/// Cuts sorted runs into consecutive ranges of keys, so that merging them is sorting each range on its own. Among equal
/// keys an earlier run comes first. It holds at most one block of each run between calls.
class RunMerge {
 public:
  explicit RunMerge(std::vector<SortedRun> runs);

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
  static Piece rest_of_block(Cursor& cursor);
  static void take_up_to(Cursor& cursor, std::string_view bound, bool inclusive, std::vector<Piece>& pieces);

  std::vector<Cursor> cursors_;
  std::vector<std::size_t> fences_;  ///< A heap of the runs that have more blocks, by where their next one ends.
};

}
