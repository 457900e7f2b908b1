#include "check/findings.h"

#include <algorithm>
#include <array>

#include "base/stop_signal.h"

namespace samovar {

std::string_view kind_name(Problem::Kind kind) {
  constexpr std::array names{"unsupported", "invalid", "graph",    "option", "field",
                             "connection",  "path",    "sub-file", "mistake"};
  return names.at(static_cast<std::size_t>(kind));
}

bool CheckedFile::has_errors() const {
  return std::any_of(problems.begin(), problems.end(), [](const Problem& problem) { return problem.is_error; });
}

bool has_unset_variable(std::string_view text) {
  return text.find("${") != std::string_view::npos || text.find("%%") != std::string_view::npos;
}

void Findings::add(bool is_error, Problem::Kind kind, const std::string& message) {
  const auto is_same = [&](const Problem& other) { return other.step == step_ && other.message == message; };
  if (std::none_of(problems_.begin(), problems_.end(), is_same)) problems_.push_back({is_error, kind, step_, message});
}

bool Findings::attempt(bool is_error, Problem::Kind kind, const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (...) {
    const Error error = current_error(step_);
    if (error.kind() == ErrorKind::Io || error.kind() == ErrorKind::Stopped || has_unset_variable(error.cause())) {
      return false;
    }
    const bool is_unsupported = error.kind() == ErrorKind::Unsupported;
    add(is_error || is_unsupported, is_unsupported ? Problem::Kind::Unsupported : kind, error.cause());
    return false;
  }
}

}
