#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "io/descriptor.h"
#include "samovar/sdk/files.h"

namespace samovar {

/// One publication, and what it takes to undo it.
struct Change {
  enum class Kind {
    Created,
    Replaced,     ///< The old file has the name `backup`.
    Overwritten,  ///< `backup` is a copy of the old content.
    Appended,
  };

  Kind kind = Kind::Created;
  std::string target{};
  std::string backup{};
  struct stat result {};   ///< The target just afterwards.
  std::int64_t start = 0;  ///< Where the new bytes begin.
  bool appends = false;    ///< What the writer asked for; it may have had to create the file.
  bool is_final = false;

  void undo() const;
  void drop_backup();
};

struct OutputJournal::State {
  /// Held for the whole of a publication, so that the changes are in their true order.
  std::mutex mutex;
  std::vector<Change> changes;
  std::multimap<std::string, std::size_t> by_target;
};

}
