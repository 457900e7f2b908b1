#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>

#include "samovar/api.h"

namespace SAMOVAR_API samovar {

enum class ErrorKind {
  Failure,      ///< Anything not listed below.
  Invalid,      ///< A file that cannot be loaded, a broken graph or a bad option value.
  Unsupported,  ///< Valid for Kettle, but Samovar cannot run it.
  Data,         ///< A value or record that does not fit. Only this kind can take an error hop.
  Io,           ///< A file, process or server refused or failed.
  Stopped,      ///< The host stopped the run.
};

/// The one exception type that the library reports. The engine adds the step's name, so a step leaves it out.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& cause, const std::string& step = {});

  ErrorKind kind() const { return kind_; }
  /// The step or job entry that failed, or empty.
  const std::string& step() const { return step_; }
  /// The message without the step's name.
  const std::string& cause() const { return cause_; }

 private:
  ErrorKind kind_;
  std::string step_;
  std::string cause_;
};

[[noreturn]] void throw_error(ErrorKind kind, fmt::string_view pattern, fmt::format_args arguments);

/// Throws an Error with a message in fmt's syntax.
template <class... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> pattern, Args&&... arguments) {
  throw_error(kind, pattern, fmt::make_format_args(arguments...));
}

/// Throws an Io error: "<action>: <the text of errno>".
[[noreturn]] void fail_with_errno(const std::string& action);

/// A user's value for a message: in quotes, on one line, and shortened if it is long.
std::string quote(std::string_view value);

}
