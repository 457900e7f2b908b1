#pragma once

#include <optional>
#include <string>

#include "io/journal.h"
#include "io/scratch_file.h"

namespace samovar {

/// The coming content of a regular file, which stays out of sight until it is published.
class StagedOutput {
 public:
  /// `journal` may be null. Throws now if the file could not be written then.
  StagedOutput(const std::string& path, bool append, OutputJournal* journal, bool is_final);

  ScratchFile& file() { return *file_; }
  /// `header_size` bytes are left out when appending to other content.
  void publish(std::int64_t header_size, FileWaiter& waiter);

 private:
  bool yields_to_rivals();
  Change replace();
  Change replace_content();
  Change append(std::int64_t header_size, FileWaiter& waiter);
  bool create();
  bool take_attributes(const struct stat& old);

  std::string target_;
  bool appends_;
  bool is_final_;
  OutputJournal::State* journal_;
  std::size_t changes_at_start_ = 0;
  bool is_beside_ = true;
  std::optional<ScratchFile> file_;
};

}
