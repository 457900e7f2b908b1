#include "cli/console.h"

#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "cli/markup.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/log_text.h"

namespace samovar::cli {
namespace {

std::unique_ptr<spdlog::formatter> bare_lines() {
  return std::make_unique<spdlog::pattern_formatter>("%v", spdlog::pattern_time_type::utc, "");
}

std::string json_line(const LogLine& line) {
  constexpr std::array<std::string_view, 7> levels{"nothing",  "error", "minimal", "basic",
                                                   "detailed", "debug", "rowlevel"};
  return JsonObject()
             .text("time", iso_time(current_millis()))
             .text("level", levels.at(static_cast<std::size_t>(line.level)))
             .text("subject", line.subject)
             .text("message", line.message)
             .finish() +
         '\n';
}

std::shared_ptr<spdlog::logger> logger_on(spdlog::sink_ptr sink) {
  auto logger = std::make_shared<spdlog::logger>("", std::move(sink));
  logger->set_formatter(bare_lines());
  logger->flush_on(spdlog::level::info);
  return logger;
}

/// With either stream redirected, another program may be writing to the screen too.
bool has_terminal() {
  const char* kind = std::getenv("TERM");
  return kind != nullptr && std::string_view(kind) != "dumb" && isatty(STDOUT_FILENO) == 1 &&
         isatty(STDERR_FILENO) == 1;
}

}

Console::Console()
    : messages_(logger_on(std::make_shared<spdlog::sinks::stdout_sink_st>())),
      errors_(logger_on(std::make_shared<spdlog::sinks::stderr_sink_st>())),
      is_terminal_(has_terminal()) {}

Console::~Console() = default;

void Console::write(const LogLine& line) {
  const std::string text = is_json_ ? json_line(line) : format_log_line(line);
  const std::lock_guard lock(mutex_);
  erase_display();
  (line.level == LogLevel::Error ? errors_ : messages_)->info(text);
  draw_display();
}

void Console::use_json() {
  is_json_ = true;
  is_terminal_ = false;
}

void Console::silence() {
  messages_->sinks().clear();
  errors_->sinks().clear();
  is_terminal_ = false;
}

void Console::add_file(const std::string& path) {
  const auto file = std::make_shared<spdlog::sinks::basic_file_sink_st>(path);
  file->set_formatter(bare_lines());
  messages_->sinks().push_back(file);
  errors_->sinks().push_back(file);
}

void Console::display(std::vector<std::string> lines) {
  if (!is_terminal_) return;
  const std::lock_guard lock(mutex_);
  display_ = std::move(lines);
  erase_display();
  draw_display();
}

void Console::erase_display() {
  if (drawn_lines_ > 0) std::fputs(fmt::format("\r\x1b[{}A\x1b[J", std::exchange(drawn_lines_, 0)).c_str(), stderr);
}

void Console::draw_display() {
  const bool in_foreground = !display_.empty() && tcgetpgrp(STDERR_FILENO) == getpgrp();
  if (!in_foreground) return;
  winsize screen{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &screen);
  drawn_lines_ = std::min<std::size_t>(display_.size(), screen.ws_row > 2 ? screen.ws_row - 2 : 22);
  std::string frame = "\x1b[?7l";  // a long line is cut, not wrapped
  for (std::size_t line = 0; line < drawn_lines_; ++line) frame += display_[line] + "\n";
  std::fputs((frame + "\x1b[?7h").c_str(), stderr);
}

}
