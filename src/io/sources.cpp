#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "io/archive_path.h"
#include "io/descriptor.h"
#include "io/in_place.h"
#include "samovar/error.h"
#include "samovar/sdk/activity.h"
#include "samovar/sdk/files.h"

namespace samovar {
namespace {

class FileSource final : public ByteSource {
 public:
  FileSource(std::string path, Context* context)
      : path_(std::move(path)),
        activity_(context, "reading " + path_),
        file_(Descriptor::open(path_, O_RDONLY | O_NONBLOCK)),
        waiter_(context) {
    mend_file(path_, waiter_);
    const struct stat status = file_.status();
    if (S_ISDIR(status.st_mode)) fail(ErrorKind::Io, "cannot read {}: it is a folder", path_);
    if (S_ISREG(status.st_mode)) size_ = status.st_size;
  }

  std::size_t read(std::span<char> into) override {
    while (true) {
      // A named pipe reads as ended until its first writer comes, but does not poll as ready.
      if (!size_) waiter_.until_ready(file_, POLLIN);
      const ssize_t size = ::read(file_.number(), into.data(), into.size());
      if (size >= 0) {
        position_ += size;
        return size;
      }
      if (errno != EINTR && errno != EAGAIN) fail_with_errno("cannot read " + path_);
    }
  }

  std::optional<double> progress() const override {
    if (!size_) return {};
    return position_ >= *size_ ? 1 : static_cast<double>(position_) / static_cast<double>(*size_);
  }
  std::optional<std::uint64_t> size() const override { return size_; }
  void seek(std::uint64_t offset) override {
    if (lseek(file_.number(), static_cast<off_t>(offset), SEEK_SET) < 0) fail_with_errno("cannot seek in " + path_);
    position_ = offset;
  }

 private:
  std::string path_;
  Activity activity_;
  Descriptor file_;
  FileWaiter waiter_;
  std::optional<std::uint64_t> size_;
  std::uint64_t position_ = 0;
};

class MemorySource final : public ByteSource {
 public:
  MemorySource(std::string bytes, std::unique_ptr<ByteSource> rest)
      : bytes_(std::move(bytes)), rest_(std::move(rest)) {}

  std::size_t read(std::span<char> into) override {
    if (position_ == bytes_.size()) return rest_ ? rest_->read(into) : 0;
    const std::size_t size = bytes_.copy(into.data(), into.size(), position_);
    position_ += size;
    return size;
  }
  std::optional<double> progress() const override { return rest_ ? rest_->progress() : std::nullopt; }
  std::optional<std::uint64_t> size() const override {
    return rest_ ? std::nullopt : std::optional<std::uint64_t>(bytes_.size());
  }
  void seek(std::uint64_t offset) override { position_ = std::min(offset, bytes_.size()); }

 private:
  std::string bytes_;
  std::unique_ptr<ByteSource> rest_;
  std::size_t position_ = 0;
};

constexpr std::size_t block_size = std::size_t{1} << 17;

}

void ByteSource::seek(std::uint64_t /*offset*/) { fail(ErrorKind::Io, "cannot seek in a stream"); }

std::size_t ByteSource::fill(std::span<char> into) {
  std::size_t filled = 0;
  while (filled < into.size()) {
    const std::size_t size = read(into.subspan(filled));
    if (size == 0) break;
    filled += size;
  }
  return filled;
}

std::string ByteSource::read_rest(std::size_t limit, std::string_view path) {
  std::string bytes;
  std::size_t filled = 0;
  while (filled == bytes.size()) {
    const std::size_t expected = std::max(size().value_or(0), filled);
    if (expected > limit) fail(ErrorKind::Io, "{} is larger than the limit of {} bytes", path, limit);
    bytes.resize(std::min(std::max(expected, 2 * filled), limit) + 1);
    filled += fill(std::span(bytes).subspan(filled));
  }
  bytes.resize(filled);
  return bytes;
}

std::unique_ptr<ByteSource> memory_source(std::string bytes, std::unique_ptr<ByteSource> rest) {
  return std::make_unique<MemorySource>(std::move(bytes), std::move(rest));
}

void copy_bytes(ByteSource& from, ByteSink& to, const Context* context) {
  std::vector<char> block(block_size);
  while (const std::size_t size = from.read(block)) {
    if (context != nullptr) context->check_stop();
    to.write({block.data(), size});
  }
}

Files::Files(const PathResolver& resolver, Services& services, OutputJournal* journal, Context* context)
    : resolver_(resolver), services_(services), journal_(journal), context_(context) {}

std::unique_ptr<ByteSource> Files::read(const std::string& path) const {
  if (const auto inside = ArchivePath::of(path)) return read_in_archive(*this, *inside);
  return std::make_unique<FileSource>(path, context_);
}

std::string Files::read_all(const std::string& path, std::size_t limit) const {
  return read(path)->read_rest(limit, path);
}

}
