#include "samovar/trans_meta.h"

#include <algorithm>
#include <map>

#include "meta/flow_file.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

constexpr std::size_t max_steps = 10'000;

Partitioning read_partitioning(XmlNode xml) {
  using Method = Partitioning::Method;
  const std::string method = lower_ascii(xml.text("method"));
  if (method.empty() || method == "none") return {};
  const bool is_mod = method == "modpartitioner" || method == "mod";
  const Method other = method == "mirror" ? Method::Mirror : Method::Other;
  return {is_mod ? Method::Mod : other, std::string(xml.text("schema_name")), std::string(xml.text("field_name"))};
}

StepMeta read_step(XmlNode xml) {
  StepMeta step;
  step.name = xml.text("name");
  step.type = strip(xml.text("type"));
  step.copies = xml.text("copies");
  step.distributes = xml.flag("distribute", true);
  step.runs = xml.flag("GUI/draw");
  step.partitioning = read_partitioning(xml.child("partitioning"));
  step.xml = xml;
  return step;
}

ErrorHandling read_error_handling(XmlNode xml) {
  const auto text = [&](std::string_view tag) { return std::string(xml.text(tag)); };
  return {text("target_step"),     text("nr_valuename"), text("descriptions_valuename"), text("fields_valuename"),
          text("codes_valuename"), text("max_errors"),   text("max_pct_errors"),         text("min_pct_rows")};
}

}

struct TransMeta::Data {
  explicit Data(FlowMeta read) : flow(std::move(read)) {
    const XmlNode root = flow.document.root();
    read_steps(root.children("step"));
    read_hops(root.children("order/hop"));
    for (const XmlNode& error : root.children("step_error_handling/error")) {
      const auto step = find(error.text("source_step"));
      // Spoon leaves the handling enabled when its target is deleted. It then has no effect.
      if (step && error.flag("is_enabled") && find(error.text("target_step")))
        steps[*step].error_handling = read_error_handling(error);
    }
    refuse_cycle();
  }

  [[noreturn]] void refuse(const std::string& why) const { refuse_flow(flow, why); }

  std::optional<std::size_t> find(std::string_view step) const {
    if (const auto exact = by_name.find(step); exact != by_name.end()) return exact->second;
    for (std::size_t index = 0; index < steps.size(); ++index) {
      if (equals_ignoring_case(steps[index].name, step)) return index;
    }
    return std::nullopt;
  }

  void read_steps(const std::vector<XmlNode>& elements) {
    if (elements.size() > max_steps) refuse(fmt::format("it has more than the limit of {} steps", max_steps));
    for (const XmlNode& xml : elements) {
      const StepMeta& step = steps.emplace_back(read_step(xml));
      if (!by_name.emplace(step.name, steps.size() - 1).second) refuse("two steps are named " + quote(step.name));
    }
  }

  void read_hops(const std::vector<XmlNode>& elements) {
    for (const XmlNode& xml : elements) {
      const auto from = find(xml.text("from"));
      const auto to = find(xml.text("to"));
      for (const auto& end : {from, to}) {
        if (end) steps[*end].runs = false;
      }
      if (!xml.flag("enabled", true)) continue;
      if (!from || !to) {
        refuse(fmt::format("the hop from {} to {} names a step that does not exist: {}", quote(xml.text("from")),
                           quote(xml.text("to")), quote(xml.text(from ? "to" : "from"))));
      }
      // Spoon sometimes saves a hop twice; Kettle makes one of them.
      const auto is_same = [&](const Hop& hop) { return hop.from == *from && hop.to == *to; };
      if (std::none_of(hops.begin(), hops.end(), is_same)) hops.push_back({*from, *to});
    }
    for (const Hop& hop : hops) steps[hop.from].runs = steps[hop.to].runs = true;
  }

  /// Peels off steps that nothing leads to. Walking back from a step that remains must come round in a circle.
  void refuse_cycle() const {
    std::vector<std::vector<std::size_t>> targets(steps.size());
    std::vector<std::size_t> incoming(steps.size());
    for (const Hop& hop : hops) {
      targets[hop.from].push_back(hop.to);
      ++incoming[hop.to];
    }
    std::vector<std::size_t> peeled;
    for (std::size_t step = 0; step < steps.size(); ++step) {
      if (incoming[step] == 0) peeled.push_back(step);
    }
    for (std::size_t next = 0; next < peeled.size(); ++next) {
      for (const std::size_t target : targets[peeled[next]]) {
        if (--incoming[target] == 0) peeled.push_back(target);
      }
    }
    if (peeled.size() == steps.size()) return;

    std::vector<std::size_t> previous(steps.size());
    std::size_t start = 0;
    for (const Hop& hop : hops) {
      if (incoming[hop.from] > 0) previous[start = hop.to] = hop.from;
    }
    for (std::size_t turn = 0; turn < steps.size(); ++turn) start = previous[start];
    std::vector<std::string> names{quote(steps[start].name)};
    for (std::size_t step = previous[start]; step != start; step = previous[step])
      names.push_back(quote(steps[step].name));
    names.push_back(names.front());
    std::reverse(names.begin(), names.end());
    refuse("the hops form a cycle: " + join(names, " to "));
  }

  FlowMeta flow;
  std::vector<StepMeta> steps;
  std::vector<Hop> hops;
  std::map<std::string, std::size_t, std::less<>> by_name;
};

TransMeta TransMeta::from_file(const std::string& path) { return TransMeta(read_flow_file(path), file_source(path)); }

TransMeta TransMeta::from_string(std::string_view xml, FlowSource source) {
  XmlDocument document = XmlDocument::parse(xml, describe(source));
  return TransMeta(std::move(document), std::move(source));
}

TransMeta::TransMeta(XmlDocument document, FlowSource source)
    : data_(std::make_shared<const Data>(read_flow_meta(false, std::move(document), std::move(source)))) {}

const FlowMeta& TransMeta::flow() const { return data_->flow; }
const std::string& TransMeta::name() const { return flow().name; }
const FlowSource& TransMeta::source() const { return flow().source; }
const std::vector<Parameter>& TransMeta::parameters() const { return flow().parameters; }
const std::vector<StepMeta>& TransMeta::steps() const { return data_->steps; }
const std::vector<Hop>& TransMeta::hops() const { return data_->hops; }
std::optional<std::size_t> TransMeta::find_step(std::string_view name) const { return data_->find(name); }
const XmlDocument& TransMeta::document() const { return flow().document; }

}
