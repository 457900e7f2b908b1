#include <algorithm>
#include <deque>
#include <map>

#include "base/stop_signal.h"
#include "check/findings.h"
#include "samovar/sdk/secrets.h"
#include "samovar/sdk/strings.h"
#include "samovar/sdk/sub_flow.h"

namespace samovar {
namespace {

using Kind = Problem::Kind;

struct Call {
  std::string step;
  std::size_t file;
  bool is_guarded;  ///< The caller goes on if the sub-flow fails.
};

struct Visit {
  FlowSource source;
  Variables inherited;
  CheckedFile verdict;
  std::vector<Call> calls{};
  bool is_template = false;
  bool is_needed = false;  ///< It was asked about, or a caller cannot go on without it.
};

bool goes_on_after_failure(const FlowMeta& flow, const FlowLink& link) {
  const JobMeta job(flow.document, flow.source);
  return std::any_of(job.entries().begin(), job.entries().end(), [&](const EntryMeta& entry) {
    return entry.name == link.owner && std::any_of(entry.hops.begin(), entry.hops.end(), [&](const JobHop& hop) {
             return hop.when != JobHop::When::Success && job.entries()[hop.to].type != "ABORT";
           });
  });
}

/// Whether a caller or an earlier entry could point the reference elsewhere.
bool can_be_redirected(const FlowReference& reference) {
  std::string text = reference.file.raw + reference.directory.raw + reference.name.raw;
  for (std::size_t at = 0; (at = text.find("${Internal.", at)) != std::string::npos;) text.erase(at, 2);
  return has_unset_variable(text);
}

class Checker {
 public:
  explicit Checker(Engine& engine) : engine_(engine) {}

  std::vector<CheckedFile> check(const std::vector<std::string>& paths) {
    for (const std::string& path : paths) visits_[add({.file = path}, engine_.variables())].is_needed = true;
    for (std::size_t next = 0; next < visits_.size();) check_file(visits_[next++]);  // which adds sub-files
    for (Visit& visit : visits_) {
      if (visit.is_template) std::erase_if(visit.verdict.problems, is_cured_by_injection);
    }
    while (blame_callers()) {
    }
    for (Visit& visit : visits_) {
      for (Problem& problem : visit.verdict.problems)
        problem.is_error &= visit.is_needed || problem.kind != Kind::Invalid;
    }
    std::vector<CheckedFile> verdicts;
    verdicts.reserve(visits_.size());
    for (Visit& visit : visits_) verdicts.push_back(std::move(visit.verdict));
    return verdicts;
  }

 private:
  static bool is_cured_by_injection(const Problem& problem) {
    return problem.kind == Kind::Option || problem.kind == Kind::Field || problem.kind == Kind::Mistake;
  }

  std::size_t add(const FlowSource& source, const Variables& inherited) {
    const auto [known, is_new] = by_path_.try_emplace(source.file, visits_.size());
    if (is_new) visits_.push_back({source, inherited, {source.file}});
    return known->second;
  }

  void check_file(Visit& visit) {
    std::vector<Problem>& problems = visit.verdict.problems;
    try {
      const XmlDocument document = read_flow_file(visit.source.file);
      const bool is_job = lower_ascii(document.root().name()) == "job";
      if (is_job) {
        check_flow(visit, JobMeta(document, visit.source), check_entries);
      } else {
        check_flow(visit, TransMeta(document, visit.source), check_steps);
      }
    } catch (...) {
      problems.push_back({true, Kind::Invalid, "", current_error("").cause()});
    }
  }

  template <class Meta>
  void check_flow(Visit& visit, const Meta& meta, void (*check_parts)(IdleRun&, const Meta&, std::vector<Problem>&)) {
    std::vector<Problem>& problems = visit.verdict.problems;
    IdleRun run(engine_, meta.flow(), visit.inherited);

    for (const FlowLink& link : list_links(meta.flow(), engine_.registry())) {
      if (link.runs) follow(link, run, visit);
    }
    check_parts(run, meta, problems);
    check_log_tables(run, problems);
    const SecretValues secrets(run.variables());
    for (Problem& problem : problems) problem.message = secrets.hide(problem.message);
  }

  static void check_log_tables(IdleRun& run, std::vector<Problem>& problems) {
    IdleContext context(run, "", {});
    Findings findings(problems, "");
    for (const char* path :
         {"info/log/trans-log-table", "info/log/step-log-table", "job-log-table", "jobentry-log-table"}) {
      const XmlNode table = run.flow().document.root().child(path);
      if (!table.text("table").empty()) check_connection(table.text("connection"), context, findings);
    }
  }

  void follow(const FlowLink& link, IdleRun& run, Visit& visit) {
    const Files files(run.paths(), engine_.registry(), nullptr);
    const bool is_guarded = run.flow().is_job && goes_on_after_failure(run.flow(), link);
    const bool must_exist = !is_guarded && !can_be_redirected(link.reference);
    Findings(visit.verdict.problems, link.owner).attempt(must_exist, Kind::SubFile, [&] {
      const std::size_t file = add(find_flow(link.reference, run.flow(), run.variables(), files), run.variables());
      visits_[file].is_template |= link.xml.text("type") == "MetaInject";
      visits_[file].is_needed |= !is_guarded;
      visit.calls.push_back({link.owner, file, is_guarded});
    });
  }

  /// Marks the calls of files with errors, and returns whether there were new ones.
  bool blame_callers() {
    bool has_changed = false;
    for (Visit& visit : visits_) {
      const auto blame = [&](const Call& call) {
        const CheckedFile& called = visits_[call.file].verdict;
        if (!called.has_errors()) return false;
        Findings(visit.verdict.problems, call.step)
            .add(!call.is_guarded, Kind::SubFile, fmt::format("the sub-file {} has errors", called.path));
        return true;
      };
      has_changed |= std::erase_if(visit.calls, blame) > 0;
    }
    return has_changed;
  }

  Engine& engine_;
  std::deque<Visit> visits_;
  std::map<std::string, std::size_t> by_path_;
};

}

std::vector<CheckedFile> check_files(Engine& engine, const std::vector<std::string>& paths) {
  return Checker(engine).check(paths);
}

}
