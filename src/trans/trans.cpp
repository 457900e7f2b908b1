#include "samovar/trans.h"

#include "samovar/sdk/run_hooks.h"
#include "trans/run.h"

namespace samovar {
namespace {

Listeners& listeners_of(Run& run, const std::string& step) {
  const auto index = run.meta.find_step(step);
  if (!index) fail(ErrorKind::Invalid, "the transformation has no step {}", quote(step));
  return run.listeners[*index];
}

}

Trans::Trans(Engine& engine, const TransMeta& meta)
    : Execution(engine, nullptr, meta.flow()), run_(std::make_unique<Run>(*this, meta)) {}

Trans::Trans(Execution& parent, const TransMeta& meta)
    : Execution(parent.engine(), &parent, meta.flow()), run_(std::make_unique<Run>(*this, meta)) {}

Trans::~Trans() { run_->abandon(); }

const TransMeta& Trans::meta() const { return run_->meta; }
void Trans::set_safe_mode(bool on) { run_->safe_mode = on; }

void Trans::on_rows(const std::string& step, RowListener listener) {
  listeners_of(*run_, step).rows.push_back(std::move(listener));
}

void Trans::on_error_rows(const std::string& step, ErrorListener listener) {
  listeners_of(*run_, step).error_rows.push_back(std::move(listener));
}

void Trans::on_layout(const std::string& step, LayoutListener listener) {
  listeners_of(*run_, step).layouts.push_back(std::move(listener));
}

void Trans::prepare() { run_->prepare(); }
void Trans::start() { run_->start(); }
const Result& Trans::wait() { return run_->wait(); }

bool Trans::wait_for(std::chrono::milliseconds time) {
  constexpr std::chrono::hours century{24 * 365 * 100};
  return run_->wait_until(std::chrono::steady_clock::now() + std::min<std::chrono::milliseconds>(time, century));
}

void Trans::stop() { run_->stop(); }
std::vector<StepStatus> Trans::status() const { return run_->status(); }

void at_end(Execution& transformation, std::function<void(bool success)> action) {
  Run::of(dynamic_cast<Trans&>(transformation)).at_end(std::move(action));
}

}
