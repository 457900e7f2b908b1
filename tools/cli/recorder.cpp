#include "cli/recorder.h"

#include <algorithm>
#include <fstream>

#include "samovar/job.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/secrets.h"
#include "samovar/sdk/spill.h"

namespace samovar::cli {
namespace {

constexpr std::size_t most_rejects = 10;
constexpr std::size_t most_entries = 2000;

double seconds_of(std::chrono::nanoseconds time) { return std::chrono::duration<double>(time).count(); }

/// Not getrusage's figure, which starts at the peak of the program that started this one.
std::size_t peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  std::size_t kilobytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kilobytes;
  }
  return kilobytes << 10;
}

/// A lazy value shows as it was read, which matters most when it does not convert.
std::string text_of(const Batch& batch, std::size_t field, std::size_t row, const Conventions& conventions) {
  const Value value = batch.column(field).stored().value(row);
  if (value.type() == Type::Binary) return fmt::format("{} bytes", value.text().size());
  if (value.is_null() || value.type() == Type::String) return value.is_null() ? "" : value.text();
  return Formatter({.type = value.type()}, conventions).format(value);
}

Report::Reject sample(Trans& trans, const Batch& batch, std::size_t row, const RowError& reason) {
  constexpr std::size_t longest_value = 200;
  SecretValues secrets(trans.variables());
  Report::Reject reject{reason.field, reason.message, {}};
  for (std::size_t field = 0; field < batch.fields().size(); ++field) {
    const std::string& name = batch.fields()[field].name;
    const std::string text = text_of(batch, field, row, trans.conventions());
    if (is_secret_name(name)) secrets.add(text);
    reject.row.emplace_back(name, is_secret_name(name) ? "***" : text);
  }
  reject.reason = is_secret_name(reason.field) ? "the value does not fit" : secrets.hide(reject.reason);
  for (auto& [name, text] : reject.row) {
    text = secrets.hide(text);
    if (text.size() > longest_value) text = text.substr(0, valid_utf8_size(text.substr(0, longest_value))) + "…";
  }
  return reject;
}

int job_depth(const Execution& job) {
  int depth = 0;
  for (const Execution* outer = job.parent(); outer != nullptr; outer = outer->parent())
    depth += outer->flow().is_job ? 1 : 0;
  return depth;
}

}

std::optional<std::size_t> Report::Transformation::bottleneck() const {
  const auto load = [](const Step& step) {
    return step.copies == 0 ? 0 : step.working / static_cast<double>(step.copies);
  };
  const auto slowest =
      std::max_element(steps.begin(), steps.end(), [&](const Step& a, const Step& b) { return load(a) < load(b); });
  if (slowest == steps.end() || load(*slowest) <= 0) return std::nullopt;
  return slowest - steps.begin();
}

Report::Transformation& Recorder::summary_of(const Trans& trans) {
  const TransMeta& meta = trans.meta();
  // The sizes tell apart a file that was rewritten between two runs.
  Report::Transformation*& summary =
      summaries_[fmt::format("{} {} {} {}", meta.steps().size(), meta.hops().size(), meta.name(), meta.source().file)];
  if (summary == nullptr) {
    report_.transformations.push_back({meta.name(), meta.source().file, drawing_of(meta),
                                       std::vector<Report::Step>(meta.steps().size()),
                                       std::vector<std::int64_t>(meta.hops().size())});
    summary = &report_.transformations.back();
  }
  return *summary;
}

void Recorder::sample_rejects(Trans& trans, Report::Transformation& summary) {
  for (std::size_t index = 0; index < summary.steps.size(); ++index) {
    const StepMeta& step = trans.meta().steps()[index];
    if (!step.error_handling) continue;
    trans.on_error_rows(step.name, [this, &trans, &kept = summary.steps[index].rejects](
                                       std::size_t /*copy*/, const Batch& batch, std::span<const RowError> reasons) {
      const std::lock_guard lock(mutex_);
      for (std::size_t row = 0; row < batch.rows() && kept.size() < most_rejects; ++row) {
        kept.push_back(sample(trans, batch, row, reasons[row]));
      }
    });
  }
}

void Recorder::flow_begins(Execution& flow) {
  const std::lock_guard lock(mutex_);
  starts_[&flow] = now();
  if (auto* trans = dynamic_cast<Trans*>(&flow)) sample_rejects(*trans, summary_of(*trans));
  if (const auto* job = dynamic_cast<Job*>(&flow); job != nullptr && flow.parent() == nullptr)
    report_.job = drawing_of(job->meta());
}

void Recorder::add_run(const Trans& trans, const Result& result) {
  Report::Transformation& summary = summary_of(trans);
  ++summary.runs;
  summary.failures += result.success ? 0 : 1;
  summary.seconds += now() - starts_[&trans];
  const std::vector<Hop>& hops = trans.meta().hops();
  for (const StepStatus& copy : trans.status()) {
    const std::size_t index = trans.meta().find_step(copy.step).value();
    Report::Step& step = summary.steps[index];
    step.counters += copy.counters;
    step.copies = std::max(step.copies, copy.copy + 1);
    step.looked_up += copy.looked_up;
    step.passed_on += copy.passed_on;
    step.working += std::max(seconds_of(copy.elapsed - copy.starved - copy.blocked), 0.0);
    step.starved += seconds_of(copy.starved);
    step.blocked += seconds_of(copy.blocked);
    for (const auto& [target, rows] : copy.sent) {
      const auto is_hop = [index, to = target](const Hop& hop) { return hop.from == index && hop.to == to; };
      summary.hop_rows[static_cast<std::size_t>(std::find_if(hops.begin(), hops.end(), is_hop) - hops.begin())] += rows;
    }
  }
}

void Recorder::flow_ends(Execution& flow, const Result& result) {
  const std::lock_guard lock(mutex_);
  if (const auto* trans = dynamic_cast<Trans*>(&flow)) add_run(*trans, result);
  starts_.erase(&flow);
  if (flow.parent() == nullptr) finish(flow, result);
}

void Recorder::finish(Execution& root, const Result& result) {
  report_.name = root.flow().name;
  report_.file = root.flow().source.file;
  report_.start_millis = root.start_time();
  report_.seconds = now();
  report_.success = result.success;
  if (!result.success && result.error) report_.error = SecretValues(root.variables()).hide(result.error->what());
  report_.memory_budget = root.memory().limit();
  report_.memory_held = root.memory().peak();
  report_.memory_resident = peak_resident_bytes();
  report_.spilled = root.memory().spilled_bytes();
  std::stable_sort(report_.timeline.begin(), report_.timeline.end(),
                   [](const auto& a, const auto& b) { return a.start < b.start; });
}

void Recorder::entry_begins(const Context& entry) {
  const std::lock_guard lock(mutex_);
  starts_[&entry] = now();
}

void Recorder::entry_ends(const Context& entry, const Result& result) {
  const std::lock_guard lock(mutex_);
  const Execution& job = entry.execution();
  const double start = starts_.extract(&entry).mapped();
  report_.timeline.push_back(
      {job.flow().name, entry.name(), job_depth(job), start, now() - start, result.success, result.counters.errors});
  if (report_.timeline.size() > most_entries) {
    report_.timeline.pop_front();
    ++report_.entries_left_out;
  }
  if (job.parent() != nullptr) return;
  const Drawing::Look failure = result.counters.errors > 0 ? Drawing::Look::Bad : Drawing::Look::Marked;
  for (Drawing::Node& node : report_.job->nodes) {
    if (node.name == entry.name()) node.look = result.success ? Drawing::Look::Good : failure;
  }
}

}
