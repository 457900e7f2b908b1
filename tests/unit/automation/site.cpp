#include "site.h"

#include <filesystem>

#include "automation/dates.h"
#include "automation/schema.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::automation {

Settings Site::settings() {
  variables["AUTO_HOME"] = home.path();
  Settings result([&](const std::string& name) { return variables[name]; });
  result.zone = TimeZone(zone);
  result.clock = [this] {
    ++clock_reads;
    return clock.load();
  };
  return result;
}

void Site::define(const std::string& jobs, const std::string& top) {
  if (!operations) {
    initialise_site(settings());
    operations = std::make_unique<Operations>(settings());
    home.write("trace", "");
  }
  operations->apply(ann, top + "\njobs:\n" + jobs);
  for (const Row& row : operations->jobs().rows) {
    const std::string job = row[0].substr(4);
    if (row[2] == "V") continue;
    home.write(fmt::format("APP/DWH/{}/bin/{}0200.sh", job, lower_ascii(job)),
               fmt::format("for file; do case $file in *.dat) test -f $file || exit 9; esac; done\n"
                           "cd $AUTO_HOME; echo {0} \"$@\" | tee -a trace\n"
                           "while test -e {0}.hold; do sleep 0.01; done\n"
                           "test ! -e {0}.fail\n",
                           job));
  }
  if (!server) start_server();
  settle();
}

void Site::start_server() {
  server.reset();
  server = std::make_unique<Server>(settings());
}

void Site::at(const std::string& time) {
  clock = require_day(time.substr(0, 10)) * millis_per_day + to_number(time.substr(11, 2)) * millis_per_hour +
          to_number(time.substr(14, 2)) * millis_per_minute;
  settle();
}

void Site::pass(std::int64_t seconds) {
  clock += seconds * millis_per_second;
  settle();
}

void Site::settle() {
  for (bool is_busy = server->turn(0); is_busy;) is_busy = server->turn(100);
}

void Site::settle_with_running(const Lines& jobs) {
  Lines running;
  for (int turn = 0; turn < 3000 && (turn < 3 || running != jobs); ++turn) {
    server->turn(turn < 3 ? 0 : 10);
    running.clear();
    for (const Row& row : operations->jobs().rows) {
      if (row[5] == "Running") running.push_back(row[0].substr(4));
    }
  }
  EXPECT_EQ(running, jobs);
}

void Site::mark(const std::string& job, const std::string& what, bool on) {
  const std::string path = home.write(job + "." + what, "");
  if (!on) std::filesystem::remove(path);
}

void Site::deliver(const std::string& control_file, const Lines& data_files) {
  std::string control;
  for (const std::string& name : data_files) {
    home.write("DATA/receive/" + name, "abc");
    control += name + " 3 1\n";
  }
  home.write("DATA/receive/" + control_file, control);
  settle();
}

void Site::run(const std::string& job, const std::string& date) {
  operations->run(ann, "DWH." + job, date);
  settle();
}

Lines Site::ran() {
  const std::string trace = home.read("trace");
  const std::vector<std::string_view> lines = split(std::string_view(trace).substr(traced_), '\n');
  traced_ = trace.size();
  return {lines.begin(), lines.end() - 1};
}

Lines Site::files(const std::string& folder) const {
  Lines found;
  const std::string prefix = "DATA/" + folder + "/";
  for (const std::string& path : home.files()) {
    if (path.starts_with(prefix)) found.push_back(path.substr(prefix.size()));
  }
  return found;
}

std::string Site::events() {
  std::string text;
  for (const auto& [id, severity, description] : operations->database().select<3>(
           "SELECT EventID, Severity, Description FROM ETL_Event WHERE EventID > ? ORDER BY EventID", {last_event_})) {
    last_event_ = to_number(id);
    text += fmt::format("{} {}\n", severity, description);
  }
  return text;
}

std::string Site::state(const std::string& job) {
  return operations->database().value("SELECT Last_JobStatus || ' ' || Last_TXDate FROM ETL_Job WHERE ETL_Job = ?",
                                      {job});
}

std::string Site::why(const std::string& job) { return join(operations->why("DWH." + job), " "); }

std::string Site::refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

}
