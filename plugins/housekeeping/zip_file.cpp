#include <algorithm>

#include "samovar/sdk/archives.h"
#include "samovar/sdk/file_list.h"
#include "samovar/sdk/result_files.h"
#include "samovar/sdk/safe_removal.h"
#include "samovar/sdk/strings.h"
#include "zipping.h"

namespace samovar {
namespace {

enum class OnClash { Overwrite, Unique, Append, Keep, Fail };
/// Deflate's levels.
enum class Level { Stored = 0, Fastest = 1, Usual = 6, Smallest = 9 };

struct ZipFileSettings {
  VarText source;
  WildcardSettings wildcard;
  Subfolders subfolders;
  VarText archive;
  DatedName name;
  bool from_rows = false;
  VarText stored_depth{"1"};
  bool creates_folder = false;
  Level level = Level::Usual;
  OnClash on_clash = OnClash::Overwrite;
  Afterwards afterwards;
  bool adds_to_result = false;

  void declare(Options& options) {
    options.add("sourcedirectory", source, "A file, or a folder whose content is zipped.");
    wildcard.declare(options, "a file's name");
    subfolders.declare(options);
    options.add("zipfilename", archive, "The archive.");
    name.declare(options, {}, "the archive's name");
    options.add("isfromprevious", from_rows,
                "Whether each result row gives a source, the two wildcards and an archive instead.");
    options.add("stored_source_path_depth", stored_depth,
                "How many parts of the path are stored for a file that a row names; 0 means all.");
    options.add("createparentfolder", creates_folder, "Whether to create the archive's folder.");
    options.choice("compressionrate", level,
                   {{"0", Level::Stored},
                    {"1", Level::Usual},
                    {"2", Level::Smallest},
                    {"3", Level::Fastest},
                    {"-1", Level::Usual}},
                   "0 only stores, 1 is the usual compression, 2 the best and 3 the fastest.");
    options.choice(
        "ifzipfileexists", on_clash,
        {{"-1", OnClash::Overwrite},
         {"0", OnClash::Unique},
         {"1", OnClash::Append},
         {"2", OnClash::Keep},
         {"3", OnClash::Fail}},
        "If the archive exists, -1 replaces it, 0 takes another name, 1 appends, 2 does nothing and 3 fails.");
    afterwards.declare(options, "afterzip");
    options.add("addfiletoresult", adds_to_result, "Whether the archive joins the result files.");
  }
};

struct Member {
  FileInfo file;
  std::string name;
};

/// The last `depth` parts of a path, or all of them for 0.
std::string_view last_parts(std::string_view path, std::int64_t depth) {
  std::size_t slash = depth == 0 ? 0 : path.rfind('/');
  for (; depth > 1 && slash > 0 && slash != std::string_view::npos; --depth) slash = path.rfind('/', slash - 1);
  return path.substr(slash + 1);
}

class ZipFile : public JobEntry<ZipFileSettings> {
 public:
  static constexpr EntryTraits traits{
      .title = "Zip file",
      .summary = "Packs files into a zip archive. A failure leaves the sources and the old archive."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    settings().afterwards.prepare(context());
    ResultFileAdder archives(result, context(), settings().adds_to_result);
    if (settings().from_rows) {
      zip_rows(result, archives);
    } else {
      const VarText& source = settings().source;
      archives.add(zip(settings().afterwards.removes() ? path_to_remove(source, context()) : path_of(source, context()),
                       settings().wildcard.compile(context()),
                       settings().name.apply(path_of(settings().archive, context()), context())));
    }
    result.success = true;
  }

 private:
  void zip_rows(const Result& result, ResultFileAdder& archives) const {
    std::string include;
    std::string exclude;
    for (const TextRow& row :
         result_texts(result, context().conventions(), 4, "source, wildcard, excluding wildcard, archive")) {
      if (row[0].empty() || row[3].empty()) {
        context().log().warning("a result row lacks a source or an archive, and is skipped");
        continue;
      }
      // As in Kettle, a wildcard holds for the later rows that have none.
      if (!row[1].empty()) include = row[1];
      if (!row[2].empty()) exclude = row[2];
      archives.add(
          zip(settings().afterwards.removes() ? path_to_remove(row[0], context()) : context().files().resolve(row[0]),
              Wildcard(include, exclude), context().files().resolve(row[3])));
    }
  }

