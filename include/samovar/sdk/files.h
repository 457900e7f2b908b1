#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "samovar/api.h"

namespace SAMOVAR_API samovar {

class Context;
class Services;

/// Bytes being read. Failures throw an Io error that names the file.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  /// Returns how many bytes it stored: 0 only at the end, and fewer than asked for when no more are at hand.
  virtual std::size_t read(std::span<char> into) = 0;
  /// How much of the file on disk has been read, from 0 to 1, if its size is known.
  virtual std::optional<double> progress() const = 0;
  /// Known only for a source that can `seek`: a plain file on disk.
  virtual std::optional<std::uint64_t> size() const { return {}; }
  virtual void seek(std::uint64_t offset);

  /// Like `read`, but returns fewer bytes than asked for only at the end.
  std::size_t fill(std::span<char> into);
  /// All that is left. Throws an error that names `path` if that is more than `limit` bytes.
  std::string read_rest(std::size_t limit, std::string_view path);
};

/// Bytes being written. Failures throw an Io error that names the file.
class ByteSink {
 public:
  virtual ~ByteSink() = default;
  virtual void write(std::string_view bytes) = 0;
  /// Ends the stream; an output file appears under its name now. Without this call, what was written is discarded.
  virtual void finish() = 0;
  /// What has been written so far is a header, which is left out when it would be appended to other content.
  virtual void end_header() {}
  /// Gives up the descriptor and buffers until the next write, for a writer with very many files under way.
  virtual void park() {}
};

/// A source of bytes in memory, followed by those of `rest` if there is one.
std::unique_ptr<ByteSource> memory_source(std::string bytes, std::unique_ptr<ByteSource> rest = {});
/// Does not finish the sink. With a context, a stop ends it early.
void copy_bytes(ByteSource& from, ByteSink& to, const Context* context = nullptr);

/// Turns file names as Kettle files spell them into paths of this machine.
class PathResolver {
 public:
  /// `base_directory` is absolute. Each map reads `C:\data=/srv/data`; throws if one does not.
  PathResolver(std::string base_directory, const std::vector<std::string>& maps);

  /// An absolute path, or a zip: or gz: address around one. Accepts backslashes, file: addresses and mapped drive and
  /// UNC paths. Throws an Unsupported error for another scheme, and an Invalid one for a drive that no map covers.
  std::string resolve(std::string_view name) const;

 private:
  std::string base_directory_;
  std::vector<std::pair<std::string, std::string>> maps_;
};

/// The address that Kettle shows for a resolved path: "file:///data/a.csv".
std::string file_address(std::string_view path);
/// Parts of a resolved path: "a.csv", "csv" and "/data" for "/data/a.csv".
std::string_view short_name(std::string_view path);
std::string_view file_extension(std::string_view path);
std::string parent_folder(std::string_view path);
std::string child_path(std::string_view folder, std::string_view name);

/// What a path names, after following links. Pipes and devices count as files.
struct FileInfo {
  enum class Kind { Missing, File, Folder };

  std::string path{};
  Kind kind = Kind::Missing;
  std::int64_t size = 0;
  std::int64_t modified = 0;  ///< Milliseconds since 1970.
  bool readable = false;
  bool writable = false;

  bool exists() const { return kind != Kind::Missing; }
  bool is_folder() const { return kind == Kind::Folder; }
  bool is_hidden() const { return short_name(path).starts_with('.'); }
};

/// The files that a run has published, and the old ones that they replaced. Safe to use from any thread.
class OutputJournal {
 public:
  OutputJournal();
  /// Rolls back unless the run has been settled.
  ~OutputJournal();

  /// The run succeeded: drops the old files.
  void commit();
  /// The run failed: brings the old files back. Tries them all, then throws if one could not be restored.
  void roll_back();

 private:
  friend class StagedOutput;
  struct State;
  std::unique_ptr<State> state_;
};

struct WriteMode {
  bool append = false;
  bool create_folders = false;
};

/// How a step or job entry reaches files. Paths are those that `resolve` returned. Safe to use from any thread.
class Files {
 public:
  /// Without a journal, a finished output is final: it stays even if the run fails. A stop of `context` interrupts
  /// a wait for a pipe or a lock.
  Files(const PathResolver& resolver, Services& services, OutputJournal* journal, Context* context = nullptr);
  /// Makes outputs final although there is a journal, which still keeps the run's writers from undoing each other.
  void keep_outputs_after_failure() { keeps_outputs_ = true; }

  std::string resolve(std::string_view name) const { return resolver_.resolve(name); }
  Services& services() const { return services_; }

  std::unique_ptr<ByteSource> read(const std::string& path) const;
  /// Refuses a file of more than `limit` bytes.
  std::string read_all(const std::string& path, std::size_t limit) const;
  /// Writes beside the target, and publishes on `finish`. Pipes and devices are written directly.
  std::unique_ptr<ByteSink> write(const std::string& path, WriteMode mode) const;

  FileInfo info(const std::string& path) const;
  /// What a folder or an archive's folder holds, sorted by path. `deep` descends into every readable folder.
  std::vector<FileInfo> list(const std::string& folder, bool deep) const;

  /// The members below act at once: a later failure of the run does not undo them.
  void create_folders(const std::string& path) const;
  /// Copies a file with its time. The target is replaced whole or not at all.
  void copy(const std::string& from, const std::string& to) const;
  /// Moves a file or a folder, also to another file system. The source goes only when the target is safely on disk.
  void move(const std::string& from, const std::string& to) const;
  /// Removes a file, a link or an empty folder.
  void remove(const std::string& path) const;

 private:
  const PathResolver& resolver_;
  Services& services_;
  OutputJournal* journal_;
  Context* context_;
  bool keeps_outputs_ = false;
};

}
