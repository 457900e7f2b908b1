#include "cli/markup.h"
#include "cli/report.h"

namespace samovar::cli {
namespace {

std::string json_of(const Report::Reject& reject) {
  JsonObject row;
  for (const auto& [field, value] : reject.row) row.text(field, value);
  return JsonObject().text("field", reject.field).text("reason", reject.reason).json("row", row.finish()).finish();
}

std::string json_of(const Report::EntryRun& run) {
  JsonObject json;
  json.text("job", run.job).text("entry", run.entry).count("depth", run.depth);
  json.number("start", run.start).number("seconds", run.seconds);
  return json.flag("success", run.success).count("errors", run.errors).finish();
}

std::string json_of(const Report::Transformation& trans);

template <class Items>
std::string array_of(const Items& items) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const auto& item : items) texts.push_back(json_of(item));
  return json_array(texts);
}

std::string json_of(const Drawing::Node& node, const Report::Step& step) {
  const Counters& counters = step.counters;
  JsonObject json;
  json.text("name", node.name).text("type", node.type).count("copies", static_cast<std::int64_t>(step.copies));
  json.count("input", counters.input).count("output", counters.output).count("read", counters.read);
  json.count("written", counters.written).count("updated", counters.updated).count("errors", counters.errors);
  json.count("rows_in", step.rows_in()).count("added", step.added()).count("passed_on", step.passed_on);
  json.count("rejected", counters.rejected).count("dropped", step.dropped());
  json.number("working", step.working).number("starved", step.starved).number("blocked", step.blocked);
  return json.json("rejects", array_of(step.rejects)).finish();
}

std::string json_of(const Report::Transformation& trans) {
  const std::vector<Drawing::Node>& nodes = trans.drawing.nodes;
  std::vector<std::string> steps;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    if (trans.steps[index].copies > 0) steps.push_back("\n  " + json_of(nodes[index], trans.steps[index]));
  }
  std::vector<std::string> hops;
  for (const Drawing::Arrow& hop : trans.drawing.arrows) {
    const std::int64_t rows = trans.hop_rows[hops.size()];
    hops.push_back(
        JsonObject().text("from", nodes[hop.from].name).text("to", nodes[hop.to].name).count("rows", rows).finish());
  }
  const std::optional<std::size_t> bottleneck = trans.bottleneck();
  JsonObject json;
  json.text("name", trans.name).text("file", trans.file).count("runs", trans.runs).count("failures", trans.failures);
  json.number("seconds", trans.seconds).json("bottleneck", bottleneck ? json_string(nodes[*bottleneck].name) : "null");
  return "\n " + json.json("steps", json_array(steps)).json("hops", json_array(hops)).finish();
}

}

std::string to_json(const Report& report) {
  JsonObject memory;
  for (const auto& [key, bytes] :
       {std::pair("budget", report.memory_budget), std::pair("held", report.memory_held),
        std::pair("resident", report.memory_resident), std::pair("spilled", report.spilled)}) {
    memory.count(key, static_cast<std::int64_t>(bytes));
  }
  JsonObject json;
  json.text("name", report.name).text("file", report.file).text("start", iso_time(report.start_millis));
  json.number("seconds", report.seconds).flag("success", report.success);
  json.json("error", report.error.empty() ? "null" : json_string(report.error)).json("memory", memory.finish());
  json.json("timeline", array_of(report.timeline)).count("entries_left_out", report.entries_left_out);
  return json.json("transformations", array_of(report.transformations)).finish() + '\n';
}

}
