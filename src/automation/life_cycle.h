#pragma once

#include <string>

#include "automation/repository.h"

/// The steps of a request's life, as changes to the repository. Each needs a Repository::Change, and touches no file.
namespace samovar::automation {

/// Queues a request, unless one for that date is queued already. Returns whether it did.
bool enqueue(Repository& repository, Job& job, const Request& request);

/// Makes the job Pending for the request, which may be new.
void admit(Repository& repository, Job& job, Request request);

/// Makes the request Running on this server, and returns it. Its files are those in the process folder.
Request begin_run(Repository& repository, Job& job, Request request, Request::Key old);

struct Outcome {
  /// Why the run failed; empty for success.
  std::string failure{};
  /// The log of its last script.
  std::string log_file{};
};

/// Whether the job's settings call for another attempt after a script has failed.
inline bool has_attempts_left(const Job& job, const Request& request) { return request.attempt < job.retries; }

/// Records the end of the running request, and starts what follows from it. The request becomes Abandoned, until
/// `file_away` says where its files went.
void end_run(Repository& repository, Job& job, const Outcome& outcome);
/// Records a failed attempt, and queues the request again, which has the new paths of its files.
void retry_run(Repository& repository, Job& job, const Outcome& outcome, Request request);
/// Drops a request that has not started.
void withdraw(Repository& repository, Job& job, Request request);
/// Forgets an Abandoned request, which has the new paths of its files.
void file_away(Repository& repository, Job& job, const Request& request);

/// What a rerun needs from the latest run for a date: the server, control file and data files.
Request last_delivery(Repository& repository, const Job& job, Day date);

}
