#include <unistd.h>

#include <array>
#include <mutex>
#include <random>
#include <thread>

#include "logging/log_table.h"
#include "samovar/job.h"
#include "samovar/registry.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/log_text.h"
#include "samovar/sdk/strings.h"

namespace samovar::database {
namespace {

using Record = LogTable::Record;

/// A run as a Context that never stops, since a stopped run is logged too.
class RunContext final : public Context {
 public:
  explicit RunContext(Execution& execution)
      : execution_(execution), files_(execution.paths(), execution.engine().registry(), nullptr) {}

  const std::string& name() const override { return execution_.flow().name; }
  const Log& log() const override { return execution_.log(); }
  const Variables& variables() const override { return execution_.variables(); }
  Execution& execution() const override { return execution_; }
  const Conventions& conventions() const override { return execution_.conventions(); }
  Files& files() override { return files_; }
  TaskPool& pool() override { return execution_.engine().pool(); }
  void check_stop() const override {}
  void sleep(std::chrono::nanoseconds time) override { std::this_thread::sleep_for(time); }
  std::shared_ptr<void> on_stop(std::function<void()> /*cancel*/) override { return {}; }

 private:
  Execution& execution_;
  Files files_;
};

std::string new_channel_id() {
  std::random_device random;
  return fmt::format("{:08x}-{:04x}-4{:03x}-a{:03x}-{:08x}{:04x}", random(), random() >> 16, random() >> 20,
                     random() >> 20, random(), random() >> 16);
}

/// The id of a run, or of the nth of its steps or entries, in all log tables.
std::string channel_of(Execution& run, std::optional<std::size_t> part = {}) {
  return *run.shared<std::string>(part ? fmt::format("log channel {}", *part) : "log channel", new_channel_id());
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

void add_counters(Record& record, const Counters& counters) {
  record.insert({{"LINES_READ", counters.read},
                 {"LINES_WRITTEN", counters.written},
                 {"LINES_UPDATED", counters.updated},
                 {"LINES_INPUT", counters.input},
                 {"LINES_OUTPUT", counters.output},
                 {"LINES_REJECTED", counters.rejected},
                 {"ERRORS", counters.errors}});
}

class TableRunLog final : public RunLog {
 public:
  TableRunLog(Execution& execution, const LogTables::Places& places)
      : context_(execution),
        job_(dynamic_cast<const Job*>(&execution)),
        whole_(job_ != nullptr ? LogTable::Kind::Job : LogTable::Kind::Trans, places.whole, context_),
        parts_(job_ != nullptr ? LogTable::Kind::Entry : LogTable::Kind::Step, places.parts, context_),
        channels_(LogTable::Kind::Channel, places.channels, context_),
        record_(run_record(execution)),
        dependency_date_(execution.start_time()),
        recorder_(std::make_shared<LogRecorder>(execution.log().sink())) {
    execution.set_log(recorder_, execution.log().level());
    if (!whole_.place()) return;
    const auto connection = whole_.connect();
    if (whole_.has(whole_.key_id())) record_.batch_id = whole_.next_id(*connection);
    settle_dates(*connection);
    logged(whole_, [&] {
      whole_.insert(*connection, {whole_record("start", {})});
      connection->commit();
    });
  }

  void entry_finished(std::size_t entry, const Result& result) override {
    std::int64_t rows = 0;
    if (result.rows) {
      for (const Batch& batch : *result.rows) rows += static_cast<std::int64_t>(batch.rows());
    }
    Record record{{"RESULT", result.success ? "true" : "false"},
                  {"NR_RESULT_ROWS", rows},
                  {"NR_RESULT_FILES", static_cast<std::int64_t>(result.files.size())},
                  {"LOG_FIELD", parts_.has("LOG_FIELD") ? result.log_text : ""}};
    add_counters(record, result.counters);
    const std::lock_guard lock(mutex_);
    entries_[entry] = std::move(record);
  }

  void finish(const Result& result, const std::vector<StepStatus>& steps) override {
    // As in Kettle, a failed job has ended, while a failed transformation was stopped.
    const bool is_stopped = job_ != nullptr ? result.stopped : !result.success;
    close(whole_, [&](Connection& connection) {
      whole_.update(connection, whole_record(is_stopped ? "stop" : "end", result.counters));
    });
    close(parts_, [&](Connection& connection) {
      parts_.insert(connection, job_ != nullptr ? entry_records() : step_records(steps));
    });
    close(channels_, [&](Connection& connection) { channels_.insert(connection, channel_records(steps)); });
  }

 private:
  void logged(const LogTable& table, const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      context_.log().print(LogLevel::Error, "cannot write the log table {}: {}", quote(table.place().table),
                           error.what());
    }
  }

  void close(const LogTable& table, const std::function<void(Connection&)>& write) {
    if (!table.place()) return;
    logged(table, [&] {
      const auto connection = table.connect();
      write(*connection);
      table.expire(*connection, context_.name());
    });
  }

  /// The latest date in the column that a <maxdate> or <dependency> element names.
  std::optional<std::int64_t> latest_date(XmlNode xml) {
    if (xml.text("connection").empty() || xml.text("table").empty() || xml.text("field").empty()) return {};
    Connection connection(context_, std::string(xml.text("connection")));
    connection.open_apart();
    const Batch latest = connection.query(fmt::format("SELECT MAX({}) FROM {}", xml.text("field"), xml.text("table")));
    const Value date =
        Converter(latest.fields()[0], Type::Date, context_.conventions()).convert(latest.column(0).value(0));
    return date.is_null() ? std::nullopt : std::optional(date.date());
  }

  void settle_dates(Connection& connection) {
    const Row last = whole_.last_success(connection, context_.name(), {"ENDDATE", "DEPDATE"});
    if (!last[0].is_null()) record_.start_date = last[0].date();
    const XmlNode info = context_.execution().flow().document.root().child("info");
    const auto millis = [&](std::string_view path) {
      return static_cast<std::int64_t>(std::clamp(parse_double(info.text(path)).value_or(0), -1e12, 1e12) *
                                       millis_per_second);
    };
    if (const auto latest = latest_date(info.child("maxdate"))) record_.end_date = *latest + millis("maxdate/offset");
    const std::vector<XmlNode> dependencies = info.children("dependencies/dependency");
    if (!dependencies.empty()) dependency_date_ = last[1].is_null() ? RunRecord::earliest_date : last[1].date();
    for (const XmlNode dependency : dependencies) {
      const std::int64_t changed = latest_date(dependency).value_or(dependency_date_);
      if (changed > dependency_date_) record_.start_date = RunRecord::earliest_date;
      dependency_date_ = std::max(dependency_date_, changed);
    }
    if (millis("maxdate/maxdiff") > 0 && record_.start_date > RunRecord::earliest_date) {
      record_.end_date = std::min(record_.end_date, record_.start_date + millis("maxdate/maxdiff"));
    }
  }

  /// The end of the log: the lines about `subject` if one is given, and no more than the table's limit.
  std::string log_text(const LogTable& table, const std::string& subject = {}) const {
    const std::string all = recorder_->text();
    std::vector<std::string> lines;
    for (const std::string_view line : split(all, '\n')) {
      if (!line.empty() && line.find(subject) != std::string_view::npos) lines.emplace_back(line);
    }
    const auto most =
        parse_integer(context_.variables().expand(table.place().xml.text("size_limit_lines"))).value_or(0);
    if (most > 0 && std::ssize(lines) > most) lines.erase(lines.begin(), lines.end() - most);
    // A column of type TEXT holds less than 64 KiB on MySQL.
    constexpr std::size_t most_bytes = 65'000;
    const std::string text = join(lines, "\n") + "\n";
    return text.substr(text.size() > most_bytes ? text.find('\n', text.size() - most_bytes) + 1 : 0);
  }

  Record whole_record(std::string_view status, const Counters& counters) const {
    Record record{{whole_.key_id(), record_.batch_id},
                  {"CHANNEL_ID", channel_},
                  {whole_.name_id(), context_.name()},
                  {"STATUS", status},
                  {"STARTDATE", Value::of_date(record_.start_date)},
                  {"ENDDATE", Value::of_date(record_.end_date)},
                  {"LOGDATE", Value::of_date(current_millis())},
                  {"DEPDATE", Value::of_date(dependency_date_)},
                  {"REPLAYDATE", Value::of_date(context_.execution().start_time())},
                  {"LOG_FIELD", log_text(whole_)},
                  {"EXECUTING_SERVER", host_name()},
                  {"EXECUTING_USER", context_.variables().get("user.name")},
                  {"CLIENT", context_.execution().root().flow().is_job ? "KITCHEN" : "PAN"}};
    add_counters(record, counters);
    return record;
  }

  Record part_record(std::size_t part, Record record) const {
    record.insert({{"ID_BATCH", record_.batch_id},
                   {"CHANNEL_ID", channel_of(context_.execution(), part)},
                   {"LOG_DATE", Value::of_date(current_millis())},
                   {parts_.name_id(), context_.name()}});
    return record;
  }

  std::vector<Record> step_records(const std::vector<StepStatus>& steps) const {
    std::vector<Record> records;
    for (const StepStatus& step : steps) {
      records.push_back(
          part_record(records.size(), {{"STEPNAME", step.step}, {"STEP_COPY", static_cast<std::int64_t>(step.copy)}}));
      add_counters(records.back(), step.counters);
      if (parts_.has("LOG_FIELD"))
        records.back()["LOG_FIELD"] = log_text(parts_, fmt::format(" - {}.{} - ", step.step, step.copy));
    }
    return records;
  }

  /// Every entry has a row, with its last result, or zeros if it never ran.
  std::vector<Record> entry_records() {
    std::vector<Record> records;
    for (const EntryMeta& entry : job_->meta().entries()) {
      Record record = part_record(records.size(), std::move(entries_[records.size()]));
      record.insert({{"JOBENTRYNAME", entry.name},
                     {"RESULT", "false"},
                     {"NR_RESULT_ROWS", 0},
                     {"NR_RESULT_FILES", 0},
                     {"COPY_NR", parse_integer(entry.xml.text("nr")).value_or(0)}});
      add_counters(record, {});
      records.push_back(std::move(record));
    }
    return records;
  }

  /// A row for the run, and one for each of its step copies or entries.
  std::vector<Record> channel_records(const std::vector<StepStatus>& steps) const {
    Execution& run = context_.execution();
    const FlowSource& source = run.flow().source;
    std::vector<Record> records;
    const auto add_part = [&](std::string_view type, const std::string& name, const std::string& copy) {
      records.push_back(part_record(records.size(), {{"LOGGING_OBJECT_TYPE", type},
                                                     {"OBJECT_NAME", name},
                                                     {"OBJECT_COPY", copy},
                                                     {"PARENT_CHANNEL_ID", channel_}}));
    };
    for (const StepStatus& step : steps) add_part("STEP", step.step, std::to_string(step.copy));
    if (job_ != nullptr) {
      for (const EntryMeta& entry : job_->meta().entries()) add_part("JOBENTRY", entry.name, "");
    }
    records.push_back(
        part_record(records.size(), {{"CHANNEL_ID", channel_},
                                     {"LOGGING_OBJECT_TYPE", job_ != nullptr ? "JOB" : "TRANS"},
                                     {"OBJECT_NAME", context_.name()},
                                     {"REPOSITORY_DIRECTORY", source.repository_directory},
                                     {"FILENAME", source.file},
                                     {"PARENT_CHANNEL_ID", run.parent() != nullptr ? channel_of(*run.parent()) : ""}}));
    for (Record& record : records) record["ROOT_CHANNEL_ID"] = channel_of(run.root());
    return records;
  }

  RunContext context_;
  const Job* job_;
  LogTable whole_;
  LogTable parts_;
  LogTable channels_;
  RunRecord& record_;
  std::int64_t dependency_date_;
  std::string channel_ = channel_of(context_.execution());
  std::shared_ptr<LogRecorder> recorder_;
  std::mutex mutex_;
  std::map<std::size_t, Record> entries_;
};

class DatabaseLogTables : public LogTables {
 public:
  std::unique_ptr<RunLog> begin(Execution& execution, const Places& places) override {
    return std::make_unique<TableRunLog>(execution, places);
  }
};

}
}

SAMOVAR_SERVICE("log tables", samovar::database::DatabaseLogTables);
