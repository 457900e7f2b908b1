#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "reader/blocks.h"
#include "samovar/column.h"
#include "samovar/sdk/tasks.h"

namespace samovar::text {

/// The file and lines that some rows came from.
class LineOrigin : public RowOrigin {
 public:
  LineOrigin(std::string path, std::span<const Record> records);

  /// Blocks are converted before it is known on which line they start.
  void start_block_at(std::int64_t line) { first_line_ += line; }
  std::int64_t line(std::size_t row) const;
  std::string describe(std::optional<std::size_t> row) const override;

 private:
  std::string path_;
  std::int64_t first_line_;
  std::vector<std::uint32_t> offsets_;  ///< Empty if each row is on the next line.
};

/// Some records as columns.
struct Piece {
  std::size_t rows = 0;
  std::shared_ptr<LineOrigin> origin{};
  std::vector<Column> columns{};
  /// The reader starts each message with the file and line.
  RowErrors errors{};
  /// The first row that lacks fields, and the first with values past the header's last column.
  std::optional<std::size_t> short_row{};
  std::optional<std::size_t> long_row{};
};

/// What a step does with the records of a file.
class RecordHandler {
 public:
  virtual ~RecordHandler() = default;

  /// How many columns `convert` makes.
  virtual std::size_t width() const = 0;
  /// Whether `select` must see the blocks in order and once each, on the step's thread.
  virtual bool selects_in_order() const { return false; }
  /// Drops the records that are not rows. Returns false if nothing after them is wanted. Called on any thread.
  virtual bool select(Records& records) = 0;
  /// Adds the columns and the errors. Called on any thread.
  virtual void convert(const Records& records, std::span<const Record> rows, Piece& piece) const = 0;
  /// Gets the pieces in order, on the step's thread. Returns false if no more are wanted.
  virtual bool put(Piece& piece) = 0;
};

/// Reads one file. The step's thread only reads blocks; the pool tokenises, validates and converts each on the guess
/// that it starts with a record. Where the block before shows the guess wrong, that work is done again in order.
class RecordReader {
 public:
  static constexpr std::size_t max_record_size = std::size_t{64} << 20;

  /// With `checks_utf8`, text that is not valid UTF-8 is an error.
  RecordReader(std::unique_ptr<ByteSource> source, std::string path, bool checks_utf8,
               std::size_t block_size = BlockReader::usual_size);

  const std::string& path() const { return path_; }
  double progress() const { return blocks_.progress(); }
  /// The number of the line on which the text that has not been taken starts.
  std::int64_t line() const { return line_; }

  /// The next records, fewer only at the end of the file.
  Records take(const Dialect& dialect, std::size_t count);
  /// Some of the next records, from text that has been read or can be without a long wait. They are not taken.
  Records peek(const Dialect& dialect, std::size_t most);
  /// Hands the rest of the file to `handler`, in pieces of at most `piece_rows`.
  void read(const Dialect& dialect, RecordHandler& handler, TaskPool& pool, std::size_t piece_rows);

 private:
  class Pipeline;

  Records tokenize_checked(const Dialect& dialect, Block block, Seam seam, std::size_t most = SIZE_MAX) const;
  void hold(const Block& block);
  Block held() const { return Block::copy_of(held_, position_, holds_end_); }
  bool should_retry() const;
  void advance(const Records& records);
  void check_record_size() const;

  BlockReader blocks_;
  std::string path_;
  bool checks_utf8_;

  /// Text that has been read but not used. It starts with a record, at this position, line and seam.
  std::string held_;
  std::uint64_t position_ = 0;
  std::int64_t line_ = 1;
  Seam seam_;
  bool holds_end_ = false;
  std::size_t tried_size_ = 0;  ///< How much of it is known to hold no whole record.
};

}
