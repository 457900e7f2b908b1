#include "cli/summary.h"

#include <fmt/chrono.h>

namespace samovar::cli {
namespace {

using Clock = std::chrono::system_clock;

std::string local_time(Clock::time_point time) {
  const auto millis = std::chrono::duration_cast<std::chrono::milliseconds>(time.time_since_epoch()).count();
  return fmt::format("{:%Y/%m/%d %H:%M:%S}.{:03}", fmt::localtime(Clock::to_time_t(time)), millis % 1000);
}

}

std::string describe_duration(std::int64_t seconds) {
  constexpr std::int64_t minute = 60;
  constexpr std::int64_t hour = 60 * minute;
  constexpr std::int64_t day = 24 * hour;
  if (seconds <= minute) return fmt::format("{} seconds", seconds);
  std::string text;
  std::int64_t rest = seconds;
  for (const auto& [unit, name] : {std::pair{day, "days"}, std::pair{hour, "hours"}}) {
    if (seconds <= unit) continue;
    text += fmt::format("{} {}, ", rest / unit, name);
    rest %= unit;
  }
  return fmt::format("{}{} minutes and {} seconds ({} seconds total)", text, rest / minute, rest % minute, seconds);
}

std::int64_t log_run_time(const Log& log, Clock::time_point start) {
  const Clock::time_point stop = Clock::now();
  const std::int64_t seconds = std::chrono::duration_cast<std::chrono::seconds>(stop - start).count();
  log.print(LogLevel::Minimal, "Start={}, Stop={}", local_time(start), local_time(stop));
  log.print(LogLevel::Minimal, "Processing ended after {}.", describe_duration(seconds));
  return seconds;
}

}
