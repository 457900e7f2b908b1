#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "samovar/log.h"

namespace spdlog {
class logger;
}

namespace samovar::cli {

/// Writes the log in Kettle's format: errors to stderr, the rest to stdout, and both to a file if there is one. A
/// stream that cannot be written does not fail the run. On a terminal it keeps a display below the log.
class Console : public LogSink {
 public:
  Console();
  ~Console() override;

  void write(const LogLine& line) override;

  // Set-up, before other threads log.

  /// One JSON object a line from now on, with time, level, subject and message. Call it before `add_file`.
  void use_json();
  /// Drops stdout and stderr. Call it before `add_file`.
  void silence();
  /// Appends to the file. Throws if it cannot be opened.
  void add_file(const std::string& path);

  /// Whether a person is watching, so that `display` has an effect.
  bool is_terminal() const { return is_terminal_; }
  /// Replaces the lines below the log; those past the terminal's height are left out.
  void display(std::vector<std::string> lines);

 private:
  void erase_display();
  void draw_display();

  std::mutex mutex_;
  std::shared_ptr<spdlog::logger> messages_;
  std::shared_ptr<spdlog::logger> errors_;
  bool is_terminal_;
  bool is_json_ = false;
  std::vector<std::string> display_;
  std::size_t drawn_lines_ = 0;
};

}
