#include "check/findings.h"
#include "job/entry_runner.h"

namespace samovar {

void check_entries(IdleRun& run, const JobMeta& job, std::vector<Problem>& problems) {
  if (!job.start()) Findings(problems, "").add(true, Problem::Kind::Graph, "the job has no entry named START");
  for (const EntryMeta& entry : job.entries()) {
    if (!entry.runs) continue;
    Findings findings(problems, entry.name);
    const bool is_loaded =
        findings.attempt(true, Problem::Kind::Option, [&] { load_entry(entry, run.engine().registry()); });
    IdleContext context(run, entry.name, {});
    if (is_loaded) check_common_options(entry.xml, context, findings);
  }
}

}
