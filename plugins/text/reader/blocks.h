#pragma once

#include <exception>
#include <memory>

#include "reader/tokenizer.h"
#include "samovar/sdk/files.h"

namespace samovar::text {

/// Reads a source in blocks that very likely end where a record does, without tokenising them.
class BlockReader {
 public:
  /// A block, its marks and its cells fit a core's second-level cache together.
  static constexpr std::size_t usual_size = (std::size_t{256} << 10) - 4096;

  BlockReader(std::unique_ptr<ByteSource> source, std::size_t block_size);

  bool has_more() const { return !ended_; }
  /// A pipe, for instance: its blocks are whatever is at hand, and asking for the next may take any time.
  bool is_slow() const { return is_slow_; }
  double progress() const { return source_->progress().value_or(0); }

  /// If the source fails, the text before the failure is still returned, and no block is the last.
  Block next(const Dialect& dialect);
  /// Throws what the source threw, if anything.
  void throw_failure() const;

 private:
  std::size_t read(std::span<char> into);

  std::unique_ptr<ByteSource> source_;
  std::size_t block_size_;
  bool is_slow_;
  bool ended_ = false;
  std::exception_ptr failure_;
  std::string tail_;  ///< What was read after the last block.
  std::uint64_t position_ = 0;
};

}
