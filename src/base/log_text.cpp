#include "samovar/sdk/log_text.h"

#include <array>
#include <ctime>

#include "samovar/sdk/strings.h"

namespace samovar {

std::string format_log_line(const LogLine& line) {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  std::array<char, 32> stamp{};
  const std::string_view time(
      stamp.data(), std::strftime(stamp.data(), stamp.size(), "%Y/%m/%d %H:%M:%S", localtime_r(&now, &local)));
  std::string_view mark = line.level == LogLevel::Error ? "ERROR (version " SAMOVAR_VERSION ") : " : "";
  std::string text;
  for (const std::string_view part : split(line.message, '\n')) {
    text += fmt::format("{} - {} - {}{}\n", time, line.subject, mark, part);
    mark = {};
  }
  return text;
}

LogRecorder::LogRecorder(std::shared_ptr<LogSink> next, std::string earlier)
    : next_(std::move(next)), text_(std::move(earlier)) {}

void LogRecorder::write(const LogLine& line) {
  if (next_) next_->write(line);
  const std::string formatted = format_log_line(line);
  const std::lock_guard lock(mutex_);
  text_ += formatted;
  if (text_.size() > 2 * kept_bytes) text_.erase(0, text_.rfind('\n', text_.size() - kept_bytes) + 1);
}

std::string LogRecorder::text() const {
  const std::lock_guard lock(mutex_);
  return text_;
}

}
