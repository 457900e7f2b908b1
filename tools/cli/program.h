#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace samovar::cli {

/// Kettle's exit codes.
namespace exit_code {
inline constexpr int success = 0;
inline constexpr int errors = 1;
inline constexpr int unexpected = 2;
inline constexpr int not_initialised = 3;
inline constexpr int version = 6;
inline constexpr int not_loaded = 7;
inline constexpr int bad_command_line = 8;
inline constexpr int usage = 9;
/// Not Kettle's: EX_TEMPFAIL, for a run that found its lock held.
inline constexpr int locked = 75;
/// Not Kettle's: that of timeout(1).
inline constexpr int timed_out = 124;
}

/// Ends the program early with that code. The message, if there is one, is reported as an error.
class Exit : public std::runtime_error {
 public:
  explicit Exit(int code, const std::string& message = {}) : std::runtime_error(message), code_(code) {}
  int code() const { return code_; }

 private:
  int code_;
};

/// What tells pan from kitchen.
struct Program {
  std::string_view name;       ///< "pan"
  std::string_view subject;    ///< Of its own log lines: "Pan".
  std::string_view flow_kind;  ///< "transformation"
  std::string_view extension;  ///< ".ktr"
  int load_failure;            ///< The exit code for a flow that is missing or malformed.

  bool runs_jobs() const { return extension == ".kjb"; }
};

}
