#include "automation/server/dispatcher.h"

namespace samovar::automation {
namespace {

using Lane = Request::Lane;

auto rank_of(const Job& job, const Request& request) {
  return std::tuple(!job.is_virtual(), request.kind != Request::Kind::Force, -job.priority, request.date, job.id);
}

}

Dispatcher::Dispatcher(Repository& repository, Mover& mover, Runner& runner)
    : repository_(repository), mover_(mover), runner_(runner) {}

void Dispatcher::reconsider(const Job& job) {
  if (!job.requests.empty() && job.first(Lane::Running) == nullptr) due_.insert(job.id);
}

bool Dispatcher::can_start_next() const {
  return !ready_.empty() && (!std::get<0>(*ready_.begin()) || runner_.has_free_slot());
}

std::int64_t Dispatcher::deadline() const {
  if (!due_.empty() || can_start_next()) return 0;
  return alarms_.empty() ? never : alarms_.begin()->first;
}

bool Dispatcher::is_mine(const Job& job, const Request& request) const {
  const std::string& server = request.server.empty() ? job.server : request.server;
  return server.empty() || server == repository_.settings().server;
}

void Dispatcher::work() {
  const std::int64_t now = repository_.now().instant;
  while (!alarms_.empty() && alarms_.begin()->first <= now)
    due_.insert(alarms_.extract(alarms_.begin()).value().second);
  if (due_.empty() && !can_start_next()) return;

  Repository::Change change(repository_);
  std::map<std::string, Job>& jobs = repository_.catalog().jobs;
  for (const std::string& id : std::exchange(due_, {})) {
    const auto found = jobs.find(id);
    if (found == jobs.end()) continue;
    Job& job = found->second;
    runner_.tidy(job);
    admit_waiting(job);
    if (const Request* request = startable(job)) ready_.insert(rank_of(job, *request));
  }
  while (can_start_next()) {
    const Rank rank = ready_.extract(ready_.begin()).value();
    const auto found = jobs.find(std::get<std::string>(rank));
    const Request* request = found == jobs.end() ? nullptr : startable(found->second);
    if (request == nullptr) continue;
    const Rank present = rank_of(found->second, *request);
    if (present == rank) runner_.start(found->second, Request(*request));
    if (present != rank) ready_.insert(present);
  }
  mover_.commit(change);
  runner_.launch();
}

void Dispatcher::admit_waiting(Job& job) {
  while (const Request* request = job.first(Lane::Waiting)) {
    if (!is_mine(job, *request)) return;
    const Verdict verdict = check_admission(repository_.catalog(), job, *request);
    if (!verdict) return admit(repository_, job, *request);
    if (verdict->kind != Obstacle::Kind::Bypass) return hold(job, *request, *verdict);
    const std::string text =
        fmt::format("The request of {} for {} is dropped: {}", job.id, iso_date(request->date), verdict->reason);
    repository_.event(verdict->severity, &job, text);
    repository_.notify(job, {Timing::Rejected, request->date, text});
    repository_.remove(job, request->key());
  }
}

const Request* Dispatcher::startable(Job& job) {
  for (const Lane lane : {Lane::Forced, Lane::Replay, Lane::Pending}) {
    const Request* request = job.first(lane);
    if (request == nullptr || !is_mine(job, *request)) continue;
    Verdict verdict = check_start(repository_.catalog(), job, *request, repository_.now());
    if (!verdict) verdict = runner_.check(job, *request);
    if (!verdict) return request;
    hold(job, *request, *verdict);
  }
  return nullptr;
}

void Dispatcher::hold(const Job& job, const Request& request, const Obstacle& obstacle) {
  if (obstacle.until != never) {
    // Whole seconds, so that looking at a job many times sets few alarms.
    alarms_.emplace((obstacle.until + millis_per_second - 1) / millis_per_second * millis_per_second, job.id);
  }
  if (obstacle.kind == Obstacle::Kind::Brief) return;
  if (std::exchange(reported_[{job.id, request.lane()}], request.id) == request.id) return;
  const char* mark = "UPDATE ETL_Job_Queue SET Reported = 1 WHERE SeqID = ? AND Reported = 0";
  if (repository_.database().execute(mark, {request.id}) == 0) return;
  repository_.event(obstacle.severity, &job,
                    fmt::format("{} cannot start for {} yet: {}", job.id, iso_date(request.date), obstacle.reason));
}

}
