#include "samovar/trans.h"

#include "trans/run.h"

namespace samovar {

struct Trans::State : Run {
  using Run::Run;

  Listeners& listeners_of(const std::string& step) {
    const auto index = meta.find_step(step);
    if (!index) samovar::fail(ErrorKind::Invalid, "the transformation has no step {}", quote(step));
    return setup.listeners[*index];
  }
};

Trans::Trans(Engine& engine, TransMeta meta) : state_(std::make_unique<State>(engine, std::move(meta))) {}
Trans::~Trans() = default;

const TransMeta& Trans::meta() const { return state_->meta; }
Variables& Trans::variables() { return state_->setup.variables; }

bool Trans::set_parameter(const std::string& name, const std::string& value) {
  return state_->setup.parameters.set(name, value);
}

void Trans::set_arguments(std::vector<std::string> arguments) { state_->setup.arguments = std::move(arguments); }
void Trans::set_previous_result(Result result) { state_->setup.previous_result = std::move(result); }
void Trans::set_safe_mode(bool on) { state_->setup.safe_mode = on; }

void Trans::set_log(std::shared_ptr<LogSink> sink, LogLevel level) {
  state_->setup.log = Log(std::move(sink), level, meta().name());
}

void Trans::on_rows(const std::string& step, RowListener listener) {
  state_->listeners_of(step).rows.push_back(std::move(listener));
}

void Trans::on_error_rows(const std::string& step, ErrorListener listener) {
  state_->listeners_of(step).error_rows.push_back(std::move(listener));
}

void Trans::prepare() { state_->prepare(); }
void Trans::start() { state_->start(); }
const Result& Trans::wait() { return state_->wait(); }

const Result& Trans::run() {
  start();
  return wait();
}

bool Trans::wait_for(std::chrono::milliseconds time) {
  constexpr std::chrono::hours century{24 * 365 * 100};
  return state_->wait_until(std::chrono::steady_clock::now() + std::min<std::chrono::milliseconds>(time, century));
}

void Trans::stop() { state_->stop(); }
std::vector<StepStatus> Trans::status() const { return state_->status(); }

}
