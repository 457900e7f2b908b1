#pragma once

#include <sys/stat.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "automation/dates.h"
#include "automation/server/descriptor.h"

namespace samovar::automation {

/// Without following a link. Empty if there is no such file.
std::optional<struct stat> status_of(const std::string& path);
/// Changes when the file is replaced or written, and not when it is renamed.
std::string fingerprint(const struct stat& status);
/// At most `limit` bytes of a file. Empty if it cannot be read.
std::optional<std::string> read_start(const std::string& path, std::size_t limit);

/// Knows which files of a folder are complete. A file is complete once the kernel reports its close or its rename into
/// the folder. One that was only found by looking, as after a start or on a network drive, must stay as it is for two
/// seconds.
class Inbox {
 public:
  explicit Inbox(std::string folder);

  /// Readable when there is news.
  int descriptor() const { return events_.get(); }
  std::string path(const std::string& name) const { return folder_ + "/" + name; }
  /// Whether the last scan could list the folder.
  bool is_readable() const { return is_readable_; }

  /// The names that have come, gone or been closed since the last call. With `scans` it also lists the folder.
  std::vector<std::string> take_news(std::int64_t now, bool scans);
  /// Empty if the file is complete or missing, else when to ask again.
  std::optional<std::int64_t> unfinished_until(const std::string& name, std::int64_t now);

 private:
  /// Written: the kernel has reported a write, and no close since.
  enum class Seen { Found, Written, Closed };
  struct File {
    Seen seen = Seen::Found;
    std::string fingerprint;
    std::int64_t since = 0;
  };

  bool watch();
  void note(const std::string& name, Seen seen, std::int64_t now);
  void handle(const std::string& name, std::uint32_t mask, std::int64_t now);
  void scan(std::int64_t now, std::vector<std::string>& news);
  /// Whether any process has it open for writing, if the kernel will tell.
  std::optional<bool> has_writer(const std::string& name) const;

  std::string folder_;
  Descriptor events_;
  bool is_readable_ = true;
  bool has_leases_ = true;
  std::map<std::string, File> files_;
};

}
