#pragma once

#include <fmt/core.h>

#include <memory>
#include <string>
#include <string_view>

#include "samovar/api.h"

namespace SAMOVAR_API samovar {

enum class LogLevel { Nothing, Error, Minimal, Basic, Detailed, Debug, Rowlevel };

/// Valid during the call to LogSink::write only.
struct LogLine {
  LogLevel level;
  std::string_view subject;  ///< A flow, a job entry, or a step copy as "name.0".
  std::string_view message;  ///< May hold several lines.
};

/// Receives a run's log. `write` is called from any of the run's threads, also at the same time.
class LogSink {
 public:
  virtual ~LogSink() = default;
  virtual void write(const LogLine& line) = 0;
};

/// A subject's handle on the log. Cheap to copy and safe to share between threads. Without a sink it is silent.
class Log {
 public:
  Log() = default;
  Log(std::shared_ptr<LogSink> sink, LogLevel level, std::string subject);

  /// The same sink and level under another subject.
  Log about(std::string subject) const { return {sink_, level_, std::move(subject)}; }
  const std::shared_ptr<LogSink>& sink() const { return sink_; }
  LogLevel level() const { return level_; }
  bool shows(LogLevel level) const { return sink_ && level != LogLevel::Nothing && level <= level_; }

  void write(LogLevel level, std::string_view message) const;
  /// Kettle has no level for warnings: they show from Minimal on, and start with "WARNING: ".
  void warning(std::string_view message) const;

  template <class... Args>
  void print(LogLevel level, fmt::format_string<Args...> pattern, Args&&... arguments) const {
    if (shows(level)) write(level, fmt::vformat(pattern, fmt::make_format_args(arguments...)));
  }

 private:
  std::shared_ptr<LogSink> sink_;
  LogLevel level_ = LogLevel::Basic;
  std::string subject_;
};

}
