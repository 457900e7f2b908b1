#include "keys/run_merge.h"

#include <algorithm>
#include <utility>

#include "samovar/sdk/batch_store.h"

namespace samovar {

RunBlock::RunBlock(Batch sorted)
    : batch(std::make_shared<const Batch>(std::move(sorted))),
      rows(batch->rows()),
      bytes(retained_bytes(*batch)),
      first_key(batch->columns().back().cells<Text>().front().view()),
      last_key(batch->columns().back().cells<Text>().back().view()) {}

void RunBlock::spill(SpillFile& file) {
  ticket = file.write(*std::exchange(batch, nullptr));
  bytes = std::max(bytes, ticket.bytes);
}

void SortedRun::append(std::vector<Batch> sorted) {
  for (Batch& batch : sorted) {
    RunBlock& block = blocks.emplace_back(std::move(batch));
    if (file) block.spill(*file);
  }
}

void SortedRun::spill(const std::shared_ptr<SpillFile>& to) {
  if (file) return;
  file = to;
  for (RunBlock& block : blocks) block.spill(*file);
}

std::size_t SortedRun::resident_bytes() const {
  std::size_t total = 0;
  for (const RunBlock& block : blocks) total += block.batch ? block.bytes : 0;
  return total;
}

std::size_t SortedRun::largest_spilled_block() const {
  std::size_t largest = 0;
  for (const RunBlock& block : blocks) largest = std::max(largest, block.batch ? 0 : block.bytes);
  return largest;
}

RunMerge::RunMerge(std::vector<SortedRun> runs) {
  for (SortedRun& run : runs) {
    fences_.push_back(cursors_.size());
    cursors_.push_back({std::move(run)});
  }
  std::make_heap(fences_.begin(), fences_.end(), [this](auto a, auto b) { return ends_later(a, b); });
}

std::vector<Piece> RunMerge::next_range(std::size_t most_bytes, std::size_t most_rows) {
  const auto later = [this](auto a, auto b) { return ends_later(a, b); };
  std::string bound;
  std::size_t bound_run = 0;
  for (std::size_t bytes = 0, rows = 0; bytes < most_bytes && rows < most_rows && !is_done();) {
    std::pop_heap(fences_.begin(), fences_.end(), later);
    bound_run = fences_.back();
    Cursor& cursor = cursors_[bound_run];
    const RunBlock& block = cursor.run.blocks[cursor.whole_blocks++];
    bytes += block.bytes;
    rows += block.rows;
    bound = block.last_key;
    if (cursor.whole_blocks == cursor.run.blocks.size()) {
      fences_.pop_back();
    } else {
      std::push_heap(fences_.begin(), fences_.end(), later);
    }
  }

  std::vector<Piece> pieces;
  for (std::size_t run = 0; run < cursors_.size(); ++run) {
    Cursor& cursor = cursors_[run];
    for (; cursor.whole_blocks > 0; --cursor.whole_blocks) {
      pieces.push_back(rest_of_block(cursor));
      cursor.run.blocks.pop_front();
      cursor.taken_rows = 0;
    }
    if (!cursor.run.blocks.empty()) take_up_to(cursor, bound, run < bound_run, pieces);
  }
  return pieces;
}

bool RunMerge::ends_later(std::size_t run, std::size_t other) const {
  const auto fence = [this](std::size_t index) -> const std::string& {
    return cursors_[index].run.blocks[cursors_[index].whole_blocks].last_key;
  };
  const int order = fence(run).compare(fence(other));
  return order != 0 ? order > 0 : run > other;
}

Piece RunMerge::rest_of_block(Cursor& cursor) {
  RunBlock& block = cursor.run.blocks.front();
  if (!block.batch) block.batch = std::make_shared<const Batch>(cursor.run.file->read(block.ticket));
  return {block.batch, cursor.taken_rows, block.rows - cursor.taken_rows};
}

void RunMerge::take_up_to(Cursor& cursor, std::string_view bound, bool inclusive, std::vector<Piece>& pieces) {
  const auto belongs = [&](std::string_view key) { return inclusive ? key <= bound : key < bound; };
  if (!belongs(cursor.run.blocks.front().first_key)) return;
  Piece piece = rest_of_block(cursor);
  const auto keys = piece.keys();
  piece.count = std::partition_point(keys.begin(), keys.end(), [&](const Text& key) { return belongs(key.view()); }) -
                keys.begin();
  cursor.taken_rows += piece.count;
  if (piece.count > 0) pieces.push_back(std::move(piece));
}

}
