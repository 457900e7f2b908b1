#include "samovar/sdk/log_tables.h"

#include "samovar/registry.h"

namespace samovar {
namespace {

LogTablePlace place_of(Execution& execution, std::string_view kind, std::string_view variable) {
  const XmlNode root = execution.flow().document.root();
  const XmlNode saved = root.child(fmt::format("{}{}-log-table", execution.flow().is_job ? "" : "info/log/", kind));
  // Kettle 3 saved the run's own table without an element for it.
  const bool is_old = !saved && (kind == "trans" || kind == "job");
  const XmlNode xml = !is_old ? saved : kind == "job" ? root : root.child("info/log");
  const std::string prefix = is_old && kind == "job" ? "log" : "";
  const auto read = [&](const std::string& tag, std::string_view suffix) {
    const Variables& variables = execution.variables();
    const std::string given = variables.expand(xml.text(prefix + tag));
    return given.empty() ? variables.get(fmt::format("KETTLE_{}_LOG_{}", variable, suffix)) : given;
  };
  return {read("connection", "DB"), read("schema", "SCHEMA"), read("table", "TABLE"), xml};
}

void warn_if_defined(Execution& execution, std::string_view kind, std::string_view variable) {
  if (const LogTablePlace place = place_of(execution, kind, variable)) {
    execution.log().warning(fmt::format("the {} log table {} is not written", kind, quote(place.table)));
  }
}

}

RunRecord& run_record(Execution& execution) {
  return *execution.shared<RunRecord>("run record", execution.start_time());
}

std::unique_ptr<RunLog> begin_run_log(Execution& execution) {
  const bool is_job = execution.flow().is_job;
  if (!is_job) {
    warn_if_defined(execution, "perf", "TRANS_PERFORMANCE");
    warn_if_defined(execution, "metrics", "METRICS");
  }
  const LogTablePlace whole = is_job ? place_of(execution, "job", "JOB") : place_of(execution, "trans", "TRANS");
  const LogTablePlace parts =
      is_job ? place_of(execution, "jobentry", "JOBENTRY") : place_of(execution, "step", "STEP");
  const LogTablePlace channels = place_of(execution, "channel", "CHANNEL");
  if (!whole && !parts && !channels) return {};
  return execution.engine().registry().get<LogTables>().begin(execution, {whole, parts, channels});
}

}
