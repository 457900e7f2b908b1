#include "check/idle_run.h"

#include "samovar/registry.h"
#include "samovar/site.h"

namespace samovar {
namespace {

[[noreturn]] void needs_a_run() { fail(ErrorKind::Stopped, "the flow is only being checked"); }

}

IdleRun::IdleRun(Engine& engine, const FlowMeta& flow, const Variables& inherited) : Execution(engine, nullptr, flow) {
  set_log({}, LogLevel::Nothing);
  variables() = inherited;
  for (const Parameter& declared : flow.parameters) set_parameter(declared.name, inherited.get(declared.name));
  begin();
  for (const Parameter& declared : flow.parameters) {
    if (variables().get(declared.name).empty()) variables().unset(declared.name);
  }
  for (const auto& [name, value] : variables().list()) {
    if (name.starts_with("Internal.Job.") && !flow.is_job && !inherited.find(name)) variables().unset(name);
  }

  std::vector<std::string> maps = with_site_maps(engine.options().path_maps, variables());
  for (char drive = 'A'; drive <= 'Z'; ++drive) maps.push_back(fmt::format("{0}:=/{0}:", drive));
  lenient_paths_.emplace(engine.options().base_directory, maps);
}

void IdleRun::start() { needs_a_run(); }
const Result& IdleRun::wait() { needs_a_run(); }

IdleContext::IdleContext(IdleRun& run, std::string name, Wiring wiring)
    : run_(run),
      name_(std::move(name)),
      wiring_(std::move(wiring)),
      files_(run.lenient_paths(), run.engine().registry(), nullptr) {}

void IdleContext::sleep(std::chrono::nanoseconds /*time*/) { needs_a_run(); }
std::vector<StepStatus> IdleContext::status() const { needs_a_run(); }
void IdleContext::add_result_rows(const Batch& /*batch*/) { needs_a_run(); }
void IdleContext::add_result_file(ResultFile /*file*/) { needs_a_run(); }
void IdleContext::wait_for_step(const std::string& /*step*/, std::size_t /*copy*/) { needs_a_run(); }
void IdleContext::stop_sources() { needs_a_run(); }
void IdleContext::stop_without_error() { needs_a_run(); }
Trans& IdleContext::embed(const TransMeta& /*child*/) { needs_a_run(); }
void IdleContext::wait_for_child() { needs_a_run(); }
void IdleContext::lend(Output& /*output*/, const std::string& /*step*/) { needs_a_run(); }
void IdleContext::adopt(Input& /*input*/) { needs_a_run(); }
void IdleContext::adopt(Output& /*output*/) { needs_a_run(); }

}
