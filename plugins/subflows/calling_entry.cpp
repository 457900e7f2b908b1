#include "calling_entry.h"

#include <utility>

#include "samovar/sdk/numbered_arguments.h"
#include "samovar/sdk/result_files.h"
#include "samovar/sdk/resumable_rows.h"
#include "samovar/sdk/strings.h"

namespace samovar::subflows {
namespace {

struct EntryParameter : Passed {
  void declare(Options& options) {
    options.add("name", name, "The parameter to set.");
    options.add("stream_name", field, "The column of the result row that holds the value.");
    options.add("value", value, "A fixed value.");
  }
};

void require_local(std::string_view configuration) {
  if (configuration.empty() || configuration == "Pentaho local") return;
  fail(ErrorKind::Unsupported, "the run configuration {} is not supported: only \"Pentaho local\" is",
       quote(configuration));
}

void refuse_remote(Options& options, VarText& configuration) {
  std::string server;
  options.unsupported("cluster", "running on a cluster");
  options.add("slave_server_name", server, "Must be empty: Carte servers are not supported.");
  options.add("run_configuration", configuration, "Must be empty or \"Pentaho local\".");
  if (configuration.raw.find("${") == std::string::npos) require_local(configuration.raw);
  if (configuration.empty() && !server.empty()) {
    fail(ErrorKind::Unsupported, "running on the remote server {} is not supported", quote(server));
  }
}

}

void CallSettings::declare(Options& options) {
  flow.declare(options);
  options.add("exec_per_row", per_row, "Run once for each result row, until a run fails.");
  options.add(
      "arg_from_previous", arguments_from_row,
      "Pass the values of the result row as the arguments. With neither these nor listed ones, the job's are passed.");
  options.add("parameters/pass_all_parameters", passes_all, "Fill the sub-flow's parameters from this job's.");
  std::vector<EntryParameter> listed;
  options.list("parameters/parameter", listed, "The parameters to pass.");
  for (const Passed& one : listed) {
    if (!one.name.empty()) parameters.push_back({one.name, std::string(strip(one.field)), one.value});
  }
  declare_numbered_arguments(options, arguments);
  log_file.declare(options);
  refuse_remote(options, run_configuration);
}

void CallingEntry::run(Result& result) {
  const EntryLog own(call_.log_file, context());
  try {
    check_depth(context());
    require_local(context().expand(call_.run_configuration));
    load();
    call_.per_row ? call_for_each_row(result, own.log()) : call(result, nullptr, own.log());
  } catch (const Error& error) {
    own.log().write(LogLevel::Error, error.cause());
    if (!own.log().shows(LogLevel::Error)) context().log().write(LogLevel::Error, error.cause());
    result.error = Error(error.kind(), error.cause(), context().name());
    result.counters.errors = 1;
  }
  result.success = result.counters.errors == 0;
  own.finish(result);
}

void CallingEntry::call_for_each_row(Result& result, const Log& log) {
  const std::vector<Batch> all = std::exchange(result.rows, std::nullopt).value_or(std::vector<Batch>());
  std::size_t number = 0;
  for (const Batch& batch : all) {
    for (std::size_t index = 0; index < batch.rows() && result.counters.errors == 0; ++index) {
      if (!begin_row(context(), number++, result)) continue;
      const Batch row = batch.slice(index, 1);
      result.rows.emplace(call_.arguments_from_row ? 0 : 1, row);
      call(result, &row, log);
    }
  }
}

std::string CallingEntry::column_value(const Passed& parameter, const Batch* row) const {
  return row == nullptr ? "" : text_of(*row, 0, row->fields().index_of(parameter.field), context().conventions());
}

std::vector<std::string> CallingEntry::arguments(const Batch* row) const {
  std::vector<std::string> texts;
  if (call_.arguments_from_row) {
    for (std::size_t field = 0; row != nullptr && field < row->fields().size(); ++field) {
      texts.push_back(text_of(*row, 0, field, context().conventions()));
    }
  } else if (call_.arguments.empty()) {
    for (const std::string& text : context().execution().arguments())
      texts.push_back(context().variables().expand(text));
  } else {
    for (const VarText& text : call_.arguments) texts.push_back(context().expand(text));
  }
  return texts;
}

const Result& CallingEntry::run_child(Execution& child, Result& result, const Batch* row, const Log& log) const {
  // A job inside an executor may have set one in the engine, but not in this job.
  for (const auto& [name, value] : child.engine().variables().list()) {
    if (!child.variables().find(name)) child.variables().set(name, value);
  }
  child.set_arguments(arguments(row));
  child.set_log(log.sink(), log.level());
  Result previous = result;
  if (child.flow().is_job) ++previous.entry_number;
  child.set_previous_result(std::move(previous));

  const Result& outcome = run_sub_flow(child, context());
  result.counters = outcome.counters;
  result.files_retrieved = outcome.files_retrieved;
  result.error = outcome.error;
  merge_result_files(result.files, outcome.files);
  return outcome;
}

}
