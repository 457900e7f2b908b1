#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "samovar/error.h"
#include "samovar/sdk/compression.h"
#include "samovar/sdk/tasks.h"

namespace samovar {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t block_size = std::size_t{256} << 10;

std::uint8_t* as_bytes(char* text) { return reinterpret_cast<std::uint8_t*>(text); }

class GzipSource final : public ByteSource {
 public:
  GzipSource(std::unique_ptr<ByteSource> source, std::string file)
      : source_(std::move(source)), file_(std::move(file)) {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
  }

  std::size_t read(std::span<char> into) override {
    state_.next_out = as_bytes(into.data());
    state_.avail_out = static_cast<std::uint32_t>(std::min<std::size_t>(into.size(), INT32_MAX));
    const std::uint32_t room = state_.avail_out;
    while (room > 0 && state_.avail_out == room) {
      if (state_.block_state == ISAL_BLOCK_FINISH && !start_next_member()) break;
      if (isal_inflate(&state_) < 0) fail(ErrorKind::Io, "{} is not a gzip file, or is damaged", file_);
      const bool is_starved = state_.avail_out == room && state_.avail_in == 0;
      if (is_starved && state_.block_state != ISAL_BLOCK_FINISH && !refill()) {
        fail(ErrorKind::Io, "{} ends in the middle of its gzip data", file_);
      }
    }
    return room - state_.avail_out;
  }
  std::optional<double> progress() const override { return source_->progress(); }

 private:
  bool refill() {
    state_.next_in = as_bytes(input_.data());
    state_.avail_in = static_cast<std::uint32_t>(source_->read(input_));
    return state_.avail_in > 0;
  }

  /// Passes over the zeros with which tapes and some tools pad a file.
  bool start_next_member() {
    for (;; ++state_.next_in, --state_.avail_in) {
      if (state_.avail_in == 0 && !refill()) return false;
      if (*state_.next_in != 0) break;
    }
    isal_inflate_reset(&state_);
    return true;
  }

  std::unique_ptr<ByteSource> source_;
  std::string file_;
  std::vector<char> input_ = std::vector<char>(block_size);
  inflate_state state_{};
};

struct Deflated {
  std::string bytes;
  std::uint32_t checksum = 0;
  std::size_t size = 0;  ///< Before compression.
};

/// Blocks are independent and end on a byte, so that they join into one ordinary deflate stream.
Deflated deflate_block(std::string& block, bool is_last) {
  const auto stream = std::make_unique_for_overwrite<isal_zstream>();
  const auto workspace = std::make_unique_for_overwrite<std::uint8_t[]>(ISAL_DEF_LVL1_DEFAULT);
  Deflated deflated{std::string(block.size() + block.size() / 1000 + 1000, '\0'),
                    crc32_gzip_refl(0, as_bytes(block.data()), block.size()), block.size()};
  isal_deflate_stateless_init(stream.get());
  stream->level = 1;
  stream->level_buf = workspace.get();
  stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
  stream->end_of_stream = is_last ? 1 : 0;
  stream->flush = is_last ? NO_FLUSH : FULL_FLUSH;
  stream->next_in = as_bytes(block.data());
  stream->avail_in = static_cast<std::uint32_t>(block.size());
  stream->next_out = as_bytes(deflated.bytes.data());
  stream->avail_out = static_cast<std::uint32_t>(deflated.bytes.size());
  if (isal_deflate_stateless(stream.get()) != COMP_OK) fail(ErrorKind::Failure, "gzip compression failed");
  deflated.bytes.resize(stream->total_out);
  return deflated;
}

class GzipSink final : public ByteSink {
 public:
  GzipSink(std::unique_ptr<ByteSink> sink, TaskPool& pool) : sink_(std::move(sink)), tasks_(pool) {}

  void write(std::string_view bytes) override {
    while (!bytes.empty()) {
      const std::size_t size = std::min(bytes.size(), block_size - block_.size());
      block_ += bytes.substr(0, size);
      bytes.remove_prefix(size);
      if (block_.size() == block_size) submit(false);
    }
  }
  void finish() override {
    end_member();
    sink_->finish();
  }
  /// The header becomes a member of its own, which can be left out.
  void end_header() override {
    if (size_ == 0 && block_.empty() && tasks_.empty()) return;
    end_member();
    sink_->end_header();
  }
  void park() override {
    if (!block_.empty()) submit(false);
    while (!tasks_.empty()) write_next();
    sink_->park();
  }

 private:
  void submit(bool is_last) {
    if (tasks_.is_full()) write_next();
    tasks_.submit([block = std::exchange(block_, {}), is_last]() mutable { return deflate_block(block, is_last); });
  }

  void write_next() {
    const Deflated deflated = tasks_.take();
    if (size_ == 0) sink_->write("\x1F\x8B\x08\0\0\0\0\0\0\xFF"sv);
    sink_->write(deflated.bytes);
    checksum_ = crc32_combine(checksum_, deflated.checksum, static_cast<z_off_t>(deflated.size));
    size_ += deflated.size;
  }

  void end_member() {
    submit(true);
    while (!tasks_.empty()) write_next();
    const std::uint64_t trailer = std::exchange(size_, 0) << 32 | std::exchange(checksum_, 0);
    std::string bytes;
    for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(trailer >> shift);
    sink_->write(bytes);
  }

  std::unique_ptr<ByteSink> sink_;
  std::string block_;
  std::uint64_t checksum_ = 0;
  std::uint64_t size_ = 0;
  OrderedTasks<Deflated> tasks_;
};

}

std::unique_ptr<ByteSource> gunzipping(std::unique_ptr<ByteSource> source, std::string file) {
  return std::make_unique<GzipSource>(std::move(source), std::move(file));
}

std::unique_ptr<ByteSink> gzipping(std::unique_ptr<ByteSink> sink, TaskPool& pool) {
  return std::make_unique<GzipSink>(std::move(sink), pool);
}

}
