#include <algorithm>
#include <mutex>
#include <set>

#include "cli/process.h"
#include "cli/row_json.h"
#include "cli/session.h"
#include "common.h"
#include "samovar/expr/unicode.h"
#include "samovar/registry.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"
#include "samovar/sdk/sub_flow.h"
#include "samovar/site.h"
#include "samovar/trans.h"

namespace samovar::cli {
namespace {

std::vector<bool> steps_leading_to(const TransMeta& trans, std::size_t last) {
  std::vector<bool> leads(trans.steps().size());
  leads[last] = true;
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (const Hop& hop : trans.hops()) {
      if (leads[hop.to] && !leads[hop.from]) leads[hop.from] = has_grown = true;
    }
  }
  return leads;
}

/// Leaves that step and those before it. Their other hops end in Dummy steps, so that rows are dealt out as in a full
/// run.
TransMeta cut_after(const TransMeta& trans, const std::string& step) {
  const auto last = trans.find_step(step);
  if (!last) {
    std::vector<std::string> names;
    for (const StepMeta& one : trans.steps()) names.push_back(quote(one.name));
    fail(ErrorKind::Invalid, "there is no step {}; the file has {}", quote(step), join(names, ", "));
  }
  if (!trans.steps()[*last].runs) fail(ErrorKind::Invalid, "the step {} is on no enabled hop", quote(step));

  const std::vector<bool> is_kept = steps_leading_to(trans, *last);
  const XmlNode root = trans.document().root();
  for (const XmlNode& hop : root.children("order/hop")) {
    const auto from = trans.find_step(hop.text("from"));
    if (from && !is_kept[*from]) hop.set_text("enabled", "N");
  }
  for (std::size_t index = 0; index < is_kept.size(); ++index) {
    if (is_kept[index]) continue;
    trans.steps()[index].xml.set_text("type", "Dummy");
    trans.steps()[index].xml.set_text("GUI/draw", "N");
  }
  root.remove_children("info/log");
  return TransMeta(trans.document(), trans.source());
}

/// Finds what could change something outside the run.
class WriterSearch {
 public:
  explicit WriterSearch(Engine& engine)
      : registry_(engine.registry()),
        resolver_(engine.options().base_directory, with_site_maps(engine.options().path_maps, engine.variables())),
        files_(resolver_, registry_, nullptr) {}

  std::vector<std::string> writers(const TransMeta& trans, const Variables& inherited) {
    std::vector<std::string> names;
    for (const StepMeta& step : trans.steps()) {
      const StepType* type = step.runs ? registry_.find_step(step.type) : nullptr;
      if (type != nullptr && type->traits.writes) names.push_back(quote(step.name));
    }
    const Variables variables = starting_variables(trans.flow(), inherited);
    for (const FlowLink& link : list_links(trans.flow(), registry_)) {
      if (link.runs && may_write(link, trans.flow(), variables)) names.push_back(quote(link.owner));
    }
    return names;
  }

 private:
  bool may_write(const FlowLink& link, const FlowMeta& caller, const Variables& variables) {
    if (link.reference.is_job() || link.xml.text("type") == "MetaInject") return true;
    try {
      const FlowSource source = find_flow(link.reference, caller, variables, files_);
      if (!open_files_.insert(source.file).second) return false;
      const TransMeta child(read_flow_file(source.file), source);
      const XmlNode log = child.document().root().child("info/log");
      const bool logs = !log.text("trans-log-table/table").empty() || !log.text("step-log-table/table").empty();
      const bool writes = logs || !writers(child, variables).empty();
      if (writes) open_files_.erase(source.file);
      return writes;
    } catch (const Error&) {
      return true;  // the run may find a file that cannot be found now
    }
  }

  Registry& registry_;
  PathResolver resolver_;
  Files files_;
  std::set<std::string> open_files_;  ///< Being searched, or known to write nothing.
};

/// The first rows of a step. It stops the run once it has them.
class Sample {
 public:
  Sample(Trans& trans, const std::string& step, std::size_t wanted) : trans_(trans), wanted_(wanted) {
    trans.on_layout(step, [this](const Layout& layout) {
      const std::lock_guard lock(mutex_);
      if (!layout_) layout_ = layout;
    });
    trans.on_rows(step, [this](std::size_t /*copy*/, const Batch& batch) {
      if (add(batch)) trans_.stop();
    });
  }

  bool is_full() const { return rows_.size() == wanted_; }

  void print() const {
    if (layout_) print_table(table(), 2);
    print_line(fmt::format("({}{})", is_full() ? "the first " : "", counted(rows_.size(), "row")));
  }

 private:
  bool add(const Batch& batch) {
    const std::lock_guard lock(mutex_);
    if (rows_.empty()) layout_ = batch.layout();
    const Batch part = batch.slice(0, std::min(batch.rows(), wanted_ - rows_.size()));
    for (const Row& row : watched_rows(part)) rows_.push_back(cells(row, batch.fields()));
    return is_full();
  }

  std::vector<std::string> cells(const Row& row, const RowMeta& fields) const {
    constexpr std::size_t widest = 60;
    std::vector<std::string> texts;
    for (std::size_t index = 0; index < row.size(); ++index) {
      const Value& value = row[index];
      const std::string text = value.is_null() ? "<null>"
                               : value.type() == Type::Binary
                                   ? fmt::format("<{}>", counted(value.text().size(), "byte"))
                                   : Formatter(fields[index], trans_.conventions()).format(value);
      texts.push_back(utf16_length(text) > widest ? text.substr(0, utf16_offset(text, widest)) + "..." : text);
    }
    return texts;
  }

  Table table() const {
    Table table(2);
    for (const ValueMeta& field : *layout_) {
      table[0].push_back(field.name);
      table[1].emplace_back(type_name(field.type));
    }
    table.insert(table.end(), rows_.begin(), rows_.end());
    return table;
  }

  Trans& trans_;
  std::size_t wanted_;
  std::mutex mutex_;
  Layout layout_;
  Table rows_;
};

}

int preview(const PreviewOptions& options, const SiteOptions& site) {
  Engine engine(engine_options(site));
  for (const char* log_table : {"KETTLE_TRANS_LOG_TABLE", "KETTLE_STEP_LOG_TABLE"}) engine.variables().unset(log_table);
  const TransMeta meta = cut_after(TransMeta::from_file(options.file), options.step);
  if (!options.allows_writes) {
    const std::vector<std::string> writers = WriterSearch(engine).writers(meta, engine.variables());
    if (!writers.empty()) {
      fail(ErrorKind::Invalid, "this would run {}, which may write; give --allow-writes to go ahead",
           join(writers, " and "));
    }
  }

  std::optional<Sample> sample;  // outlives the run that feeds it
  Trans trans(engine, meta);
  set_parameters(trans, site);
  sample.emplace(trans, options.step, options.rows);
  const SignalWatch watch({.stop = [&](int /*signal*/) { trans.stop(); }});
  const Result& result = trans.run();
  sample->print();
  if (sample->is_full() || !result.error) return 0;
  fmt::print(stderr, "samovar: {}\n", printable(result.error->what()));
  return signal_exit_code(1);
}

}
