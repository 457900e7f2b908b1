#include "automation/rules.h"

#include <algorithm>

#include "samovar/error.h"

namespace samovar::automation {
namespace {

using Lane = Request::Lane;

constexpr Day longest_catch_up = 366;

Obstacle brief(std::string reason) { return {Obstacle::Kind::Brief, std::move(reason)}; }
Obstacle wait(std::string reason) { return {Obstacle::Kind::Wait, std::move(reason)}; }
Obstacle bypass(Severity severity, std::string reason) { return {Obstacle::Kind::Bypass, std::move(reason), severity}; }

std::string state_of(const Job& job) {
  if (job.last_date == no_day) return job.id + " has never run";
  return fmt::format("{} is {} for {}", job.id, name_of(job.status), iso_date(job.last_date));
}

Obstacle failed(const Job& job) { return wait(state_of(job) + "; rerun or reset it"); }

bool is_month_end(Day day) { return civil_date(day + 1).day == 1; }

bool fits_frequency(const Job& job, Day date) {
  const int weekday_code = 41 + (weekday(date) + 5) % 7;
  return std::any_of(job.frequency.begin(), job.frequency.end(), [&](int code) {
    return code == 0 || code == civil_date(date).day || code == weekday_code || (code == -1 && is_month_end(date));
  });
}

Verdict check_calendar(const Job& job, Day date) {
  if (!job.checks_calendar) return {};
  const auto entry = job.calendar.find(date);
  if (entry == job.calendar.end()) return bypass(Severity::High, "the date is not in the job's calendar");
  if (entry == job.calendar.begin()) return {};
  const auto& [previous, is_ticked] = *std::prev(entry);
  if (is_ticked || civil_date(previous).year != civil_date(date).year) return {};
  return bypass(Severity::High, fmt::format("the calendar's previous date, {}, has not arrived", iso_date(previous)));
}

bool is_related_ready(const Job& other, bool strictly_before, Day date) {
  const bool is_done = other.status == Status::Done;
  if (other.checks_calendar) {
    const auto after = other.calendar.upper_bound(strictly_before ? date - 1 : date);
    return after == other.calendar.begin() || (is_done && other.last_date == std::prev(after)->first);
  }
  if (other.last_date == no_day) return true;
  const CivilDate civil = civil_date(date);
  const Day oldest = other.type == 'D'   ? date - 1
                     : other.type == 'W' ? date - 7
                     : other.type == 'M' ? day_of(civil.year, civil.month - 1, 1)
                                         : no_day;
  return is_done && other.last_date >= oldest;
}

Verdict check_window(const Job& job, const Moment& now) {
  if (!job.window) return {};
  const auto [allows, begin, end] = *job.window;
  const int hour = now.hour();
  const bool is_inside = begin <= end ? hour >= begin && hour <= end : hour >= begin || hour <= end;
  if (is_inside == allows) return {};
  Obstacle closed =
      wait(fmt::format("it may {} from {:02}:00 to {:02}:59", allows ? "start only" : "not start", begin, end));
  closed.until = now.instant + millis_per_hour - now.time_of_day % millis_per_hour;
  return closed;
}

/// A rerun goes through the jobs in their order.
Verdict check_earlier_replays(const Catalog& catalog, const Job& job, Day date) {
  for (const std::string& id : catalog.links.at(job.id).before) {
    for (const Lane lane : {Lane::Running, Lane::Replay}) {
      const Request* earlier = catalog.jobs.at(id).first(lane);
      if (earlier != nullptr && earlier->date <= date) {
        return brief(fmt::format("{} runs first, for {}", id, iso_date(earlier->date)));
      }
    }
  }
  return {};
}

Verdict check_other_jobs(const Catalog& catalog, const Job& job, Day date) {
  for (const Link& dependency : job.dependencies) {
    const Job& upstream = catalog.jobs.at(dependency.job);
    if (dependency.enabled && (upstream.status != Status::Done || upstream.last_date < date)) {
      return wait("its dependency " + state_of(upstream));
    }
  }
  for (const std::string& id : catalog.links.at(job.id).neighbours) {
    if (catalog.jobs.at(id).status == Status::Running) return brief("its neighbour " + id + " is running");
  }
  return {};
}

bool fires_on(const Job& job, Day day) {
  const Trigger& trigger = *job.trigger;
  if (job.type == 'W') return trigger.weekdays.at(weekday(day) - 1) == 'Y';
  if (job.type == '9') return trigger.dates.contains(day);
  if (job.type != 'M') return true;
  return trigger.month_days.at(civil_date(day).day - 1) == 'Y' || (trigger.at_month_end && is_month_end(day));
}

}

bool is_due(const Job& job, Day date) {
  return fits_frequency(job, date) && (!job.checks_calendar || job.calendar.contains(date));
}

Verdict check_free(const Job& job, Day date, bool corrects) {
  if (!job.enabled) return wait("the job is disabled");
  if (job.status == Status::Running || job.status == Status::Pending || job.first(Lane::Pending) != nullptr) {
    return brief(state_of(job));
  }
  if (job.status != Status::Failed || !job.checks_last_status) return {};
  if (date == job.last_date && (corrects || job.file_count == 0)) return {};
  return failed(job);
}

Verdict check_date(const Catalog& catalog, const Job& job, Request::Kind kind, Day date) {
  if (kind != Request::Kind::Invoke) {
    if (!fits_frequency(job, date)) return bypass(Severity::Low, "the date does not fit the job's frequency");
    if (Verdict verdict = check_calendar(job, date)) return verdict;
    for (const Related& related : job.related) {
      const Job& other = catalog.jobs.at(related.job);
      if (!is_related_ready(other, related.strictly_before, date)) return wait("its related job " + state_of(other));
    }
  }
  if (date >= job.last_date) return {};
  return bypass(Severity::Medium, "the job has already reached " + iso_date(job.last_date));
}

Verdict check_admission(const Catalog& catalog, const Job& job, const Request& request) {
  if (Verdict verdict = check_free(job, request.date, false)) return verdict;
  return check_date(catalog, job, request.kind, request.date);
}

Verdict check_start(const Catalog& catalog, const Job& job, const Request& request, const Moment& now) {
  if (job.first(Lane::Running) != nullptr) return brief("the job is running");
  if (request.not_before > now.instant) {
    const std::int64_t seconds = (request.not_before - now.instant + 999) / millis_per_second;
    return Obstacle{Obstacle::Kind::Brief,
                    fmt::format("retry {} of {} is due in {} s", request.attempt, job.retries, seconds), Severity::Low,
                    request.not_before};
  }
  if (request.kind == Request::Kind::Force) return {};
  if (!job.enabled) return wait("the job is disabled");
  if (request.kind == Request::Kind::Replay) {
    if (Verdict verdict = check_earlier_replays(catalog, job, request.date)) return verdict;
  } else if (job.status == Status::Failed && job.checks_last_status) {
    return failed(job);
  }
  if (Verdict verdict = check_other_jobs(catalog, job, request.date)) return verdict;
  return check_window(job, now);
}

bool is_group_complete(const Catalog& catalog, const std::string& group, Day date) {
  const Catalog::GroupJobs& jobs = catalog.groups.at(group);
  const Job& head = catalog.jobs.at(jobs.head);
  const bool needs_same_date = std::any_of(head.heads.begin(), head.heads.end(),
                                           [&](const Group& one) { return one.name == group && one.needs_same_date; });
  return !head.is_timed && std::all_of(jobs.members.begin(), jobs.members.end(), [&](const std::string& id) {
    const Membership& member = catalog.jobs.at(id).memberships.at(group);
    return !member.enabled || (member.checked && (!needs_same_date || member.date == date));
  });
}

Firings due_firings(const Job& job, const Moment& now) {
  const Trigger& trigger = *job.trigger;
  const Day through = now.minute_of_day() >= trigger.minute ? now.day : now.day - 1;
  Firings firings{{}, std::max(through, trigger.last_day)};
  if (trigger.last_day == no_day) return firings;
  for (Day day = std::max(trigger.last_day, through - longest_catch_up) + 1; day <= through; ++day) {
    if (fires_on(job, day)) firings.dates.push_back(day - trigger.offset_days);
  }
  return firings;
}

std::optional<Day> late_date(const Job& job, const Source& source, const Moment& now) {
  const Day date = now.day - source.offset_days;
  if (!source.alerts || !job.enabled || now.minute_of_day() < source.deadline_minute) return {};
  if (source.last_checked >= date || !is_due(job, date)) return {};
  return date;
}

}
