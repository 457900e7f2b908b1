#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "automation/operations.h"
#include "automation/server/server.h"
#include "support/scratch.h"

namespace samovar::automation {

using Lines = std::vector<std::string>;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

/// A whole site with a real server, folders and scripts, and a clock that the test sets. All jobs are in the system
/// DWH, and each one's script adds "JOB date files" to a trace.
class Site : public testing::Test {
 protected:
  /// Applies the jobs, a YAML list, and starts the server if need be. `top` holds other sections.
  void define(const std::string& jobs, const std::string& top = "systems: [DWH]");
  void start_server();
  /// Moves the clock to a UTC time such as "2027-03-01 10:00", and lets the server settle.
  void at(const std::string& time);
  void pass(std::int64_t seconds);
  /// Turns the server until no job runs and nothing is due.
  void settle();
  /// Turns it until nothing more can happen while the held jobs run.
  void settle_with_running(const Lines& jobs);

  /// While the file exists, the job's script does not end, or fails.
  void mark(const std::string& job, const std::string& what, bool on = true);
  /// Writes data files of three bytes and a control file that lists them, and settles.
  void deliver(const std::string& control_file, const Lines& data_files = {});
  void run(const std::string& job, const std::string& date);

  /// The lines added to the trace since the last call.
  Lines ran();
  /// Below a folder of DATA.
  Lines files(const std::string& folder) const;
  /// Those since the last call, each as "<severity> <text>", one a line.
  std::string events();
  /// "Done 2027-03-01"
  std::string state(const std::string& job);
  std::string why(const std::string& job);
  /// The message of the error that it throws.
  static std::string refusal(const std::function<void()>& action);

  test::Scratch home;
  std::map<std::string, std::string> variables{{"AUTO_SERVER", "one"}};
  std::string zone = "UTC";
  /// Monday, 2027-03-01 10:00 UTC.
  std::atomic<std::int64_t> clock = day_of(2027, 3, 1) * millis_per_day + 10 * millis_per_hour;
  /// Each look at a request reads the clock, so this measures the server's work.
  std::atomic<int> clock_reads = 0;
  const Actor ann{"ann"};
  std::unique_ptr<Operations> operations;
  std::unique_ptr<Server> server;

  Settings settings();

 private:
  std::size_t traced_ = 0;
  std::int64_t last_event_ = 0;
};

}
