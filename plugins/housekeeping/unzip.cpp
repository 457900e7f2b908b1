#include <fcntl.h>
#include <sys/stat.h>
#include <algorithm>
#include <array>

#include "samovar/sdk/archives.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/result_files.h"
#include "samovar/sdk/safe_removal.h"
#include "samovar/sdk/strings.h"
#include "samovar/sdk/success_condition.h"
#include "zipping.h"

namespace samovar {
namespace {

/// The last six overwrite if the size in the archive stands so to the size on disk.
enum class OnClash { Keep, Overwrite, Unique, Fail, Differs, Equals, Greater, AtLeast, Less, AtMost };

struct UnzipSettings {
  VarText source;
  VarText source_wildcard;
  bool from_rows = false;
  VarText folder;
  bool creates_folder = false;
  bool adds_archive_folder = false;
  WildcardSettings wildcard;
  DatedName name;
  bool names_by_stored_time = false;
  bool keeps_times = false;
  OnClash on_clash = OnClash::Keep;
  Afterwards afterwards;
  bool adds_to_result = false;
  SuccessCondition condition;

  void declare(Options& options) {
    options.add("zipfilename", source, "An archive, or a folder of archives.");
    options.add("wildcardSource", source_wildcard, "For a folder, a regular expression on an archive's whole path.");
    options.add("isfromprevious", from_rows, "Whether each result row gives those two instead.");
    options.add("targetdirectory", folder, "The folder to unpack into.");
    options.add("createfolder", creates_folder, "Whether to create that folder.");
    options.add("rootzip", adds_archive_folder, "Whether each archive gets a subfolder of its own name.");
    wildcard.declare(options, "a member's address, such as `zip:file:///in/a.zip!/b.csv`,");
    name.declare(options, {}, "a file's name");
    options.add("addOriginalTimestamp", names_by_stored_time, "Whether the time added is that in the archive.");
    options.add("setOriginalModificationDate", keeps_times, "Whether a file gets the time that it has in the archive.");
    options.choice("iffileexists", on_clash,
                   {{"SKIP", OnClash::Keep},
                    {"OVERWRITE", OnClash::Overwrite},
                    {"UNIQ", OnClash::Unique},
                    {"FAIL", OnClash::Fail},
                    {"OVERWRITE_DIFF_SIZE", OnClash::Differs},
                    {"OVERWRITE_EQUAL_SIZE", OnClash::Equals},
                    {"OVERWRITE_ZIP_BIG", OnClash::Greater},
                    {"OVERWRITE_ZIP_BIG_EQUAL", OnClash::AtLeast},
                    {"OVERWRITE_ZIP_BIG_SMALL", OnClash::Less},
                    {"OVERWRITE_ZIP_BIG_SMALL_EQUAL", OnClash::AtMost}},
                   "What to do if a file exists; `BIG_SMALL` means that the one in the archive is smaller.");
    afterwards.declare(options, "afterunzip");
    options.add("addfiletoresult", adds_to_result, "Whether the unpacked files join the result files.");
    condition.declare(options, "nr_limit");
  }
};

IfExists clash_rule(OnClash on_clash, std::int64_t stored, std::int64_t on_disk) {
  const auto overwrite_if = [](bool holds) { return holds ? IfExists::Overwrite : IfExists::Keep; };
  switch (on_clash) {
    case OnClash::Overwrite: return IfExists::Overwrite;
    case OnClash::Unique: return IfExists::Unique;
    case OnClash::Fail: return IfExists::Fail;
    case OnClash::Differs: return overwrite_if(stored != on_disk);
    case OnClash::Equals: return overwrite_if(stored == on_disk);
    case OnClash::Greater: return overwrite_if(stored > on_disk);
    case OnClash::AtLeast: return overwrite_if(stored >= on_disk);
    case OnClash::Less: return overwrite_if(stored < on_disk);
    case OnClash::AtMost: return overwrite_if(stored <= on_disk);
    case OnClash::Keep: break;
  }
  return IfExists::Keep;
}

void set_modified(const std::string& path, std::int64_t instant) {
  const Timestamp time = timestamp_of(instant);
  const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {time.seconds, time.nanos}}};
  if (utimensat(AT_FDCWD, path.c_str(), times.data(), 0) != 0) fail_with_errno("cannot set the time of " + path);
}

/// Counts what comes out of an archive, which may hold more than it says.
class Allowance final : public ByteSource {
 public:
  Allowance(ByteSource& members, const FileInfo& archive, const Context& context)
      : members_(members),
        archive_(archive.path),
        limit_(context.expand_integer({context.variables().get(variable)}, variable,
                                      std::max(least, archive.size * greatest_ratio))) {}

  std::size_t read(std::span<char> into) override {
    const std::size_t size = members_.read(into);
    require(static_cast<std::int64_t>(size));
    used_ += static_cast<std::int64_t>(size);
    return size;
  }
  std::optional<double> progress() const override { return {}; }

  void require(std::int64_t bytes) {
    is_passed_ = bytes > limit_ - used_;
    if (is_passed_)
      fail(ErrorKind::Data, "{} unpacks to more than {} bytes; {} sets another limit", archive_, limit_, variable);
  }
  bool is_passed() const { return is_passed_; }

 private:
  static constexpr std::string_view variable = "SAMOVAR_UNZIP_MAX_BYTES";
  static constexpr std::int64_t least = std::int64_t{1} << 30;
  static constexpr std::int64_t greatest_ratio = 200;

  ByteSource& members_;
  std::string archive_;
  std::int64_t limit_;
  std::int64_t used_ = 0;
  bool is_passed_ = false;
};

