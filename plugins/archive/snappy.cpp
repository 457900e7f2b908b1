#include <endian.h>
#include <snappy.h>

#include <algorithm>

#include "formats.h"
#include "samovar/error.h"

// The stream is a header, then blocks that are each led by their compressed size. An appended stream repeats the
// header.
namespace samovar {
namespace {

constexpr std::string_view header{"\x82SNAPPY\0\0\0\0\1\0\0\0\1", 16};
constexpr std::uint32_t header_as_size = 0x82'53'4E'41;
constexpr std::size_t written_block_size = std::size_t{32} << 10;
constexpr std::size_t largest_block = std::size_t{64} << 20;

class SnappySource final : public ByteSource {
 public:
  SnappySource(std::unique_ptr<ByteSource> source, std::string file)
      : source_(std::move(source)), file_(std::move(file)) {}

  std::size_t read(std::span<char> into) override {
    while (rest_.empty()) {
      if (!read_block()) return 0;
    }
    const std::size_t size = rest_.copy(into.data(), into.size());
    rest_.remove_prefix(size);
    return size;
  }
  std::optional<double> progress() const override { return source_->progress(); }

 private:
  void require(bool condition) const {
    if (!condition) fail(ErrorKind::Io, "{} is not a Snappy file, or is damaged", file_);
  }

  bool read_block() {
    std::uint32_t size = 0;
    const std::size_t size_bytes = source_->fill({reinterpret_cast<char*>(&size), sizeof size});
    if (size_bytes == 0) return false;
    size = be32toh(size);
    const bool is_header = size == header_as_size;
    require(size_bytes == sizeof size && (is_header || size <= largest_block));
    std::string compressed(is_header ? header.size() - sizeof size : size, '\0');
    require(source_->fill(compressed) == compressed.size());
    if (is_header) return true;
    std::size_t plain_size = 0;
    require(snappy::GetUncompressedLength(compressed.data(), size, &plain_size) && plain_size <= largest_block);
    require(snappy::Uncompress(compressed.data(), size, &block_));
    rest_ = block_;
    return true;
  }

  std::unique_ptr<ByteSource> source_;
  std::string file_;
  std::string block_;
  std::string_view rest_;
};

class SnappySink final : public ByteSink {
 public:
  explicit SnappySink(std::unique_ptr<ByteSink> sink) : sink_(std::move(sink)) { sink_->write(header); }

  void write(std::string_view bytes) override {
    std::string compressed;
    for (std::size_t at = 0; at < bytes.size(); at += written_block_size) {
      snappy::Compress(bytes.data() + at, std::min(written_block_size, bytes.size() - at), &compressed);
      const std::uint32_t size = htobe32(compressed.size());
      sink_->write({reinterpret_cast<const char*>(&size), sizeof size});
      sink_->write(compressed);
    }
  }
  void finish() override { sink_->finish(); }
  void end_header() override { sink_->end_header(); }
  void park() override { sink_->park(); }

 private:
  std::unique_ptr<ByteSink> sink_;
};

}

std::unique_ptr<ByteSource> ArchiveFormats::read_snappy(std::unique_ptr<ByteSource> source, std::string file) {
  return std::make_unique<SnappySource>(std::move(source), std::move(file));
}

std::unique_ptr<ByteSink> ArchiveFormats::write_snappy(std::unique_ptr<ByteSink> sink) {
  return std::make_unique<SnappySink>(std::move(sink));
}

}
