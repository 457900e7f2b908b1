#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "samovar/log.h"

namespace SAMOVAR_API samovar {

/// A log line in Kettle's format, with the local time now, ending in a line break. Each line of the message repeats the
/// time and the subject.
std::string format_log_line(const LogLine& line);

/// Passes a log on, and keeps its end as text: for results, mails and log tables.
class LogRecorder : public LogSink {
 public:
  static constexpr std::size_t kept_bytes = std::size_t{64} << 10;

  /// `next` may be null. `earlier` is text to start with.
  explicit LogRecorder(std::shared_ptr<LogSink> next, std::string earlier = {});

  void write(const LogLine& line) override;
  /// The last whole lines, at least `kept_bytes` of them if there were so many.
  std::string text() const;

 private:
  std::shared_ptr<LogSink> next_;
  mutable std::mutex mutex_;
  std::string text_;
};

}