/// Unpacks one archive.
class Extraction {
 public:
  Extraction(const UnzipSettings& settings, const FileInfo& archive, Context& context)
      : settings_(settings),
        context_(context),
        archive_(archive.path),
        base_(path_of(settings.folder, context)),
        wildcard_(settings.wildcard.compile(context)),
        reader_(context.files().services().get<Archives>().read(context.files().read(archive_), archive_)),
        allowance_(*reader_, archive, context) {}

  /// Returns whether every member was dealt with.
  bool run(Tally& tally, ResultFileAdder& unpacked) {
    context_.files().create_folders(confined(""));
    bool is_whole = true;
    while (const auto entry = reader_->next()) {
      if (!tally.attempt([&] { unpack(*entry, unpacked); })) is_whole = false;
      if (allowance_.is_passed()) break;
    }
    return is_whole;
  }

 private:
  /// A member's path. Throws if the name, or a link that is there already, could lead out of the target folder.
  std::string confined(std::string_view name) const {
    std::vector<std::string_view> parts = split(name, '/');
    const std::string_view file = short_name(archive_);
    if (settings_.adds_archive_folder) parts.insert(parts.begin(), file.substr(0, file.rfind('.')));
    std::string path = base_;
    for (const std::string_view part : parts) {
      if (part.empty() || part == ".") continue;
      path = child_path(path, part);
      if (part == ".." || is_link(path)) {
        fail(ErrorKind::Data, "{} in {} is refused: by {} it could leave the folder {}", quote(name), archive_,
             part == ".." ? "'..'" : "the link " + path, base_);
      }
    }
    return path;
  }

  void unpack(const ArchiveEntry& entry, ResultFileAdder& unpacked) {
    Files& files = context_.files();
    if (entry.is_folder) return files.create_folders(confined(entry.name));
    const auto instant = settings_.names_by_stored_time ? std::optional(entry.modified) : std::nullopt;
    const std::string path = confined(settings_.name.apply(entry.name, context_, instant));
    // Folders are made whatever the wildcard. Pinned by unzip-selection.
    if (path != base_) files.create_folders(parent_folder(path));
    if (!wildcard_.admits(fmt::format("zip:{}!/{}", file_address(archive_), entry.name))) return;
    const auto target = choose_target(path, clash_rule(settings_.on_clash, entry.size, files.info(path).size), context_,
                                      DatedName::masked(std::string(unique_name_mask), true));
    if (!target) return;
    if (path == base_) fail(ErrorKind::Data, "{} holds a file without a name", archive_);
    require_distinct(archive_, *target);
    allowance_.require(entry.size);
    const auto sink = files.write(*target, {});
    copy_bytes(allowance_, *sink, &context_);
    sink->finish();
    if (settings_.keeps_times) set_modified(*target, entry.modified);
    if (settings_.afterwards.action == Afterwards::Action::Delete) make_durable(*target);
    unpacked.add(*target);
  }

  const UnzipSettings& settings_;
  Context& context_;
  std::string archive_;
  std::string base_;
  Wildcard wildcard_;
  std::unique_ptr<ArchiveReader> reader_;
  Allowance allowance_;
};

class Unzip : public JobEntry<UnzipSettings> {
 public:
  static constexpr EntryTraits traits{
      .title = "Unzip file",
      .summary = "Unpacks zip archives, never outside the target folder. An archive with an error stays where it is."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    const std::vector<TextRow> sources = all_sources(result);
    require_folder(path_of(settings().folder, context()), settings().creates_folder, context());
    settings().afterwards.prepare(context());
    if (!settings().from_rows) existing(path_of(settings().source, context()), context());
    Tally tally(settings().condition, context());
    ResultFileAdder unpacked(result, context(), settings().adds_to_result);
    for (const TextRow& source : sources)
      tally.attempt([&] { unzip_all(source[0], Wildcard(source[1]), tally, unpacked); });
    tally.report(result);
    result.counters.written = tally.done();
  }

 private:
  /// Each is a name and a wildcard.
  std::vector<TextRow> all_sources(const Result& result) const {
    if (!settings().from_rows) {
      // Only for its checks: an empty variable must not turn an archive's name into its whole folder.
      if (settings().afterwards.removes()) path_to_remove(settings().source, context());
      return {{context().expand(settings().source), context().expand(settings().source_wildcard)}};
    }
    std::vector<TextRow> rows = result_texts(result, context().conventions(), 2, "archive, wildcard");
    if (rows.empty()) fail(ErrorKind::Data, "there is no result row that names an archive");
    return rows;
  }

  void unzip_all(const std::string& name, const Wildcard& wildcard, Tally& tally, ResultFileAdder& unpacked) const {
    const FileInfo source = existing(context().files().resolve(name), context());
    Mover mover(context());
    for (const FileInfo& archive : select_files(source, Wildcard(), Descent::None, context())) {
      if (source.is_folder() && !wildcard.admits(archive.path)) continue;
      tally.attempt([&] { unzip(archive, mover, tally, unpacked); });
    }
  }

  /// An archive that cannot be read counts as two errors (file-entries-errors-and-folders).
  void unzip(const FileInfo& archive, Mover& mover, Tally& tally, ResultFileAdder& unpacked) const {
    const bool is_read = tally.attempt([&] {
      if (!Extraction(settings(), archive, context()).run(tally, unpacked)) return;
      settings().afterwards.apply(archive.path, short_name(archive.path), mover, context());
      tally.count_done();
    });
    if (!is_read) fail(ErrorKind::Io, "the archive {} is given up", archive.path);
  }
};

}
}

SAMOVAR_ENTRY("UNZIP", samovar::Unzip);
