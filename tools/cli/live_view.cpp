#include "cli/live_view.h"

#include <algorithm>
#include <set>

#include "samovar/sdk/activity.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/strings.h"
#include "samovar/trans.h"

namespace samovar::cli {
namespace {

std::string name_of(const StepStatus& copy) { return fmt::format("{}.{}", copy.step, copy.copy); }

std::string doing(const std::string& activity) {
  constexpr std::size_t longest = 500;
  std::string line = activity.empty() ? "at work" : activity.substr(0, longest);
  std::replace_if(
      line.begin(), line.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return line;
}

/// The copies that wait for this one, directly or through others.
std::vector<std::string> waiting_for(const std::string& name, const std::vector<StepStatus>& copies) {
  std::vector<std::string> found{name};
  std::set<std::string> seen{name};
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const StepStatus& copy : copies) {
      const bool waits = std::find(copy.awaited.begin(), copy.awaited.end(), found[next]) != copy.awaited.end();
      if (waits && seen.insert(name_of(copy)).second) found.push_back(name_of(copy));
    }
  }
  return {found.begin() + 1, found.end()};
}

std::string describe_steps(const Trans& trans) {
  const std::vector<StepStatus> copies = trans.status();
  std::string text;
  for (const StepStatus& copy : copies) {
    const bool is_opening = copy.elapsed.count() == 0;
    if (copy.finished || !copy.awaited.empty() || (is_opening && copy.activity.empty())) continue;
    const std::vector<std::string> waiting = waiting_for(name_of(copy), copies);
    text += fmt::format("\n{}: step {} (R={}, W={}) is {}{}", trans.flow().name, name_of(copy), copy.counters.read,
                        copy.counters.written, doing(copy.activity),
                        waiting.empty() ? "" : "; waiting for it: " + join(waiting, ", "));
  }
  return text;
}

}

void LiveView::flow_begins(Execution& flow) {
  const std::lock_guard lock(mutex_);
  flows_.push_back(&flow);
  ++events_;
}

void LiveView::flow_ends(Execution& flow, const Result& /*result*/) {
  const std::lock_guard lock(mutex_);
  std::erase(flows_, &flow);
  ++events_;
}

void LiveView::entry_begins(const Context& entry) {
  const std::lock_guard lock(mutex_);
  entries_.push_back(&entry);
  ++events_;
}

void LiveView::entry_ends(const Context& entry, const Result& /*result*/) {
  const std::lock_guard lock(mutex_);
  std::erase(entries_, &entry);
}

std::int64_t LiveView::movement() {
  const std::lock_guard lock(mutex_);
  std::int64_t sum = events_;
  for (const Execution* flow : flows_) {
    const auto* trans = dynamic_cast<const Trans*>(flow);
    for (const StepStatus& copy : trans != nullptr ? trans->status() : std::vector<StepStatus>()) {
      const Counters& c = copy.counters;
      sum += c.input + c.output + c.read + c.written + c.updated + c.rejected + (copy.finished ? 1 : 0);
    }
  }
  return sum;
}

std::string LiveView::describe() {
  const std::lock_guard lock(mutex_);
  std::string text;
  for (const Execution* flow : flows_) {
    for (const Context* entry : entries_) {
      if (&entry->execution() == flow)
        text += fmt::format("\n{}: entry [{}] is {}", flow->flow().name, entry->name(), doing(activity_of(*entry)));
    }
    if (const auto* trans = dynamic_cast<const Trans*>(flow)) text += describe_steps(*trans);
  }
  return text;
}

}
