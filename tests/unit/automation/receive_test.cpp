#include <filesystem>
#include <fstream>

#include "automation/control_file.h"
#include "automation/server/inbox.h"
#include "site.h"

namespace samovar::automation {
namespace {

namespace fs = std::filesystem;
using Receive = Site;

constexpr const char* loader = "- {job: DWH.A, sources: [{Source: SALES, Conv_File_Head: HEAD}]}\n";

std::string read_name(std::string_view name, int mode, std::string_view today = "2027-03-01") {
  const auto control = parse_control_name(name, mode, require_day(today));
  return control ? control->source + " " + iso_date(control->date) : "data";
}

TEST(ControlNames, FollowTheThreeModes) {
  EXPECT_EQ(read_name("dir.sales220280229.ok", 0), "SALES2 2028-02-29");
  EXPECT_EQ(read_name("dir.sales20270229", 0), "SALES ");
  EXPECT_EQ(read_name("sales.dir", 0), "data");
  EXPECT_EQ(read_name("dir.sales.20270301.ok", 2), "SALES 2027-03-01");
  EXPECT_EQ(read_name("Dsales1231", 1, "2027-02-28"), "SALES 2026-12-31");
  EXPECT_EQ(read_name("Dsales1231", 1, "2027-03-01"), "SALES 2027-12-31");
  EXPECT_EQ(read_name("Dsales1231.dat", 1), "data");
}

TEST_F(Receive, FilesGoThroughQueueAndProcessToComplete) {
  variables["AUTO_CONVERT_CONTROL"] = "1";
  define("- {job: DWH.A, sources: [{Source: SALES, Conv_File_Head: HEAD}], dependencies: [DWH.B]}\n- DWH.B");
  deliver("dir.sales20270228", {"a.dat", "b.dat"});
  EXPECT_THAT(files("queue"), ElementsAre("DWH_HEAD_20270228.dir", "a.dat", "b.dat"));
  EXPECT_EQ(home.read("DATA/queue/DWH_HEAD_20270228.dir"), "a.dat\nb.dat\n");
  EXPECT_EQ(state("A"), "Pending 2027-02-28");

  mark("A", "hold");
  operations->run(ann, "DWH.B", "2027-02-28");
  settle_with_running({"A"});
  EXPECT_THAT(files("process"), ElementsAre("DWH_HEAD_20270228.dir", "a.dat", "b.dat"));
  mark("A", "hold", false);
  settle();
  EXPECT_THAT(ran(), ElementsAre("B 2027-02-28", "A 2027-02-28 a.dat b.dat"));
  EXPECT_THAT(files("complete/DWH/20270301"),
              ElementsAre("DWH_B_20270228.dir", "DWH_HEAD_20270228.dir", "a.dat", "b.dat", "dir.sales20270228"));
  EXPECT_EQ(operations->runs({"DWH.A"}).rows.at(0).at(7), "2");
}

TEST_F(Receive, RejectsByTheFirstRuleThatApplies) {
  define(std::string(loader) +
         "- {job: DWH.M, Frequency: '-1', sources: [MONTH]}\n"
         "- {job: DWH.X, ETL_Server: two, sources: [FAR]}");
  deliver("dir.other20270228", {"u.dat"});
  deliver("dir.far20270228");
  deliver("dir.month20270227", {"m.dat"});
  deliver("dir.sales20270228", {"a.dat"});
  deliver("dir.sales20270227", {"old.dat"});
  deliver("dir.sales20270301", {"a.dat", "new.dat"});
  EXPECT_THAT(ran(), ElementsAre("A 2027-02-28 a.dat"));
  EXPECT_THAT(
      files("fail"),
      ElementsAre("bypass/DWH/20270301/dir.month20270227", "bypass/DWH/20270301/dir.sales20270227",
                  "bypass/DWH/20270301/m.dat", "bypass/DWH/20270301/old.dat", "duplicate/DWH/20270301/a.dat",
                  "duplicate/DWH/20270301/dir.sales20270301", "duplicate/DWH/20270301/new.dat",
                  "unknown/20270301/dir.far20270228", "unknown/20270301/dir.other20270228", "unknown/20270301/u.dat"));
  EXPECT_EQ(events(),
            "L 'dir.other20270228' goes to unknown: no job has the source 'OTHER'\n"
            "L 'dir.far20270228' goes to unknown: its job runs on server two\n"
            "L 'dir.month20270227' goes to bypass: the date does not fit the job's frequency\n"
            "M 'dir.sales20270227' goes to bypass: the job has already reached 2027-02-28\n"
            "M 'dir.sales20270301' goes to duplicate: 'a.dat' was received before\n");
}

TEST_F(Receive, AutoFilterDropsOnlyTheRepeats) {
  define("- {job: DWH.A, sources: [{Source: SALES, AutoFilter: 1}]}");
  deliver("dir.sales20270228", {"a.dat"});
  deliver("dir.sales20270228", {"a.dat", "b.dat"});
  EXPECT_THAT(ran(), ElementsAre("A 2027-02-28 a.dat", "A 2027-02-28 b.dat"));
  EXPECT_THAT(files("fail"), ElementsAre("duplicate/DWH/20270301/a.dat"));
  EXPECT_THAT(files("complete"), testing::Contains("DWH/20270301/dir.sales20270228.1"));
}

TEST_F(Receive, BadControlFilesGoToCorruptWithTheReason) {
  define(loader);
  const std::string secret = home.write("secret", "abc");
  fs::create_symlink(secret, home.path("DATA/receive/link"));
  const std::pair<std::string, std::string> cases[] = {
      {"../../secret 3", "line 1: '../../secret' is a path"},
      {secret + " 3", "is a path"},
      {".. 3", "is a path"},
      {"DWH_HEAD_20270228.dir 3", "is a name for a queued control file"},
      {"link 3", "'link' is not a plain file"},
      {"a.dat 4", "'a.dat' has 3 bytes; expected 4"},
      {"b.dat 3", "'b.dat' is missing"},
      {"\na.dat", "line 2: 'a.dat' is not a file name, a size"},
      {"a.dat -3", "is not a file name"},
      {"a.dat 3 x", "is not a file name"},
      {"a.dat 3 1 1", "is not a file name"},
      {"a.dat 99999999999999999999", "is not a file name"},
      {"a.dat 3\na.dat 3", "line 2: 'a.dat' is listed twice"},
      {"dir.sales20270228 20", "it lists the control file"},
      {"\xFF\xFE 3", "not UTF-8 text"},
      {std::string("a\0b 3", 5), "not UTF-8 text"},
      {std::string(300, 'n') + " 3", "longer than 240 bytes"},
      {std::string(largest_control_file + 1, '\n'), "larger than 1 MiB"}};
  for (const auto& [control, reason] : cases) {
    home.write("DATA/receive/a.dat", "abc");
    home.write("DATA/receive/dir.sales20270228", control);
    pass(2);
    pass(2);
    EXPECT_THAT(events(),
                testing::AllOf(testing::StartsWith("H 'dir.sales20270228' goes to corrupt"), HasSubstr(reason)));
  }
  deliver("dir.sales20270230");
  EXPECT_THAT(events(), HasSubstr("its name holds no real date"));
  EXPECT_THAT(ran(), IsEmpty());
  EXPECT_EQ(home.read("secret"), "abc");
  EXPECT_THAT(files("fail/corrupt"), testing::Contains("DWH/20270301/dir.sales20270228.17"));
}

TEST_F(Receive, TakesWindowsLineEndsAndAByteOrderMark) {
  define(loader);
  home.write("DATA/receive/a.dat", "abc");
  home.write("DATA/receive/dir.sales20270228", "\xEF\xBB\xBF  a.dat\t3\r\n\r\n");
  settle();
  EXPECT_THAT(ran(), ElementsAre("A 2027-02-28 a.dat"));
}

TEST_F(Receive, LeavesFilesAloneWhileTheyAreWritten) {
  define(loader);
  std::ofstream data(home.path("DATA/receive/a.dat"));
  std::ofstream control(home.path("DATA/receive/dir.sales20270228"));
  data << "a" << std::flush;
  pass(1);
  pass(60);
  control << "a.dat 3\n";
  control.close();
  pass(60);
  pass(60);
  EXPECT_THAT(files("receive"), ElementsAre("a.dat", "dir.sales20270228"));
  data << "bc";
  data.close();
  settle();
  EXPECT_THAT(ran(), ElementsAre("A 2027-02-28 a.dat"));
}

TEST_F(Receive, FilesFoundByLookingSettleForTwoSecondsAndGoOldestFirst) {
  define(loader);
  server.reset();
  for (const char* date : {"20270302", "20270228", "20270301"})
    home.write(std::string("DATA/receive/dir.sales") + date, "");
  start_server();
  settle();
  pass(1);
  EXPECT_THAT(ran(), IsEmpty());
  pass(1);
  EXPECT_THAT(ran(), ElementsAre("A 2027-02-28", "A 2027-03-01", "A 2027-03-02"));
}

TEST_F(Receive, ARestartFinishesRecordedMovesAndSparesNewerFiles) {
  define(loader);
  server.reset();
  for (const std::string name : {"left", "replaced"}) {
    const std::string path = home.write("DATA/receive/" + name, "old");
    operations->database().execute(
        "INSERT INTO ETL_File_Move (ETL_Server, Source, Target, Fingerprint) VALUES ('one', ?, ?, ?)",
        {path, home.path("DATA/complete/" + name), fingerprint(*status_of(path))});
  }
  home.write("DATA/complete/left", "in the way");
  fs::rename(home.path("DATA/receive/replaced"), home.path("DATA/complete/replaced"));
  home.write("DATA/receive/replaced", "new");
  start_server();
  EXPECT_THAT(files("receive"), ElementsAre("replaced"));
  EXPECT_THAT(files("complete"), ElementsAre("left", "left.1", "replaced"));
  EXPECT_EQ(home.read("DATA/complete/left"), "old");
}

TEST_F(Receive, SurvivesTheLossOfItsFolder) {
  define(loader);
  fs::remove(home.path("DATA/receive"));
  pass(60);
  EXPECT_THAT(events(), HasSubstr("receive cannot be read"));
  deliver("dir.sales20270228");
  pass(60);
  pass(2);
  EXPECT_THAT(ran(), ElementsAre("A 2027-02-28"));
}

TEST_F(Receive, AcceptsACorrectedFileAfterAFailure) {
  define(loader);
  mark("A", "fail");
  deliver("dir.sales20270228", {"a.dat"});
  EXPECT_THAT(files("fail/error/DWH/20270301"), ElementsAre("DWH_HEAD_20270228.dir", "a.dat"));
  deliver("dir.sales20270301", {"next.dat"});
  EXPECT_THAT(why("A"), HasSubstr("dir.sales20270301 waits in the receive folder: DWH.A is Failed for 2027-02-28"));
  mark("A", "fail", false);
  deliver("dir.sales20270228", {"a.dat"});
  EXPECT_THAT(ran(), ElementsAre("A 2027-02-28 a.dat", "A 2027-02-28 a.dat", "A 2027-03-01 next.dat"));
}

TEST_F(Receive, AnotherBatchDoesNotHideAFailure) {
  define(loader);
  mark("A", "fail");
  deliver("dir.sales20270228", {"a.dat"});
  mark("A", "fail", false);
  deliver("dir.sales20270228", {"b.dat"});
  EXPECT_EQ(state("A"), "Failed 2027-02-28");
  operations->rerun(ann, "DWH.A", "", Downstream::No);
  settle();
  EXPECT_THAT(ran(), ElementsAre("A 2027-02-28 a.dat", "A 2027-02-28 a.dat", "A 2027-02-28 b.dat"));
}

TEST_F(Receive, TwoJobsTakeTurnsWithOneFileName) {
  define("- {job: DWH.A, sources: [ONE], dependencies: [DWH.C]}\n- {job: DWH.B, sources: [TWO]}\n- DWH.C");
  deliver("dir.one20270228", {"a.dat"});
  deliver("dir.two20270228", {"a.dat"});
  EXPECT_THAT(files("receive"), ElementsAre("a.dat", "dir.two20270228"));
  run("C", "2027-02-28");
  pass(1);
  EXPECT_THAT(ran(), ElementsAre("C 2027-02-28", "A 2027-02-28 a.dat", "B 2027-02-28 a.dat"));
  EXPECT_THAT(files("complete"), testing::IsSupersetOf({"DWH/20270301/a.dat", "DWH/20270301/a.dat.1"}));
}

TEST_F(Receive, CalendarsGoInOrderWithinAYear) {
  define("- {job: DWH.A, sources: [SALES], calendar: [2026-12-31, 2027-01-04, 2027-01-05, 2027-01-06]}");
  for (const char* date : {"20270103", "20270105", "20270104", "20270105"}) deliver(std::string("dir.sales") + date);
  EXPECT_THAT(ran(), ElementsAre("A 2027-01-04", "A 2027-01-05"));
  EXPECT_EQ(events(),
            "H 'dir.sales20270103' goes to bypass: the date is not in the job's calendar\n"
            "H 'dir.sales20270105' goes to bypass: the calendar's previous date, 2027-01-04, has not arrived\n");
}

TEST_F(Receive, RelatedJobsMustBeRecentAndDone) {
  define(
      "- {job: DWH.A, sources: [SALES], related: [DWH.D, DWH.W, DWH.M, {job: DWH.C, CheckMode: 1}]}\n"
      "- DWH.D\n- {job: DWH.W, JobType: W}\n- {job: DWH.M, JobType: M}\n"
      "- {job: DWH.C, calendar: [2027-02-26, 2027-03-01]}");
  const std::array<std::string, 3> steps[] = {{"C", "2027-02-25", "2027-02-26"},
                                              {"D", "2027-02-27", "2027-02-28"},
                                              {"M", "2027-01-31", "2027-02-01"},
                                              {"W", "2027-02-21", "2027-02-22"}};
  for (const auto& [job, too_old, recent] : steps) run(job, too_old);
  deliver("dir.sales20270301");
  for (const auto& [job, too_old, recent] : steps) {
    EXPECT_THAT(why("A"), HasSubstr("its related job DWH." + job + " is Done for " + too_old));
    run(job, recent);
  }
  EXPECT_EQ(state("A"), "Done 2027-03-01");
}

TEST_F(Receive, ReportsALateSourceOnceOnDueDays) {
  define("- {job: DWH.A, Frequency: '41,42', sources: [{Source: SALES, Alert: 1, BeforeHour: 11, OffsetDay: 1}]}");
  at("2027-03-01 12:00");
  at("2027-03-02 10:59");
  EXPECT_EQ(events(), "");
  at("2027-03-02 11:00");
  at("2027-03-02 11:01");
  EXPECT_EQ(events(), "M Source SALES of DWH.A has not arrived for 2027-03-01 by 11:00\n");
  at("2027-03-03 09:00");
  deliver("dir.sales20270302");
  at("2027-03-03 11:30");
  EXPECT_EQ(events(), "");
}

TEST_F(Receive, HousekeepingGoesByEachPeriod) {
  define(loader, "systems: [{ETL_System: DWH, DataKeepPeriod: 2, LogKeepPeriod: 0, RecordKeepPeriod: 3}]");
  deliver("dir.sales20270228", {"a.dat"});
  deliver("dir.other20270228");
  home.write("DATA/complete/DWH/notes/keep", "");
  const auto clean_after = [&](int days) {
    server.reset();
    clock += days * millis_per_day;
    start_server();
    settle();
    server.reset();
  };
  clean_after(2);
  EXPECT_EQ(files("complete").size(), 4);
  clean_after(1);
  EXPECT_THAT(files("complete"), ElementsAre("DWH/notes/keep"));
  EXPECT_EQ(operations->received_files({}).rows.size(), 1);
  clean_after(1);
  EXPECT_THAT(operations->received_files({}).rows, IsEmpty());
  EXPECT_THAT(operations->runs({}).rows, IsEmpty());
  EXPECT_EQ(files("fail").size(), 1);
  clean_after(27);
  EXPECT_THAT(files("fail"), IsEmpty());
  EXPECT_FALSE(fs::exists(home.path("LOG/etlmas_20270301.log")));
  EXPECT_TRUE(fs::exists(home.path("LOG/DWH/20270301/a0200.sh.1.log")));
}

}
}
