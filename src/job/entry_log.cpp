#include "samovar/sdk/entry_log.h"

#include <atomic>
#include <cerrno>
#include <cstdio>

#include "samovar/sdk/calendar.h"
#include "samovar/sdk/date_mask.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/log_text.h"

namespace samovar {
namespace {

std::string file_name(const LogFileSettings& settings, const Context& context) {
  std::string name = context.expand(settings.name);
  if (name.empty()) fail(ErrorKind::Invalid, "it should write a log file, but names none");
  const std::int64_t now = current_millis();
  if (settings.add_date) name += DateMask("_yyyyMMdd", context.conventions()).format(now);
  if (settings.add_time) name += DateMask("_HHmmss", context.conventions()).format(now);
  return settings.extension.empty() ? name : name + "." + context.expand(settings.extension);
}

}

void LogFileSettings::declare(Options& options) {
  options.add("set_logfile", enabled, "Also write the log to a file of this entry's own.");
  options.add("logfile", name, "The log file's name, without the extension.");
  options.add("logext", extension, "The log file's extension.");
  options.add("add_date", add_date, "Add _yyyyMMdd to the log file's name.");
  options.add("add_time", add_time, "Add _HHmmss to the log file's name.");
  options.add("set_append_logfile", append, "Append to the log file instead of replacing it.");
  options.add("create_parent_folder", create_folder, "Create the log file's folder if it is missing.");
  declare_log_level(options, level, "The log level, if there is a log file.");
}

void declare_log_level(Options& options, LogLevel& level, Options::Doc doc) {
  options.choice("loglevel", level,
                 {{"Nothing", LogLevel::Nothing},
                  {"Error", LogLevel::Error},
                  {"Minimal", LogLevel::Minimal},
                  {"Basic", LogLevel::Basic},
                  {"Detailed", LogLevel::Detailed},
                  {"Debug", LogLevel::Debug},
                  {"Rowlevel", LogLevel::Rowlevel}},
                 doc);
}

/// Not staged as other outputs are: a log is wanted while it grows, and most of all after a crash.
class EntryLog::FileSink final : public LogSink {
 public:
  FileSink(std::string path, bool append, std::shared_ptr<LogSink> next)
      : path_(std::move(path)),
        next_(std::move(next)),
        stream_(std::fopen(path_.c_str(), append ? "ae" : "we"), std::fclose) {
    if (!stream_) fail_with_errno("cannot open the log file " + path_);
  }

  const std::string& path() const { return path_; }

  void write(const LogLine& line) override {
    if (next_) next_->write(line);
    const std::string text = format_log_line(line);
    const bool is_written = std::fwrite(text.data(), 1, text.size(), stream_.get()) == text.size();
    if (!is_written || std::fflush(stream_.get()) != 0) failure_ = errno;
  }

  void check() const {
    errno = failure_;
    if (errno != 0) fail_with_errno("cannot write the log file " + path_);
  }

 private:
  std::string path_;
  std::shared_ptr<LogSink> next_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
  std::atomic<int> failure_{0};
};

EntryLog::EntryLog(const LogFileSettings& settings, EntryContext& context) : context_(context), log_(context.log()) {
  if (!settings.enabled) return;
  const std::string path = context.files().resolve(file_name(settings, context));
  if (settings.create_folder) context.files().create_folders(parent_folder(path));
  file_ = std::make_shared<FileSink>(path, settings.append, log_.sink());
  log_ = Log(file_, settings.level, context.name());
}

void EntryLog::finish(Result& result) const {
  if (!file_) return;
  context_.add_result_file(result, {.path = file_->path(), .type = "LOG"});
  file_->check();
}

}
