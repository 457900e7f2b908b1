#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "samovar/batch.h"
#include "samovar/error.h"

namespace SAMOVAR_API samovar {

/// Kettle's line counters.
struct Counters {
  std::int64_t input = 0;    ///< Read from files or tables.
  std::int64_t output = 0;   ///< Written to files or tables.
  std::int64_t read = 0;     ///< Taken from hops.
  std::int64_t written = 0;  ///< Put on hops.
  std::int64_t updated = 0;
  std::int64_t deleted = 0;
  std::int64_t rejected = 0;  ///< Sent to the error hop.
  std::int64_t errors = 0;

  Counters& operator+=(const Counters& other);
};

struct ResultFile {
  std::string path{};            ///< Absolute, or an address.
  std::string type = "GENERAL";  ///< GENERAL, LOG, ERRORLINE, ERROR or WARNING.
  std::string origin_parent{};   ///< The flow that added the file.
  std::string origin{};          ///< The step or job entry.
  std::string comment{};
  std::int64_t timestamp = 0;  ///< Milliseconds since 1970.
};

/// What a run leaves for its host, or for the next entry of a job.
struct Result {
  bool success = true;
  bool stopped = false;
  int exit_status = 0;
  Counters counters{};
  /// Unset if the run copied no rows to its result, which differs from copying zero rows.
  std::optional<std::vector<Batch>> rows{};
  /// Unique by path.
  std::vector<ResultFile> files{};
  /// The first failure.
  std::optional<Error> error{};

  /// In a job: the depth of the entry that left this result, the files that it downloaded, and what it logged.
  std::int64_t entry_number = 0;
  std::int64_t files_retrieved = 0;
  std::string log_text{};
};

}
