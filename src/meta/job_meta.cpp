#include "samovar/job_meta.h"

#include <map>
#include <utility>

#include "meta/flow_file.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

int copy_number(XmlNode xml, std::string_view tag) {
  return static_cast<int>(parse_integer(xml.text(tag)).value_or(0));
}

}

struct JobMeta::Data {
  explicit Data(FlowMeta read) : flow(std::move(read)) {
    const XmlNode root = flow.document.root();
    for (const XmlNode& xml : root.children("entries/entry")) read_entry(xml);
    for (const XmlNode& xml : root.children("hops/hop")) read_hop(xml);
    start = find("START", 0);
    std::vector<std::size_t> reached;
    if (start) reached.push_back(*start);
    while (!reached.empty()) {
      EntryMeta& entry = entries[reached.back()];
      reached.pop_back();
      if (std::exchange(entry.runs, true)) continue;
      for (const JobHop& hop : entry.hops) reached.push_back(hop.to);
    }
  }

  std::optional<std::size_t> find(std::string_view name, int copy) const {
    const auto found = by_name.find({lower_ascii(name), copy});
    return found == by_name.end() ? std::nullopt : std::optional(found->second);
  }

  void read_entry(XmlNode xml) {
    const std::string name(xml.text("name"));
    const int copy = copy_number(xml, "nr");
    const XmlNode options = definitions.try_emplace(lower_ascii(name), xml).first->second;
    by_name.try_emplace({lower_ascii(name), copy}, entries.size());
    entries.push_back(
        {name, std::string(strip(options.text("type"))), copy, xml.flag("parallel"), false, options, xml, {}});
  }

  void read_hop(XmlNode xml) {
    if (!xml.flag("enabled", true)) return;
    const auto from = find(xml.text("from"), copy_number(xml, "from_nr"));
    const auto to = find(xml.text("to"), copy_number(xml, "to_nr"));
    if (!from) return;  // it can never be followed
    if (!to) {
      refuse_flow(flow, fmt::format("the hop from {} leads to an entry that does not exist: {}",
                                    quote(xml.text("from")), quote(xml.text("to"))));
    }
    const JobHop::When on_result = xml.flag("evaluation", true) ? JobHop::When::Success : JobHop::When::Failure;
    entries[*from].hops.push_back({*to, xml.flag("unconditional") ? JobHop::When::Always : on_result});
  }

  FlowMeta flow;
  std::vector<EntryMeta> entries;
  std::optional<std::size_t> start;
  std::map<std::pair<std::string, int>, std::size_t> by_name;
  std::map<std::string, XmlNode> definitions;
};

JobMeta JobMeta::from_file(const std::string& path) { return JobMeta(read_flow_file(path), file_source(path)); }

JobMeta JobMeta::from_string(std::string_view xml, FlowSource source) {
  XmlDocument document = XmlDocument::parse(xml, describe(source));
  return JobMeta(std::move(document), std::move(source));
}

JobMeta::JobMeta(XmlDocument document, FlowSource source)
    : data_(std::make_shared<const Data>(read_flow_meta(true, std::move(document), std::move(source)))) {}

const FlowMeta& JobMeta::flow() const { return data_->flow; }
const std::vector<EntryMeta>& JobMeta::entries() const { return data_->entries; }
std::optional<std::size_t> JobMeta::start() const { return data_->start; }

}
