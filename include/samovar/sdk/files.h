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

class Services;

/// Bytes being read. Failures throw an Io error that names the file.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  /// Returns how many bytes it stored: 0 only at the end, and fewer than asked for when no more are at hand.
  virtual std::size_t read(std::span<char> into) = 0;
  /// How much of the file on disk has been read, from 0 to 1, if its size is known.
  virtual std::optional<double> progress() const = 0;
};

/// Bytes being written. Failures throw an Io error that names the file.
class ByteSink {
 public:
  virtual ~ByteSink() = default;
  virtual void write(std::string_view bytes) = 0;
  /// Ends the stream; an output file appears under its name now. Without this call, what was written is discarded.
  virtual void finish() = 0;
};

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
  friend class Files;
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
  /// Without a journal, a finished output is final: it stays even if the run fails.
  Files(const PathResolver& resolver, Services& services, OutputJournal* journal);

  std::string resolve(std::string_view name) const { return resolver_.resolve(name); }
  Services& services() const { return services_; }

  std::unique_ptr<ByteSource> read(const std::string& path) const;
  /// Refuses a file of more than `limit` bytes.
  std::string read_all(const std::string& path, std::size_t limit) const;
  /// Writes beside the target, and publishes on `finish`. Pipes and devices are written directly.
  std::unique_ptr<ByteSink> write(const std::string& path, WriteMode mode) const;

 private:
  const PathResolver& resolver_;
  Services& services_;
  OutputJournal* journal_;
};

}
