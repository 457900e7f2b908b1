#include "automation/catalog.h"

#include "automation/database.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::automation {
namespace {

/// Typed access to a record's values.
struct Fields {
  const std::string& text(const std::string& name) const { return record.at(name); }
  bool flag(const std::string& name) const { return text(name) == "Y" || text(name) == "1"; }
  int number(const std::string& name) const { return static_cast<int>(to_number(text(name))); }
  Day day(const std::string& name) const { return parse_day(text(name)).value_or(no_day); }
  Day day(const std::string& year, const std::string& month, const std::string& day) const {
    return day_of(number(year), number(month), number(day));
  }
  std::string job(const std::string& prefix) const { return job_of(record, prefix + "System", prefix + "Job"); }

  const Record& record;
};

void read_job(Job& job, const Fields& row) {
  job = {};
  job.id = job_of(row.record);
  job.system = row.text("ETL_System");
  job.name = row.text("ETL_Job");
  job.server = row.text("ETL_Server");
  job.type = row.text("JobType")[0];
  job.frequency = parse_frequency(row.text("Frequency")).value_or(std::vector<int>{});
  job.enabled = row.flag("Enable");
  job.turns_off = row.flag("AutoOff");
  job.checks_calendar = row.flag("CheckCalendar");
  job.checks_last_status = row.flag("CheckLastStatus");
  job.is_timed = row.flag("TimeTrigger");
  job.priority = row.number("Job_Priority");
  job.retries = row.number("Retries");
  job.retry_millis = row.number("RetrySeconds") * millis_per_second;
  job.timeout_millis = row.number("TimeoutSeconds") * millis_per_second;
  job.status = named<Status>(status_names, row.text("Last_JobStatus"));
  job.last_date = row.day("Last_TXDate");
  job.started = row.text("Last_StartTime");
  job.ended = row.text("Last_EndTime");
  job.running_script = row.text("RunningScript");
  job.session = to_number(row.text("JobSessionID"));
  job.file_count = row.number("Last_FileCnt");
  job.expected_records = to_number(row.text("ExpectedRecord"));
}

void read_source(Job& job, const Fields& row) {
  const std::string& head = row.text("Conv_File_Head");
  job.sources.push_back({row.text("Source"), head.empty() ? job.name : head, row.flag("AutoFilter"), row.flag("Alert"),
                         row.number("BeforeHour") * 60 + row.number("BeforeMin"), row.number("OffsetDay"),
                         row.day("LastChecked")});
}

}

Request::Lane Request::lane() const {
  if (state == State::Running) return Lane::Running;
  if (state == State::Abandoned) return Lane::Abandoned;
  if (kind == Kind::Force) return Lane::Forced;
  if (kind == Kind::Replay) return Lane::Replay;
  return state == State::Pending ? Lane::Pending : Lane::Waiting;
}

const Request* Job::first(Request::Lane lane) const {
  const auto found = requests.lower_bound({lane, no_day, 0});
  return found != requests.end() && found->second.lane() == lane ? &found->second : nullptr;
}

const Request* Job::queued_for(Day date) const {
  using Lane = Request::Lane;
  for (const Lane lane : {Lane::Forced, Lane::Replay, Lane::Pending, Lane::Waiting}) {
    const auto found = requests.lower_bound({lane, date, 0});
    if (found != requests.end() && found->second.lane() == lane && found->second.date == date) return &found->second;
  }
  return nullptr;
}

