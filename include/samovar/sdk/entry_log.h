#pragma once

#include <memory>

#include "samovar/sdk/entry.h"

namespace SAMOVAR_API samovar {

/// The options of a job entry that can have a log file of its own.
struct LogFileSettings {
  bool enabled = false;
  VarText name;
  VarText extension;
  bool add_date = false;
  bool add_time = false;
  bool append = false;
  bool create_folder = false;
  LogLevel level = LogLevel::Basic;

  void declare(Options& options);
};

/// The option <loglevel>, as job entries save it.
void declare_log_level(Options& options, LogLevel& level, Options::Doc doc);

/// The log of one run of such an entry. Lines reach the file as they are written, and the job's log too.
class EntryLog {
 public:
  /// Opens the file, if the settings ask for one. Throws if it cannot.
  EntryLog(const LogFileSettings& settings, EntryContext& context);

  /// Without a file, the entry's usual log.
  const Log& log() const { return log_; }
  /// Adds the file to the result's files. Throws if a line could not be written.
  void finish(Result& result) const;

 private:
  class FileSink;
  EntryContext& context_;
  std::shared_ptr<FileSink> file_;
  Log log_;
};

}
