#include <fcntl.h>

#include <cerrno>

#include "io/archive_path.h"
#include "io/in_place.h"
#include "io/staged_output.h"
#include "samovar/error.h"
#include "samovar/sdk/activity.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

/// Gathers small writes, and passes large ones straight on.
class StagedSink final : public ByteSink {
 public:
  StagedSink(const std::string& path, bool append, OutputJournal* journal, bool is_final, Context* context)
      : path_(path), output_(std::in_place, path, append, journal, is_final), waiter_(context) {}

  void write(std::string_view bytes) override {
    size_ += static_cast<std::int64_t>(bytes.size());
    if (pending_.size() + bytes.size() < buffer_size) {
      pending_ += bytes;
    } else {
      flush();
      write_all(output_.value().file().descriptor(), bytes, path_);
    }
  }
  void finish() override {
    flush();
    output_.value().publish(header_size_, waiter_);
    output_.reset();
  }
  void end_header() override { header_size_ = size_; }
  void park() override {
    flush();
    pending_.shrink_to_fit();
    output_.value().file().close();
  }

 private:
  static constexpr std::size_t buffer_size = std::size_t{32} << 10;

  void flush() {
    if (!pending_.empty()) write_all(output_.value().file().descriptor(), pending_, path_);
    pending_.clear();
  }

  std::string path_;
  Activity activity_;
  std::optional<StagedOutput> output_;
  FileWaiter waiter_;
  std::string pending_;
  std::int64_t size_ = 0;
  std::int64_t header_size_ = 0;
};

/// The number in a name for one of the process's own descriptors.
std::optional<std::int64_t> own_descriptor(std::string_view path) {
  if (path == "/dev/stdout") return 1;
  if (path == "/dev/stderr") return 2;
  const std::string folder = parent_folder(path);
  return folder == "/dev/fd" || folder == "/proc/self/fd" ? parse_integer(short_name(path)) : std::nullopt;
}

/// A pipe, a device, or whatever the process's standard output leads to.
class DirectSink final : public ByteSink {
 public:
  DirectSink(std::string path, mode_t kind, Context* context)
      : path_(std::move(path)), activity_(context, "writing " + path_), kind_(kind), waiter_(context) {
    try_open();
  }

  void write(std::string_view bytes) override { write_all(opened(), bytes, path_, &waiter_); }
  void finish() override { opened().close(path_); }

 private:
  void try_open() {
    const auto own = own_descriptor(path_);
    if (own && S_ISFIFO(kind_)) file_ = Descriptor::try_open(path_, O_WRONLY | O_NONBLOCK);
    if (file_) return;
    // A duplicate shares its position with the log, which may go to the same file.
    file_ = own ? Descriptor(fcntl(static_cast<int>(*own), F_DUPFD_CLOEXEC, 0))
                : Descriptor::try_open(path_, O_WRONLY | O_NONBLOCK);
    const bool awaits_reader = errno == ENXIO && S_ISFIFO(kind_);
    if (!file_ && !awaits_reader) fail_with_errno("cannot write " + path_);
  }
  Descriptor& opened() {
    while (!file_) {
      waiter_.pause();
      try_open();
    }
    return file_;
  }

  std::string path_;
  Activity activity_;
  mode_t kind_;
  Descriptor file_;
  FileWaiter waiter_;
};

}

std::unique_ptr<ByteSink> Files::write(const std::string& path, WriteMode mode) const {
  if (ArchivePath::of(path)) fail(ErrorKind::Unsupported, "cannot write {}: it is inside an archive", path);
  const auto status = status_of(path);
  if (status && (!S_ISREG(status->st_mode) || own_descriptor(path))) {
    return std::make_unique<DirectSink>(path, status->st_mode, context_);
  }
  if (!status && mode.create_folders) create_folders(parent_folder(path));
  FileWaiter waiter(context_);
  mend_file(path, waiter);
  if (context_ != nullptr) sweep_scratch_files(parent_folder(path), context_->execution());
  return std::make_unique<StagedSink>(path, mode.append, journal_, keeps_outputs_, context_);
}

}
