#include <algorithm>
#include <cstring>
#include <thread>

#include "base/stop_signal.h"
#include "capi/arrow.h"
#include "capi/run_outputs.h"
#include "meta/flow_file.h"
#include "samovar/job.h"
#include "samovar/samovar.h"
#include "samovar/sdk/strings.h"
#include "samovar/site.h"

using namespace samovar;
using Phase = RunOutputs::Phase;

// NOLINTBEGIN(readability-identifier-naming)
struct samovar_error {
  Error error;
};

struct samovar_engine {
  Engine engine;
};

struct samovar_run {
  std::shared_ptr<RunOutputs> outputs = std::make_shared<RunOutputs>();
  std::unique_ptr<Execution> execution;
  /// Settles the run when its steps have ended, so that a caller who only reads a stream learns the outcome.
  std::thread finisher;
};
// NOLINTEND(readability-identifier-naming)

namespace {

class CallbackSink final : public LogSink {
 public:
  explicit CallbackSink(const samovar_engine_options& options) : log_(options.log), data_(options.log_data) {}
  void write(const LogLine& line) override {
    log_(data_, static_cast<int>(line.level), std::string(line.subject).c_str(), std::string(line.message).c_str());
  }

 private:
  decltype(samovar_engine_options::log) log_;
  void* data_;
};

samovar_status status_of(const Error& error) {
  switch (error.kind()) {
    case ErrorKind::Invalid: return SAMOVAR_INVALID;
    case ErrorKind::Unsupported: return SAMOVAR_UNSUPPORTED;
    case ErrorKind::Data: return SAMOVAR_DATA;
    case ErrorKind::Io: return SAMOVAR_IO;
    case ErrorKind::Stopped: return SAMOVAR_STOPPED;
    default: return SAMOVAR_FAILURE;
  }
}

/// No exception crosses into C.
template <class Action>
samovar_status guarded(samovar_error** out, const Action& action) noexcept {
  std::optional<Error> failure;
  try {
    action();
    return SAMOVAR_OK;
  } catch (const Error& error) {
    failure = error;
  } catch (...) {
    failure = current_error("");
  }
  if (out != nullptr) *out = new (std::nothrow) samovar_error{*failure};
  return status_of(*failure);
}

EngineOptions engine_options(const samovar_engine_options* given) {
  samovar_engine_options known{};
  if (given != nullptr) std::memcpy(&known, given, std::min(given->size, sizeof known));
  EngineOptions options{.memory = known.memory};
  if (known.plugin_directory != nullptr) options.plugin_directories = {known.plugin_directory};
  if (known.site_variables != 0) options.variables = site_variables();
  if (known.log != nullptr) options.log_sink = std::make_shared<CallbackSink>(known);
  options.log_level = static_cast<LogLevel>(std::clamp(known.log_level, 0, static_cast<int>(LogLevel::Rowlevel)));
  return options;
}

samovar_run* new_run(Engine& engine, const XmlDocument& document, const FlowSource& source) {
  auto run = std::make_unique<samovar_run>();
  if (equals_ignoring_case(document.root().name(), "job")) {
    run->execution = std::make_unique<Job>(engine, JobMeta(document, source));
  } else {
    run->execution = std::make_unique<Trans>(engine, TransMeta(document, source));
  }
  return run.release();
}

samovar_run& not_started(samovar_run& run) {
  if (run.outputs->phase() != Phase::New) fail(ErrorKind::Invalid, "the run has been started or stopped already");
  return run;
}

Trans& trans_of(const samovar_run& run) {
  auto* trans = dynamic_cast<Trans*>(run.execution.get());
  if (trans == nullptr) fail(ErrorKind::Invalid, "a job has no steps");
  return *trans;
}

std::optional<Error> failure_of(const Result& result) {
  if (result.success) return std::nullopt;
  return result.error.value_or(Error(ErrorKind::Failure, "the job's result is false"));
}

}

