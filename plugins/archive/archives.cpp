#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <cstdio>
#include <exception>
#include <vector>

#include "formats.h"
#include "samovar/error.h"

namespace samovar {
namespace {

/// libarchive converts names by the thread's locale, which is ASCII unless a host has set it.
class Utf8Locale {
 public:
  Utf8Locale() : utf8_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), before_(uselocale(utf8_)) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    uselocale(before_);
    if (utf8_ != nullptr) freelocale(utf8_);
  }

 private:
  locale_t utf8_;
  locale_t before_;
};

/// A libarchive handle, which carries the exceptions of its callbacks across the library.
class Handle {
 public:
  Handle(archive* handle, std::string action) : handle_(handle, archive_free), action_(std::move(action)) {}

  archive* get() const { return handle_.get(); }

  template <class Work>
  std::int64_t guarded(Work work) noexcept {
    try {
      return static_cast<std::int64_t>(work());
    } catch (...) {
      thrown_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  /// Returns a status that is no worse than `worst`.
  std::int64_t checked(std::int64_t status, int worst = ARCHIVE_OK) const {
    if (thrown_) std::rethrow_exception(thrown_);
    if (status >= worst) return status;
    const char* reason = archive_error_string(get());
    fail(ErrorKind::Io, "{}: {}", action_, reason != nullptr ? reason : "it is damaged");
  }

 private:
  std::exception_ptr thrown_;
  std::unique_ptr<archive, decltype(&archive_free)> handle_;
  std::string action_;
};

class Reader final : public ArchiveReader {
 public:
  Reader(std::unique_ptr<ByteSource> source, const std::string& file)
      : source_(std::move(source)), file_(file), handle_(archive_read_new(), "cannot read the archive " + file) {
    archive* handle = handle_.get();
    archive_read_support_format_zip(handle);
    archive_read_support_format_tar(handle);
    archive_read_support_filter_gzip(handle);
    archive_read_support_filter_bzip2(handle);
    archive_read_set_callback_data(handle, this);
    archive_read_set_read_callback(handle, on_read);
    if (source_->size()) archive_read_set_seek_callback(handle, on_seek);
    handle_.checked(archive_read_open1(handle));
  }

  std::optional<ArchiveEntry> next() override {
    const Utf8Locale locale;
    archive_entry* entry = nullptr;
    while (handle_.checked(archive_read_next_header(handle_.get(), &entry), ARCHIVE_WARN) != ARCHIVE_EOF) {
      const auto type = archive_entry_filetype(entry);
      const char* link = archive_format(handle_.get()) == ARCHIVE_FORMAT_ZIP ? archive_entry_symlink(entry) : nullptr;
      if (type != AE_IFREG && type != AE_IFDIR && link == nullptr) continue;
      link_ = link != nullptr ? memory_source(link) : nullptr;
      if (link != nullptr) archive_entry_set_size(entry, static_cast<std::int64_t>(std::string_view(link).size()));
      const char* stored_name = archive_entry_pathname(entry);
      if (stored_name == nullptr) fail(ErrorKind::Io, "the archive {} has an entry whose name is damaged", file_);
      std::string_view name = stored_name;
      while (name.starts_with('/') || name.starts_with("./")) name.remove_prefix(name.find('/') + 1);
      while (name.ends_with('/')) name.remove_suffix(1);
      return ArchiveEntry{std::string(name), type == AE_IFDIR,
                          archive_entry_size_is_set(entry) != 0 ? archive_entry_size(entry) : -1,
                          archive_entry_mtime(entry) * 1000};
    }
    return {};
  }

  std::size_t read(std::span<char> into) override {
    if (link_) return link_->read(into);
    return handle_.checked(archive_read_data(handle_.get(), into.data(), into.size()));
  }
  std::optional<double> progress() const override { return source_->progress(); }

 private:
  static la_ssize_t on_read(archive* /*handle*/, void* context, const void** block) {
    auto& self = *static_cast<Reader*>(context);
    *block = self.block_.data();
    return self.handle_.guarded([&] {
      const std::size_t size = self.source_->read(self.block_);
      self.position_ += size;
      return size;
    });
  }

  static la_int64_t on_seek(archive* /*handle*/, void* context, la_int64_t offset, int whence) {
    auto& self = *static_cast<Reader*>(context);
    return self.handle_.guarded([&] {
      if (whence != SEEK_CUR) self.position_ = whence == SEEK_END ? self.source_->size().value_or(0) : 0;
      self.source_->seek(self.position_ += offset);
      return self.position_;
    });
  }

  std::unique_ptr<ByteSource> source_;
  std::unique_ptr<ByteSource> link_;  ///< The content of an entry that is a link.
  std::string file_;
  std::vector<char> block_ = std::vector<char>(std::size_t{1} << 16);
  std::uint64_t position_ = 0;
  Handle handle_;
};

class ZipWriter final : public ArchiveWriter {
 public:
  ZipWriter(std::unique_ptr<ByteSink> sink, const std::string& file, int level)
      : sink_(std::move(sink)), handle_(archive_write_new(), "cannot write the archive " + file) {
    archive* handle = handle_.get();
    handle_.checked(archive_write_set_format_zip(handle));
    handle_.checked(archive_write_set_format_option(handle, "zip", "compression-level", std::to_string(level).c_str()));
    archive_write_set_bytes_per_block(handle, 0);
    handle_.checked(archive_write_open(handle, this, nullptr, on_write, nullptr));
  }
  ZipWriter(const ZipWriter&) = delete;
  ZipWriter& operator=(const ZipWriter&) = delete;
  /// Freeing the handle ends the archive, which must not make an unfinished one look whole in a pipe.
  ~ZipWriter() override { sink_.reset(); }

  void add(const ArchiveEntry& entry) override {
    const Utf8Locale locale;
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> header(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(header.get(), entry.name.c_str());
    archive_entry_set_mode(header.get(), entry.is_folder ? AE_IFDIR | 0755 : AE_IFREG | 0644);
    archive_entry_set_mtime(header.get(), entry.modified / 1000, 0);
    if (entry.size >= 0) archive_entry_set_size(header.get(), entry.size);
    handle_.checked(archive_write_header(handle_.get(), header.get()), ARCHIVE_WARN);
  }

  void write(std::string_view bytes) override {
    if (bytes.empty()) return;
    const auto written = handle_.checked(archive_write_data(handle_.get(), bytes.data(), bytes.size()));
    if (static_cast<std::size_t>(written) != bytes.size()) fail(ErrorKind::Io, "a file grew while it was being zipped");
  }
  void finish() override {
    handle_.checked(archive_write_close(handle_.get()));
    sink_->finish();
  }
  void park() override { sink_->park(); }

 private:
  static la_ssize_t on_write(archive* /*handle*/, void* context, const void* bytes, std::size_t size) {
    auto& self = *static_cast<ZipWriter*>(context);
    return self.handle_.guarded([&] {
      if (self.sink_) self.sink_->write({static_cast<const char*>(bytes), size});
      return size;
    });
  }

  std::unique_ptr<ByteSink> sink_;
  Handle handle_;
};

}

std::unique_ptr<ArchiveReader> ArchiveFormats::read(std::unique_ptr<ByteSource> source, std::string file) {
  return std::make_unique<Reader>(std::move(source), std::move(file));
}

std::unique_ptr<ArchiveWriter> ArchiveFormats::write_zip(std::unique_ptr<ByteSink> sink, std::string file, int level) {
  return std::make_unique<ZipWriter>(std::move(sink), std::move(file), level);
}

SAMOVAR_SERVICE("archives", ArchiveFormats);

}
