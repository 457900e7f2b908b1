#pragma once

#include "samovar/sdk/entry.h"

namespace samovar {

/// Makes an entry false and says why, but counts no error. Pinned by conditions-false-with-or-without-error.
inline void decline(Result& result, const Context& context, std::string_view reason) {
  context.log().write(LogLevel::Error, reason);
  result.success = false;
}

/// Whether the site wants a false file test to count as an error, as it did in old versions of Kettle.
inline bool false_tests_are_errors(const Context& context) {
  return context.variables().is_on("KETTLE_COMPATIBILITY_SET_ERROR_ON_SPECIFIC_JOB_ENTRIES");
}

}
