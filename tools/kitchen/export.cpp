#include "export.h"

#include <deque>
#include <map>
#include <set>

#include "samovar/registry.h"
#include "samovar/sdk/archives.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/sub_flow.h"

namespace samovar::cli {
namespace {

constexpr int compression_level = 6;

class Exporter {
 public:
  Exporter(Session& session, ArchiveWriter& zip) : session_(session), zip_(zip) {}

  /// Returns the file's name in the zip, which has no folders. It is written by `write_all`.
  const std::string& add(const FlowSource& source, bool is_job, const Variables& inherited) {
    const auto [named, is_new] = names_.try_emplace(source.file, short_name(source.file));
    if (!is_new) return named->second;
    for (int number = 2; !taken_.insert(named->second).second; ++number) {
      named->second = fmt::format("{}_{}", number, short_name(source.file));
    }
    pending_.push_back({source, is_job, inherited});
    return named->second;
  }

  void write_all() {
    for (; !pending_.empty(); pending_.pop_front()) write(pending_.front());
  }

 private:
  struct Pending {
    FlowSource source;
    bool is_job;
    Variables inherited;
  };

  void write(const Pending& file) {
    const std::string bytes = session_.files().read_all(file.source.file, XmlDocument::max_bytes);
    const FlowMeta flow = file.is_job ? JobMeta::from_string(bytes, file.source).flow()
                                      : TransMeta::from_string(bytes, file.source).flow();
    const Variables variables = starting_variables(flow, file.inherited);
    for (const FlowLink& link : list_links(flow, session_.engine().registry())) {
      try {
        const FlowSource source = find_flow(link.reference, flow, variables, session_.files());
        link.point_to("${Internal.Entry.Current.Directory}/" + add(source, link.reference.is_job(), variables));
      } catch (const Error& error) {
        if (link.runs) fail(error.kind(), "{}, {}: {}", file.source.file, quote(link.owner), error.cause());
      }
    }
    zip_.add({.name = names_.at(file.source.file), .modified = current_millis()});
    zip_.write("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + flow.document.root().to_string());
  }

  Session& session_;
  ArchiveWriter& zip_;
  std::map<std::string, std::string> names_;
  std::set<std::string> taken_;
  std::deque<Pending> pending_;
};

}

int export_job(Session& session, const Job& job) {
  Variables variables = session.engine().variables();
  for (const Parameter& declared : job.flow().parameters) {
    variables.set(declared.name, job.parameter(declared.name).value_or(""));
  }
  const std::string path = session.resolve_argument(session.command().export_zip);
  auto& archives = session.engine().registry().get<Archives>();
  const auto zip = archives.write_zip(session.files().write(path, {}), path, compression_level);
  Exporter exporter(session, *zip);
  const std::string main = exporter.add(job.flow().source, true, variables);
  exporter.write_all();
  zip->finish();
  print_line(fmt::format("To run the exported job: kitchen '-file=zip:{}!{}'", file_address(path), main));
  return exit_code::not_loaded;  // as in Kettle, since no job has run
}

}
