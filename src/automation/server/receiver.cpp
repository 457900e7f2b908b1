#include "automation/server/receiver.h"

#include <algorithm>

#include "automation/life_cycle.h"

namespace samovar::automation {
namespace {

/// So that a flood of files does not hold up the jobs that are ready.
constexpr int most_in_a_round = 100;
constexpr std::int64_t name_recheck_millis = 1000;

template <class AnyJob>
auto& source_of(AnyJob& job, const std::string& name) {
  return *std::find_if(job.sources.begin(), job.sources.end(), [&](const Source& one) { return one.name == name; });
}

}

Receiver::Receiver(Repository& repository, Mover& mover)
    : repository_(repository), settings_(repository.settings()), mover_(mover), inbox_(settings_.receive) {}

std::int64_t Receiver::deadline() const { return due_.empty() ? std::min(next_scan_, next_check_) : 0; }

void Receiver::reconsider(const Job& job) {
  for (const Source& source : job.sources) {
    if (arrivals_.contains(source.name)) due_.insert(source.name);
  }
}

bool Receiver::is_holding(const std::string& source, Day date) const {
  const auto found = arrivals_.find(source);
  if (found == arrivals_.end()) return false;
  const auto file = found->second.lower_bound({date, ""});
  return file != found->second.end() && file->first == date;
}

void Receiver::note(const std::string& name, const Moment& now) {
  const std::optional<ControlName> control = parse_control_name(name, settings_.naming, now.day);
  if (!control) return;
  arrivals_[control->source].emplace(control->date, name);
  due_.insert(control->source);
}

void Receiver::work() {
  const Moment now = repository_.now();
  const bool scans = now.instant >= next_scan_;
  if (scans) next_scan_ = now.instant + settings_.poll_millis;
  const bool was_readable = inbox_.is_readable();
  const std::vector<std::string> news = inbox_.take_news(now.instant, scans);
  if (was_readable && !inbox_.is_readable()) {
    repository_.event(Severity::High, nullptr, "The folder " + settings_.receive + " cannot be read");
  }
  for (const std::string& name : news) note(name, now);
  if (!news.empty() || now.instant >= next_check_) {
    due_.merge(std::exchange(waiting_for_files_, {}));
    next_check_ = never;
  }
  for (auto at = arrivals_.begin(); scans && at != arrivals_.end(); ++at) {
    if (!repository_.catalog().job_of_source.contains(at->first)) due_.insert(at->first);
  }
  if (due_.empty()) return;

  Repository::Change change(repository_);
  Catalog& catalog = repository_.catalog();
  claimed_.clear();
  for (int count = 0; count < most_in_a_round && !due_.empty(); ++count) {
    const std::string source = *due_.begin();
    auto& files = arrivals_[source];
    const auto owner = catalog.job_of_source.find(source);
    Job* job = owner == catalog.job_of_source.end() ? nullptr : &catalog.at(owner->second);
    const Result result =
        files.empty() ? Result::WaitsForJob : examine({files.begin()->second, source, files.begin()->first, job});
    if (result == Result::Decided) files.erase(files.begin());
    if (result == Result::WaitsForFiles) waiting_for_files_.insert(source);
    if (result != Result::Decided || files.empty()) due_.erase(source);
    if (files.empty()) arrivals_.erase(source);
  }
  mover_.commit(change);
}

bool Receiver::are_complete(const std::vector<std::string>& names) {
  bool are_all = true;
  for (const std::string& name : names) {
    const std::optional<std::int64_t> until = inbox_.unfinished_until(name, settings_.clock());
    if (until) next_check_ = std::min(next_check_, *until);
    are_all &= !until;
  }
  return are_all;
}

Receiver::Result Receiver::examine(Delivery delivery) {
  const auto status = status_of(inbox_.path(delivery.name));
  if (!status || S_ISDIR(status->st_mode)) return Result::Decided;
  if (!are_complete({delivery.name})) return Result::WaitsForFiles;

  Control& control = delivery.control;
  const std::optional<std::string> text = read_start(inbox_.path(delivery.name), largest_control_file);
  if (!text) control.problem = "it is not a plain file that can be read";
  if (status->st_size > largest_control_file) control.problem = "it is larger than 1 MiB";
  if (control.problem.empty()) control = parse_control(*text);
  std::vector<std::string> names;
  std::erase_if(control.files, [&](const DataFile& file) {
    const bool is_control = parse_control_name(file.name, settings_.naming, repository_.now().day).has_value();
    if (is_control) control.problem = "it lists the control file " + quote(file.name);
    if (!is_control) names.push_back(file.name);
    return is_control;
  });
  if (!are_complete(names)) return Result::WaitsForFiles;

  if (delivery.date == no_day)
    return reject(delivery, settings_.corrupt, Severity::High, "its name holds no real date");
  if (!control.problem.empty()) return reject(delivery, settings_.corrupt, Severity::High, control.problem);
  if (delivery.job == nullptr) {
    return reject(delivery, settings_.unknown, Severity::Low, "no job has the source " + quote(delivery.source));
  }
  if (const std::string server = delivery.job->server; !server.empty() && server != settings_.server) {
    delivery.job = nullptr;
    return reject(delivery, settings_.unknown, Severity::Low, "its job runs on server " + server);
  }
  return examine_for_job(delivery);
}

Receiver::Result Receiver::examine_for_job(Delivery& delivery) {
  const Job& job = *delivery.job;
  std::set<std::string> repeats;
  bool corrects = false;
  for (const DataFile& file : delivery.control.files) {
    const std::string status = repository_.database().value(
        "SELECT Status FROM ETL_Received_File WHERE ETL_System = ? AND ETL_Job = ? AND ReceivedFile = ?",
        {job.system, job.name, file.name});
    corrects |= status == "Failed";
    if (!status.empty() && status != "Failed") repeats.insert(file.name);
  }
  if (check_free(job, delivery.date, corrects)) return Result::WaitsForJob;
  if (const std::string problem = size_problem(delivery.control); !problem.empty()) {
    return reject(delivery, settings_.corrupt, Severity::High, problem);
  }
  if (const Verdict verdict = check_date(repository_.catalog(), job, Request::Kind::Received, delivery.date)) {
    if (verdict->kind != Obstacle::Kind::Bypass) return Result::WaitsForJob;
    return reject(delivery, settings_.bypass, verdict->severity, verdict->reason);
  }
  const bool filters =
      source_of(job, delivery.source).filters_repeats && repeats.size() < delivery.control.files.size();
  if (!repeats.empty() && !filters) {
    return reject(delivery, settings_.duplicate, Severity::Medium, quote(*repeats.begin()) + " was received before");
  }
  // Data files keep their names, and all jobs share the queue and process folders.
  for (const DataFile& file : delivery.control.files) {
    if (mover_.is_taken(child_path(settings_.queue, file.name)) ||
        mover_.is_taken(child_path(settings_.process, file.name))) {
      next_check_ = std::min(next_check_, settings_.clock() + name_recheck_millis);
      return Result::WaitsForFiles;
    }
  }
  return accept(delivery, repeats);
}

std::string Receiver::size_problem(const Control& control) const {
  for (const DataFile& file : control.files) {
    const auto status = status_of(inbox_.path(file.name));
    if (!status || claimed_.contains(file.name)) return quote(file.name) + " is missing";
    if (!S_ISREG(status->st_mode)) return quote(file.name) + " is not a plain file";
    if (status->st_size != file.size) {
      return fmt::format("{} has {} bytes; expected {}", quote(file.name), status->st_size, file.size);
    }
  }
  return {};
}

Receiver::Result Receiver::reject(const Delivery& delivery, const std::string& area, Severity severity,
                                  const std::string& reason) {
  const std::string folder = dated_folder(area, delivery.job, repository_.now().day);
  for (const DataFile& file : delivery.control.files) {
    const auto status = status_of(inbox_.path(file.name));
    if (status && !S_ISDIR(status->st_mode) && claimed_.insert(file.name).second) {
      mover_.move(inbox_.path(file.name), folder);
    }
  }
  mover_.move(inbox_.path(delivery.name), folder);
  const std::string text = fmt::format("{} goes to {}: {}", quote(delivery.name), short_name(area), reason);
  repository_.event(severity, delivery.job, text);
  if (delivery.job != nullptr) repository_.notify(*delivery.job, {Timing::Rejected, delivery.date, text});
  return Result::Decided;
}

Receiver::Result Receiver::accept(Delivery& delivery, const std::set<std::string>& repeats) {
  Job& job = *delivery.job;
  Source& source = source_of(job, delivery.source);
  const Day today = repository_.now().day;
  for (const DataFile& file : delivery.control.files) claimed_.insert(file.name);
  for (const std::string& name : repeats) {
    mover_.move(inbox_.path(name), dated_folder(settings_.duplicate, &job, today));
    repository_.event(Severity::Medium, &job, quote(name) + " goes to duplicate: it was received before");
  }
  std::erase_if(delivery.control.files, [&](const DataFile& file) { return repeats.contains(file.name); });

  Request request{.kind = Request::Kind::Received,
                  .date = delivery.date,
                  .server = settings_.server,
                  .control_file = queue_name(job.system, source.file_head, delivery.date),
                  .control = delivery.control.text(false)};
  for (const DataFile& file : delivery.control.files) {
    request.files.push_back(mover_.move(inbox_.path(file.name), settings_.queue));
  }
  request.control_path = child_path(settings_.queue, request.control_file);
  mover_.write(request.control_path, delivery.control.text(settings_.converts_control));
  mover_.move(inbox_.path(delivery.name), dated_folder(settings_.complete, &job, today));
  record_files(delivery, request.files);
  source.last_checked = std::max(source.last_checked, delivery.date);
  repository_.update(job, "UPDATE ETL_Job_Source SET LastChecked = ?, LastCount = ? WHERE Source = ?",
                     {iso_date(source.last_checked), civil_date(today).day, source.name});
  admit(repository_, job, std::move(request));
  return Result::Decided;
}

void Receiver::record_files(const Delivery& delivery, const std::vector<std::string>& paths) {
  const Job& job = *delivery.job;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const DataFile& file = delivery.control.files[i];
    const auto status = status_of(inbox_.path(file.name));
    const Moment arrival(status ? status->st_mtime * millis_per_second : settings_.clock(), settings_.zone);
    repository_.update(job, "DELETE FROM ETL_Received_File WHERE ReceivedFile = ?", {file.name});
    repository_.database().execute(
        "INSERT INTO ETL_Received_File (ETL_System, ETL_Job, ReceivedFile, JobSessionID, TXDate, FileSize,"
        " ExpectedRecord, ArrivalTime, ReceivedTime, Location, Status) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
        "'Pending')",
        {job.system, job.name, file.name, job.session, iso_date(delivery.date), file.size, file.records, arrival.text(),
         repository_.now().text(), paths[i]});
  }
}

}
