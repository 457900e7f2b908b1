#include "cli/console.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "samovar/sdk/strings.h"

namespace samovar::cli {
namespace {

constexpr const char* line_pattern = "%Y/%m/%d %H:%M:%S - %v";

std::shared_ptr<spdlog::logger> logger_on(spdlog::sink_ptr sink) {
  auto logger = std::make_shared<spdlog::logger>("", std::move(sink));
  logger->set_pattern(line_pattern);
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
  const bool is_error = line.level == LogLevel::Error;
  std::string_view mark = is_error ? "ERROR (version " SAMOVAR_VERSION ") : " : "";
  const std::lock_guard lock(mutex_);
  erase_display();
  for (const std::string_view part : split(line.message, '\n')) {
    (is_error ? errors_ : messages_)->info("{} - {}{}", line.subject, std::exchange(mark, ""), part);
  }
  draw_display();
}

void Console::silence() {
  messages_->sinks().clear();
  errors_->sinks().clear();
  is_terminal_ = false;
}

void Console::add_file(const std::string& path) {
  const auto file = std::make_shared<spdlog::sinks::basic_file_sink_st>(path);
  file->set_pattern(line_pattern);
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