samovar_status samovar_error_status(const samovar_error* error) { return status_of(error->error); }
const char* samovar_error_step(const samovar_error* error) { return error->error.step().c_str(); }
const char* samovar_error_cause(const samovar_error* error) { return error->error.cause().c_str(); }
void samovar_error_free(samovar_error* error) { delete error; }

samovar_engine* samovar_engine_new(const samovar_engine_options* options, samovar_error** error) {
  samovar_engine* engine = nullptr;
  guarded(error, [&] { engine = new samovar_engine{Engine(engine_options(options))}; });
  return engine;
}

void samovar_engine_free(samovar_engine* engine) { delete engine; }

samovar_run* samovar_run_from_file(samovar_engine* engine, const char* path, samovar_error** error) {
  samovar_run* run = nullptr;
  guarded(error, [&] { run = new_run(engine->engine, read_flow_file(path), file_source(path)); });
  return run;
}

samovar_run* samovar_run_from_string(samovar_engine* engine, const char* xml, samovar_error** error) {
  samovar_run* run = nullptr;
  guarded(error, [&] { run = new_run(engine->engine, XmlDocument::parse(xml, describe({})), {}); });
  return run;
}

void samovar_run_free(samovar_run* run) {
  if (run == nullptr) return;
  if (run->outputs->phase() != Phase::Ended) samovar_run_stop(run);
  if (run->finisher.joinable()) run->finisher.join();
  delete run;
}

samovar_status samovar_run_set_parameter(samovar_run* run, const char* name, const char* value, samovar_error** error) {
  return guarded(error, [&] {
    if (!not_started(*run).execution->set_parameter(name, value)) {
      fail(ErrorKind::Invalid, "the flow declares no parameter {}", quote(name));
    }
  });
}

samovar_status samovar_run_set_variable(samovar_run* run, const char* name, const char* value, samovar_error** error) {
  return guarded(error, [&] { not_started(*run).execution->variables().set(name, value); });
}

samovar_status samovar_run_input(samovar_run* run, const char* step, ArrowArrayStream* stream, samovar_error** error) {
  return guarded(error, [&] {
    std::unique_ptr<RowSource> source = arrow_source(*stream);
    set_row_source(trans_of(not_started(*run)), step, std::move(source));
  });
}

samovar_status samovar_run_output(samovar_run* run, const char* step, ArrowArrayStream* stream, samovar_error** error) {
  return guarded(error, [&] { run->outputs->add_stream(trans_of(not_started(*run)), step, *stream); });
}

samovar_status samovar_run_start(samovar_run* run, samovar_error** error) {
  return guarded(error, [&] {
    not_started(*run).outputs->advance(Phase::Running);
    try {
      run->execution->start();
      run->finisher = std::thread([run] { run->outputs->advance(Phase::Ended, failure_of(run->execution->wait())); });
    } catch (...) {
      run->outputs->advance(Phase::Stopping);
      run->execution->stop();
      run->outputs->advance(Phase::Ended, failure_of(run->execution->wait()));
      throw;
    }
  });
}

samovar_status samovar_run_wait(samovar_run* run, samovar_error** error) {
  return guarded(error, [&] { run->outputs->wait(); });
}

void samovar_run_stop(samovar_run* run) {
  guarded(nullptr, [&] {
    const bool was_started = run->outputs->phase() != Phase::New;
    if (was_started) run->execution->stop();
    run->outputs->advance(was_started ? Phase::Stopping : Phase::Ended,
                          Error(ErrorKind::Stopped, "the run was stopped"));
  });
}

samovar_status samovar_run_counters(samovar_run* run, const char* step, samovar_counters* counters,
                                    samovar_error** error) {
  return guarded(error, [&] {
    const Trans& trans = trans_of(*run);
    const auto index = trans.meta().find_step(step);
    if (!index) fail(ErrorKind::Invalid, "the transformation has no step {}", quote(step));
    Counters sum;
    for (const StepStatus& copy : trans.status()) {
      if (copy.step == trans.meta().steps()[*index].name) sum += copy.counters;
    }
    *counters = {sum.input, sum.output, sum.read, sum.written, sum.updated, sum.deleted, sum.rejected, sum.errors};
  });
}
