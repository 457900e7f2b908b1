#include "samovar/execution.h"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "meta/flow_file.h"
#include "samovar/registry.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/conventions.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/spill.h"
#include "samovar/sdk/sub_flow.h"
#include "samovar/site.h"

namespace samovar {
namespace {

/// What Kettle shows for variables that do not apply (variables-internal), and the version whose results are kept.
constexpr std::array<std::pair<std::string_view, std::string_view>, 14> placeholders{{
    {"Internal.Kettle.Version", "9.5.0.0"},
    {"Internal.Kettle.Build.Version", "Samovar " SAMOVAR_VERSION},
    {"Internal.Kettle.Build.Date", ""},
    {"Internal.Job.Name", "Parent Job Name"},
    {"Internal.Job.Filename.Name", "Parent Job Filename"},
    {"Internal.Job.Filename.Directory", "Parent Job File Directory"},
    {"Internal.Job.Repository.Directory", "Parent Job Repository Directory"},
    {"Internal.Step.Partition.ID", "partition-id"},
    {"Internal.Step.Partition.Number", "0"},
    {"Internal.Slave.Transformation.Number", "0"},
    {"Internal.Slave.Server.Name", "slave-trans-name"},
    {"Internal.Cluster.Size", "1"},
    {"Internal.Step.Unique.Number", "0"},
    {"Internal.Step.Unique.Count", "1"},
}};

void set_internal_variables(Variables& variables, const FlowMeta& flow) {
  for (const auto& [variable, text] : placeholders) {
    if (!variables.find(variable)) variables.set(variable, text);
  }
  const FlowSource& source = flow.source;
  const bool in_file = source.repository_directory.empty() && !source.file.empty();
  const std::string directory = in_file ? file_address(parent_folder(source.file)) : source.repository_directory;
  const std::string prefix = flow.is_job ? "Internal.Job." : "Internal.Transformation.";
  variables.set(prefix + "Name", flow.name);
  variables.set(prefix + "Filename.Name", in_file ? short_name(source.file) : "");
  variables.set(prefix + "Filename.Directory", directory);
  variables.set(prefix + "Repository.Directory", directory);
  if (!directory.empty()) variables.set("Internal.Entry.Current.Directory", directory);
}

}

Variables starting_variables(const FlowMeta& flow, Variables inherited) {
  for (const Parameter& declared : flow.parameters) {
    if (inherited.get(declared.name).empty()) inherited.set(declared.name, declared.default_value);
  }
  set_internal_variables(inherited, flow);
  return inherited;
}

struct Execution::Common {
  Common(Engine& host, Execution* caller, FlowMeta meta) : engine(host), parent(caller), flow(std::move(meta)) {}

  Engine& engine;
  Execution* parent;
  FlowMeta flow;
  int depth = 0;
  Variables variables;
  std::map<std::string, std::string> parameters;
  std::vector<std::string> arguments;
  Result previous_result;
  Log log;

  std::int64_t start_time = 0;
  std::optional<Conventions> conventions;
  std::optional<PathResolver> paths;
  std::shared_ptr<MemoryBudget> budget;

  /// Recursive, since making one shared object may need another.
  std::recursive_mutex shared_mutex;
  std::map<std::string, std::shared_ptr<void>> shared;
};

Execution::Execution(Engine& engine, Execution* parent, FlowMeta flow)
    : common_(std::make_unique<Common>(engine, parent, std::move(flow))) {
  if (parent == nullptr) {
    common_->variables = engine.variables();
    set_log(engine.options().log_sink, engine.options().log_level);
    return;
  }
  common_->depth = parent->common_->depth + 1;
  if (common_->depth > max_depth) {
    refuse_flow(common_->flow,
                fmt::format("sub-flows nest deeper than the limit of {}; does one call itself?", max_depth));
  }
  common_->variables = parent->variables();
  common_->arguments = parent->arguments();
  common_->budget = parent->common_->budget;
  set_log(parent->log().sink(), parent->log().level());
}

Execution::~Execution() = default;

bool Execution::set_parameter(const std::string& name, const std::string& value) {
  const std::vector<Parameter>& declared = flow().parameters;
  if (std::none_of(declared.begin(), declared.end(), [&](const Parameter& one) { return one.name == name; }))
    return false;
  common_->parameters[name] = value;
  return true;
}

std::optional<std::string> Execution::parameter(const std::string& name) const {
  const auto given = common_->parameters.find(name);
  return given == common_->parameters.end() ? std::nullopt : std::optional(given->second);
}

void Execution::set_arguments(std::vector<std::string> arguments) { common_->arguments = std::move(arguments); }
void Execution::set_previous_result(Result result) { common_->previous_result = std::move(result); }

void Execution::set_log(std::shared_ptr<LogSink> sink, LogLevel level) {
  common_->log = Log(std::move(sink), level, flow().name);
}

const Result& Execution::run() {
  start();
  return wait();
}

void Execution::begin() {
  common_->start_time = current_millis();
  for (const Parameter& declared : flow().parameters) {
    const std::string value = parameter(declared.name).value_or("");
    variables().set(declared.name, value.empty() ? declared.default_value : value);
  }
  set_internal_variables(variables(), flow());
  common_->conventions.emplace(variables(), engine().registry());
  common_->paths.emplace(engine().options().base_directory, with_site_maps(engine().options().path_maps, variables()));
  if (!common_->budget) {
    common_->budget =
        std::make_shared<MemoryBudget>(engine().options().memory, variables().get("java.io.tmpdir", "/tmp"));
  }
}

void Execution::end() {
  const std::lock_guard lock(common_->shared_mutex);
  common_->shared.clear();
}

std::shared_ptr<void> Execution::shared_object(const std::string& key,
                                               const std::function<std::shared_ptr<void>()>& make) {
  const std::lock_guard lock(common_->shared_mutex);
  std::shared_ptr<void>& object = common_->shared[key];
  if (!object) object = make();
  return object;
}

Variables& Execution::variables() { return common_->variables; }
Engine& Execution::engine() const { return common_->engine; }
const FlowMeta& Execution::flow() const { return common_->flow; }
Execution* Execution::parent() const { return common_->parent; }
Execution& Execution::root() { return parent() != nullptr ? parent()->root() : *this; }
const Log& Execution::log() const { return common_->log; }
const std::vector<std::string>& Execution::arguments() const { return common_->arguments; }
const Result& Execution::previous_result() const { return common_->previous_result; }
const Conventions& Execution::conventions() const { return common_->conventions.value(); }
const PathResolver& Execution::paths() const { return common_->paths.value(); }
MemoryBudget& Execution::memory() const { return *common_->budget; }
std::int64_t Execution::start_time() const { return common_->start_time; }

}
