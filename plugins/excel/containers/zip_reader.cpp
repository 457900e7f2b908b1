#include <zip.h>

#include "containers/zip.h"
#include "samovar/error.h"

namespace samovar::excel {
namespace {

constexpr std::uint64_t largest_part = std::uint64_t{4} << 30;
/// A part above `small_part` may unpack to at most this many times its packed size.
constexpr std::uint64_t largest_ratio = 500;
constexpr std::uint64_t small_part = std::uint64_t{32} << 20;

class Part final : public ByteSource {
 public:
  Part(zip_file_t* file, std::string name, std::uint64_t size) : file_(file), name_(std::move(name)), size_(size) {}
  ~Part() override { zip_fclose(file_); }

  std::size_t read(std::span<char> into) override {
    const zip_int64_t count = zip_fread(file_, into.data(), into.size());
    if (count < 0) fail(ErrorKind::Io, "the part {} is damaged: {}", name_, zip_file_strerror(file_));
    done_ += static_cast<std::uint64_t>(count);
    if (done_ > size_) fail(ErrorKind::Io, "the part {} unpacks to more than the size that it states", name_);
    return static_cast<std::size_t>(count);
  }
  std::optional<double> progress() const override {
    return static_cast<double>(done_) / static_cast<double>(size_ + 1);
  }

 private:
  zip_file_t* file_;
  std::string name_;
  std::uint64_t size_;
  std::uint64_t done_ = 0;
};

}

struct ZipReader::State {
  std::unique_ptr<ByteSource> file;
  std::uint64_t position = 0;
  zip_error_t error{};
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive{nullptr, zip_discard};

  zip_int64_t serve(void* data, zip_uint64_t length, zip_source_cmd_t command) {
    const std::uint64_t size = file->size().value_or(0);
    switch (command) {
      case ZIP_SOURCE_READ: {
        file->seek(position);
        const std::size_t count = file->fill({static_cast<char*>(data), length});
        position += count;
        return static_cast<zip_int64_t>(count);
      }
      case ZIP_SOURCE_SEEK: {
        const zip_int64_t target = zip_source_seek_compute_offset(position, size, data, length, &error);
        if (target >= 0) position = static_cast<std::uint64_t>(target);
        return target < 0 ? -1 : 0;
      }
      case ZIP_SOURCE_STAT:
        static_cast<zip_stat_t*>(data)->size = size;
        static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_TELL: return static_cast<zip_int64_t>(position);
      case ZIP_SOURCE_ERROR: return zip_error_to_data(&error, data, length);
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      default: return 0;
    }
  }

  static zip_int64_t callback(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    try {
      return static_cast<State*>(self)->serve(data, length, command);
    } catch (const Error&) {
      zip_error_set(&static_cast<State*>(self)->error, ZIP_ER_READ, errno);
      return -1;
    }
  }

  zip_stat_t stat(const std::string& name) const {
    zip_stat_t found;
    if (zip_stat(archive.get(), name.c_str(), ZIP_FL_NOCASE, &found) != 0) {
      fail(ErrorKind::Io, "the workbook is damaged: it lacks the part {}", name);
    }
    return found;
  }
};

ZipReader::ZipReader(std::unique_ptr<ByteSource> file) : state_(std::make_unique<State>()) {
  state_->file = std::move(file);
  zip_error_t error{};
  zip_source_t* source = zip_source_function_create(State::callback, state_.get(), &error);
  state_->archive.reset(zip_open_from_source(source, ZIP_RDONLY, &error));
  if (state_->archive) return;
  zip_source_free(source);
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  fail(ErrorKind::Io, "the workbook is damaged or cut short ({})", cause);
}

ZipReader::~ZipReader() = default;

std::vector<std::string> ZipReader::names() const {
  std::vector<std::string> names;
  while (const char* name = zip_get_name(state_->archive.get(), names.size(), 0)) names.emplace_back(name);
  return names;
}

bool ZipReader::has(const std::string& name) const {
  return zip_name_locate(state_->archive.get(), name.c_str(), ZIP_FL_NOCASE) >= 0;
}

std::uint64_t ZipReader::size(const std::string& name) const { return state_->stat(name).size; }

std::unique_ptr<ByteSource> ZipReader::open(const std::string& name) const {
  const zip_stat_t part = state_->stat(name);
  const std::uint64_t packed = std::min<std::uint64_t>(part.comp_size, state_->file->size().value_or(0));
  if (part.size > largest_part || (part.size > small_part && part.size / largest_ratio > packed)) {
    fail(ErrorKind::Io, "the part {} unpacks from {} to {} bytes; the limits are 4 GiB and {} times the packed size",
         name, packed, part.size, largest_ratio);
  }
  zip_file_t* file = zip_fopen_index(state_->archive.get(), part.index, 0);
  if (file == nullptr) fail(ErrorKind::Io, "cannot read the part {}: {}", name, zip_strerror(state_->archive.get()));
  return std::make_unique<Part>(file, name, part.size);
}

}
