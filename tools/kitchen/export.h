#pragma once

#include "cli/session.h"
#include "samovar/job.h"

namespace samovar::cli {

/// Answers -export: writes the job and all flows that it links to into one zip file, in which they find each other.
/// Returns the exit code.
int export_job(Session& session, const Job& job);

}