  /// Returns the archive's path.
  std::string zip(const std::string& source_path, const Wildcard& wildcard, const std::string& wanted) const {
    const FileInfo source = existing(source_path, context());
    const auto archive =
        choose_target(wanted, clash_rule(), context(), DatedName::masked(fmt::format("_{}", unique_name_mask), true));
    if (!archive) return wanted;
    const std::vector<Member> members = members_of(source, wildcard, *archive);
    write(*archive, members);
    if (settings().afterwards.removes()) {
      make_durable(*archive);
      clear_away(source, members);
    }
    return *archive;
  }

  IfExists clash_rule() const {
    switch (settings().on_clash) {
      case OnClash::Unique: return IfExists::Unique;
      case OnClash::Keep: return IfExists::Keep;
      case OnClash::Fail: return IfExists::Fail;
      case OnClash::Append:
      case OnClash::Overwrite: break;
    }
    return IfExists::Overwrite;
  }

  std::vector<Member> members_of(const FileInfo& source, const Wildcard& wildcard, const std::string& archive) const {
    if (!source.is_folder()) {
      require_distinct(source.path, archive);
      const std::int64_t depth = parse_integer(context().expand(settings().stored_depth)).value_or(1);
      return {{source, std::string(last_parts(source.path, settings().from_rows ? depth : 1))}};
    }
    // Only without subfolders does a wildcard that matches nothing give an empty archive: see zip-file-selection.
    const bool is_deep = settings().subfolders.included;
    const auto files =
        select_files(source, is_deep ? wildcard : Wildcard(), settings().subfolders.to_read(), context());
    if (files.empty()) fail(ErrorKind::Io, "{} holds no file to zip", source.path);
    std::vector<Member> members;
    for (const FileInfo& file : files) {
      const bool is_wanted = is_deep ? !wildcard.excludes(file.path) : wildcard.admits(short_name(file.path));
      if (is_wanted && !name_one_file(file.path, archive))
        members.push_back({file, std::string(path_below(source.path, file.path))});
    }
    return members;
  }

  void write(const std::string& archive, const std::vector<Member>& members) const {
    Files& files = context().files();
    auto& formats = files.services().get<Archives>();
    const auto writer = formats.write_zip(files.write(archive, {.create_folders = settings().creates_folder}), archive,
                                          static_cast<int>(settings().level));
    std::unordered_set<std::string> names;
    if (settings().on_clash == OnClash::Append && files.info(archive).size > 0) {
      const auto old = formats.read(files.read(archive), archive);
      while (const auto entry = old->next()) {
        names.insert(entry->name);
        writer->add(*entry);
        copy_bytes(*old, *writer, &context());
      }
    }
    for (const Member& member : members) {
      context().check_stop();
      if (names.contains(member.name))
        fail(ErrorKind::Io, "the archive {} holds {} already", archive, quote(member.name));
      writer->add({.name = path_as_text(member.name), .size = member.file.size, .modified = member.file.modified});
      copy_bytes(*files.read(member.file.path), *writer, &context());
    }
    writer->finish();
  }

  void clear_away(const FileInfo& source, const std::vector<Member>& members) const {
    const Afterwards& afterwards = settings().afterwards;
    Mover mover(context());
    for (const Member& member : members) {
      const std::string& path = member.file.path;
      if (is_behind_link(source.path, path)) continue;
      const FileInfo now = context().files().info(path);
      if (now.exists() && (now.size != member.file.size || now.modified != member.file.modified)) {
        fail(ErrorKind::Io, "{} has changed since it was zipped, and is kept", path);
      }
      afterwards.apply(path, source.is_folder() ? member.name : short_name(path), mover, context());
      const std::string folder = parent_folder(path);
      if (afterwards.action == Afterwards::Action::Move && folder.size() > source.path.size()) remove_if_empty(folder);
    }
  }
};

}
}

SAMOVAR_ENTRY("ZIP_FILE", samovar::ZipFile);