void Catalog::load(const Definitions& definitions) {
  const auto each = [&](const char* table, void (*read)(Job&, const Fields&)) {
    for (const Record& record : definitions.at(table)) read(jobs[job_of(record)], {record});
  };
  each("ETL_Job", read_job);
  each("ETL_Job_Source", read_source);
  each("ETL_Job_Dependency", [](Job& job, const Fields& row) {
    job.dependencies.push_back({row.job("Dependency_"), row.flag("Enable")});
  });
  each("ETL_Job_Stream", [](Job& job, const Fields& row) {
    job.streams.push_back({row.job("Stream_"), row.flag("Enable")});
  });
  each("ETL_RelatedJob", [](Job& job, const Fields& row) {
    job.related.push_back({row.job("Related"), row.number("CheckMode") != 0});
  });
  each("ETL_Job_TimeWindow", [](Job& job, const Fields& row) {
    job.window = Window{row.flag("Allow"), row.number("BeginHour"), row.number("EndHour")};
  });
  each("ETL_Job_Group", [](Job& job, const Fields& row) {
    job.heads.push_back({row.text("GroupName"), row.flag("AutoOnChild"), row.flag("SameDate")});
  });
  each("ETL_Job_GroupChild", [](Job& job, const Fields& row) {
    job.memberships[row.text("GroupName")] = {row.flag("Enable"), row.flag("TurnOnFlag"), row.flag("CheckFlag"),
                                              row.day("TxDate")};
  });
  each("DataCalendar", [](Job& job, const Fields& row) {
    job.calendar[row.day("CalendarYear", "CalendarMonth", "CalendarDay")] = row.flag("CheckFlag");
  });
  each("ETL_TimeTrigger", [](Job& job, const Fields& row) {
    job.trigger =
        Trigger{row.number("StartHour") * 60 + row.number("StartMin"), row.number("OffsetDay"), row.day("LastRunDate")};
  });
  each("ETL_TimeTrigger_Weekly", [](Job& job, const Fields& row) {
    if (job.trigger) job.trigger->weekdays = row.text("Timing");
  });
  each("ETL_TimeTrigger_Monthly", [](Job& job, const Fields& row) {
    if (!job.trigger) return;
    job.trigger->month_days = row.text("Timing");
    job.trigger->at_month_end = row.flag("EndOfMonth");
  });
  each("ETL_TimeTrigger_Calendar", [](Job& job, const Fields& row) {
    if (job.trigger) job.trigger->dates.insert(row.day("YearNum", "MonthNum", "DayNum"));
  });
}

void Catalog::link() {
  const auto order = [&](const std::string& first, const std::string& then, bool enabled) {
    if (!enabled) return;
    links[first].after.insert(then);
    links[first].watchers.insert(then);
    links[then].before.insert(first);
  };
  const auto keep_apart = [&](const std::string& one, const std::string& other) {
    for (const auto& [a, b] : {std::tie(one, other), std::tie(other, one)}) {
      links[a].neighbours.insert(b);
      links[a].watchers.insert(b);
    }
  };
  for (const auto& [id, job] : jobs) {
    links[id].watchers.insert(id);
    for (const Source& source : job.sources) job_of_source[source.name] = id;
    for (const Link& stream : job.streams) order(id, stream.job, stream.enabled);
    for (const Related& related : job.related) links[related.job].watchers.insert(id);
    for (const Group& group : job.heads) groups[group.name].head = id;
    for (const auto& [group, membership] : job.memberships) groups[group].members.push_back(id);
    for (const Link& dependency : job.dependencies) {
      order(dependency.job, id, dependency.enabled);
      keep_apart(dependency.job, id);
    }
  }
  for (const auto& [name, group] : groups) {
    for (const std::string& member : group.members) {
      order(member, group.head, jobs.at(member).memberships.at(name).enabled);
      keep_apart(member, group.head);
    }
  }
}

Job& Catalog::at(const std::string& id) {
  const auto found = jobs.find(id);
  if (found == jobs.end()) fail(ErrorKind::Invalid, "There is no job {}; expected SYS.JOB", quote(id));
  return found->second;
}

std::set<std::string> Catalog::with_followers(const std::string& id) const {
  std::set<std::string> found{id};
  for (std::vector<std::string> open{id}; !open.empty();) {
    const Links& next = links.at(open.back());
    open.pop_back();
    for (const std::string& follower : next.after) {
      if (found.insert(follower).second) open.push_back(follower);
    }
  }
  return found;
}

std::optional<std::vector<int>> parse_frequency(std::string_view text) {
  std::vector<int> codes;
  for (const std::string_view part : split(text, ',')) {
    const auto code = parse_integer(strip(part));
    if (!code || *code < -1 || *code > 47 || (*code > 31 && *code < 41)) return {};
    codes.push_back(static_cast<int>(*code));
  }
  return codes;
}

std::string upper_ascii(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return result;
}

}
