#include "containers/workbook_file.h"

#include "samovar/sdk/strings.h"

namespace samovar::excel {
namespace {

/// For what has to be held whole: an xls file, or any workbook from a pipe or an archive.
constexpr std::size_t largest_held_file = std::size_t{1} << 30;

class HeldFile final : public ByteSource {
 public:
  explicit HeldFile(std::string bytes) : bytes_(std::move(bytes)) {}

  std::size_t read(std::span<char> into) override {
    const std::size_t count = bytes_.copy(into.data(), into.size(), position_);
    position_ += count;
    return count;
  }
  std::optional<double> progress() const override { return {}; }
  std::optional<std::uint64_t> size() const override { return bytes_.size(); }
  void seek(std::uint64_t offset) override { position_ = std::min<std::size_t>(offset, bytes_.size()); }

 private:
  std::string bytes_;
  std::size_t position_ = 0;
};

std::string_view what_else(std::string_view start) {
  const std::string text = lower_ascii(start);
  const auto has = [&](std::string_view word) { return text.find(word) != std::string::npos; };
  if (text.empty()) return "is empty";
  if (has("office:spreadsheet\"") || has("<?mso-application")) return "is an XML Spreadsheet 2003; save it as xlsx";
  if (has("<html") || has("<table") || has("<!doctype html")) return "is an HTML page; save it as xlsx";
  if (has("<?xml")) return "is an XML document";
  if (text.starts_with("\xff\xfe") || text.find('\0') == std::string::npos) {
    return "is text, such as CSV; read it with CSV file input or Text file input";
  }
  return "is of an unknown format, or older than Excel 5";
}

}

WorkbookFile::WorkbookFile(const Files& files, const std::string& path) {
  std::unique_ptr<ByteSource> source = files.read(path);
  if (!source->size()) source = std::make_unique<HeldFile>(source->read_rest(largest_held_file, path));
  std::string start(1024, '\0');
  start.resize(source->fill(start));
  source->seek(0);
  if (start.starts_with("\xD0\xCF\x11\xE0")) {
    bytes = source->read_rest(largest_held_file, path);
  } else if (start.starts_with("PK\3\4")) {
    zip = std::make_unique<ZipReader>(std::move(source));
    format = zip->has("content.xml") ? Format::Ods : Format::Xlsx;
  } else {
    fail(ErrorKind::Io, "expected an xlsx, xls or ods workbook, but the file {}", what_else(start));
  }
}

}
