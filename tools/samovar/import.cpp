#include <algorithm>
#include <set>

#include "cli/session.h"
#include "common.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::cli {
namespace {

/// How an export holds one kind of flow.
struct Shelf {
  std::string_view path, name_tag, directory_tag, extension;
};

constexpr Shelf shelves[] = {{"transformations/transformation", "info/name", "info/directory", ".ktr"},
                             {"jobs/job", "name", "directory", ".kjb"}};

class Importer {
 public:
  explicit Importer(const ImportOptions& options)
      : root_(fs::weakly_canonical(fs::absolute(options.folder))), overwrites_(options.overwrites) {}

  void add(const Shelf& shelf, XmlNode flow) {
    const std::string_view name = flow.text(shelf.name_tag);
    const std::string_view directory = flow.text(shelf.directory_tag);
    try {
      const fs::path file = place(directory, name, shelf.extension);
      write_file(file, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + flow.to_string());
      written_.insert(file);
    } catch (const std::runtime_error& error) {
      fmt::print(stderr, "samovar: {} in {} is left out: {}\n", quote(name), quote(directory), printable(error.what()));
      ++left_out_;
    }
  }

  int finish() const {
    print_line(fmt::format("Wrote {} to {}{}.", counted(written_.size(), "file"), root_.string(),
                           left_out_ > 0 ? fmt::format(", and left out {}", left_out_) : ""));
    return left_out_ > 0 ? 1 : 0;
  }

 private:
  fs::path place(std::string_view directory, std::string_view name, std::string_view extension) const {
    if (name.empty() || name.find('/') != std::string_view::npos)
      fail(ErrorKind::Invalid, "no file can have that name");
    fs::path file = root_;
    for (const std::string_view part : split(directory, '/')) {
      if (part == "..") fail(ErrorKind::Invalid, "a folder cannot be named \"..\"");
      if (!part.empty() && part != ".") file /= part;
    }
    file /= fmt::format("{}{}", name, extension);
    for (fs::path part = file; part != root_ && part.has_relative_path() && part / "" != root_;
         part = part.parent_path()) {
      if (fs::is_symlink(part)) fail(ErrorKind::Invalid, "{} is a link, which may lead anywhere", part.string());
    }
    if (written_.contains(file)) fail(ErrorKind::Invalid, "the export has it twice");
    if (!overwrites_ && fs::exists(file)) fail(ErrorKind::Invalid, "{} exists; give --overwrite", file.string());
    return file;
  }

  fs::path root_;
  bool overwrites_;
  std::set<fs::path> written_;
  std::size_t left_out_ = 0;
};

}

int import_repository(const ImportOptions& options) {
  const XmlDocument document = read_flow_file(options.file);
  if (!equals_ignoring_case(document.root().name(), "repository")) {
    fail(ErrorKind::Invalid, "{} is not a repository's export: it starts with <{}>, not <repository>", options.file,
         document.root().name());
  }
  Importer importer(options);
  for (const Shelf& shelf : shelves) {
    for (const XmlNode& flow : document.root().children(shelf.path)) importer.add(shelf, flow);
  }
  return importer.finish();
}

}
