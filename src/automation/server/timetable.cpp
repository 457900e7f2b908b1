#include "automation/server/timetable.h"

#include "automation/life_cycle.h"

namespace samovar::automation {
namespace {

bool has_trigger_work(const Job& job, const Moment& now) {
  return job.is_timed && job.enabled && due_firings(job, now).through != job.trigger->last_day;
}

void fire(Repository& repository, Job& job, const Moment& now) {
  const Firings firings = due_firings(job, now);
  for (const Day date : firings.dates) enqueue(repository, job, {.kind = Request::Kind::Invoke, .date = date});
  job.trigger->last_day = firings.through;
  repository.update(job, "UPDATE ETL_TimeTrigger SET LastRunDate = ?, LastRunTime = ?",
                    {iso_date(firings.through), now.text().substr(11)});
}

void report_late(Repository& repository, const Job& job, Source& source, Day date) {
  source.last_checked = date;
  repository.update(job, "UPDATE ETL_Job_Source SET LastChecked = ? WHERE Source = ?", {iso_date(date), source.name});
  const std::string text = fmt::format("Source {} of {} has not arrived for {} by {:02}:{:02}", source.name, job.id,
                                       iso_date(date), source.deadline_minute / 60, source.deadline_minute % 60);
  repository.event(Severity::Medium, &job, text);
  repository.notify(job, {Timing::Missing, date, text});
}

}

void keep_timetable(Repository& repository, const Receiver& receiver, bool is_primary) {
  const Moment now = repository.now();
  Repository::Change change(repository);
  for (auto& [id, job] : repository.catalog().jobs) {
    if (is_primary && has_trigger_work(job, now)) fire(repository, job, now);
    if (job.server.empty() ? !is_primary : job.server != repository.settings().server) continue;
    for (Source& source : job.sources) {
      const std::optional<Day> date = late_date(job, source, now);
      if (date && !receiver.is_holding(source.name, *date)) report_late(repository, job, source, *date);
    }
  }
  change.commit();
}

}
