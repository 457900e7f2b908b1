#include <filesystem>

#include "site.h"

namespace samovar::automation {
namespace {

using Dispatch = Site;
using Triggers = Site;
using Reruns = Site;

TEST_F(Dispatch, DependenciesGoByTheUpstreamsLatestState) {
  define(
      "- {job: DWH.A, dependencies: [DWH.Z]}\n- {job: DWH.B, dependencies: [DWH.A, {job: DWH.OFF, Enable: 0}]}\n"
      "- DWH.OFF\n- DWH.Z");
  run("Z", "2027-03-02");
  run("B", "2027-03-01");
  run("A", "2027-02-28");
  EXPECT_EQ(why("B"), "The request for 2027-03-01 waits: its dependency DWH.A is Done for 2027-02-28.");
  EXPECT_EQ(events(), "L DWH.B cannot start for 2027-03-01 yet: its dependency DWH.A has never run\n");
  run("A", "2027-03-02");
  EXPECT_THAT(ran(), ElementsAre("Z 2027-03-02", "A 2027-02-28", "A 2027-03-02", "B 2027-03-01"));
  run("A", "2027-03-03");
  run("B", "2027-03-02");
  EXPECT_THAT(why("B"), HasSubstr("DWH.A is Pending for 2027-03-03"));
}

TEST_F(Dispatch, OrdersByPriorityDateAndNameWithinTheJobCount) {
  variables["AUTO_JOB_COUNT"] = "1";
  define("- DWH.A\n- DWH.B\n- DWH.C\n- {job: DWH.D, Job_Priority: 31}");
  for (const char* job : {"DWH.D", "DWH.B", "DWH.A"}) operations->run(ann, job, "2027-03-01");
  mark("D", "hold");
  operations->run(ann, "DWH.C", "2027-02-28");
  settle_with_running({"D"});
  EXPECT_THAT(why("A"), HasSubstr("a free slot"));
  mark("D", "hold", false);
  settle();
  EXPECT_THAT(ran(), ElementsAre("D 2027-03-01", "C 2027-02-28", "A 2027-03-01", "B 2027-03-01"));
}

TEST_F(Dispatch, ABacklogAddsNoWork) {
  constexpr int blocked = 500;
  std::string jobs = "- {job: DWH.A, JobType: V, sources: [SALES]}\n- DWH.NEVER\n";
  std::string streams;
  for (int i = 0; i < blocked; ++i) {
    const std::string name = "DWH.B" + std::to_string(i);
    jobs += "- {job: " + name + ", dependencies: [DWH.NEVER]}\n";
    streams += name + ",";
  }
  define(jobs + "- {job: DWH.V, JobType: V, streams: [" + streams + "]}");
  clock_reads = 0;
  run("V", "2027-03-01");
  EXPECT_GT(clock_reads.exchange(0), blocked);
  deliver("dir.sales20270301");
  EXPECT_EQ(state("A"), "Done 2027-03-01");
  EXPECT_LT(clock_reads, blocked / 5);
}

TEST_F(Dispatch, NeighboursNeverRunTogetherEvenThroughADisabledLink) {
  define("- DWH.A\n- {job: DWH.B, dependencies: [{job: DWH.A, Enable: 0}]}\n- DWH.C");
  for (const char* job : {"A", "B", "C"}) {
    mark(job, "hold");
    operations->run(ann, std::string("DWH.") + job, "2027-03-01");
  }
  settle_with_running({"A", "C"});
  EXPECT_THAT(why("B"), HasSubstr("its neighbour DWH.A is running"));
  mark("A", "hold", false);
  settle_with_running({"B", "C"});
}

TEST_F(Dispatch, WindowsWrapMidnightAndFollowTheWallClock) {
  zone = "Europe/Berlin";
  define("- {job: DWH.A, window: {BeginHour: 22, EndHour: 1}}\n- {job: DWH.B, window: {Allow: N, EndHour: 2}}");
  run("A", "2027-03-01");
  at("2027-03-01 20:59");
  EXPECT_THAT(why("A"), HasSubstr("it may start only from 22:00 to 01:59"));
  at("2027-03-01 21:00");
  EXPECT_THAT(ran(), ElementsAre("A 2027-03-01"));
  at("2027-03-28 00:59");
  run("A", "2027-03-27");
  run("B", "2027-03-27");
  EXPECT_THAT(ran(), ElementsAre("A 2027-03-27"));
  at("2027-03-28 01:00");
  EXPECT_THAT(ran(), ElementsAre("B 2027-03-27"));
}

TEST_F(Dispatch, StreamsJoinOnceAndPassThroughVirtualJobsAndFrequencies) {
  define(
      "- {job: DWH.A, streams: [DWH.V, {job: DWH.OFF, Enable: 0}]}\n- DWH.OFF\n"
      "- {job: DWH.V, JobType: V, Enable: 0, streams: [DWH.B, DWH.C]}\n"
      "- {job: DWH.B, streams: [DWH.J]}\n- {job: DWH.C, streams: [DWH.J]}\n"
      "- {job: DWH.J, dependencies: [DWH.B, DWH.C], streams: [DWH.END]}\n- {job: DWH.END, Frequency: '-1'}");
  run("A", "2028-02-28");
  EXPECT_THAT(ran(), UnorderedElementsAre("A 2028-02-28", "B 2028-02-28", "C 2028-02-28", "J 2028-02-28"));
  run("A", "2028-02-29");
  EXPECT_EQ(ran().back(), "END 2028-02-29");
}

TEST_F(Dispatch, GroupsStartTheirHeadAndTurnTheirMembersOnAgain) {
  define(
      "- {job: DWH.H, head_of: [{GroupName: G, AutoOnChild: Y}]}\n- {job: DWH.A, AutoOff: Y, member_of: [G]}\n"
      "- {job: DWH.B, member_of: [G]}\n- {job: DWH.OFF, member_of: [{GroupName: G, Enable: 0}]}");
  run("A", "2027-03-01");
  run("A", "2027-03-02");
  EXPECT_THAT(why("A"), HasSubstr("disabled"));
  EXPECT_THAT(why("H"), HasSubstr("still to run: DWH.B"));
  run("B", "2027-02-28");
  EXPECT_THAT(ran(), ElementsAre("A 2027-03-01", "B 2027-02-28", "H 2027-02-28", "A 2027-03-02"));
}

TEST_F(Dispatch, GroupsCanAskForOneDate) {
  define(
      "- {job: DWH.H, head_of: [{GroupName: G, SameDate: Y}]}\n- {job: DWH.A, member_of: [G]}\n"
      "- {job: DWH.B, member_of: [G]}");
  run("A", "2027-03-01");
  run("B", "2027-02-28");
  run("B", "2027-03-01");
  EXPECT_THAT(ran(), ElementsAre("A 2027-03-01", "B 2027-02-28", "B 2027-03-01", "H 2027-03-01"));
}

TEST_F(Dispatch, CallsEachKindOfScriptAsTheOriginalDoes) {
  variables["AUTO_PERL"] = "echo";
  define("- {job: DWH.A, sources: [SALES]}");
  home.write("APP/DWH/A/bin/merge_file.sh", "echo merge \"$@\" >> $AUTO_HOME/trace; exit 3");
  home.write("APP/DWH/A/bin/a0100.sh",
             "echo load \"$@\" >> $AUTO_HOME/trace; echo '  Total Inserts Applied  =  12' >&2");
  home.write("APP/DWH/A/bin/a0300.pl", "");
  home.write("APP/DWH/A/bin/a0400.sh", "kill -9 $$");
  home.write("APP/DWH/A/bin/a0500.sh", "echo never >> $AUTO_HOME/trace");
  home.write("APP/DWH/A/bin/0000other.sh", "exit 1");
  deliver("dir.sales20270301", {"$(x);.dat"});
  EXPECT_THAT(ran(), ElementsAre("merge DWH_A_20270301.dir", "load $(x);.dat", "A 2027-03-01 $(x);.dat"));
  EXPECT_THAT(operations->read_output("DWH.A", 1, "a0300.pl", Output::Log, 0).bytes,
              testing::EndsWith("/a0300.pl DWH_A_20270301.dir\n"));
  EXPECT_EQ(operations->steps("DWH.A", 1).rows.at(1).at(9), "12");
  EXPECT_EQ(events(), "H DWH.A failed for 2027-03-01: a0400.sh ended with code 137\n");
}

TEST_F(Dispatch, WaitsForAMissingFolderAndFailsWithAnEmptyOne) {
  define("- DWH.A");
  std::filesystem::remove_all(home.path("APP/DWH/A"));
  run("A", "2027-03-01");
  EXPECT_THAT(why("A"), HasSubstr("there is no folder"));
  home.write("APP/DWH/A/bin/readme", "");
  pass(2);
  EXPECT_THAT(why("A"), HasSubstr("has no a*.pl"));
}

TEST_F(Dispatch, RetriesWithTheSameFilesAndThenFails) {
  define("- {job: DWH.A, Retries: 2, RetrySeconds: 30, sources: [SALES]}");
  mark("A", "fail");
  deliver("dir.sales20270301", {"a.dat"});
  pass(29);
  EXPECT_THAT(why("A"), HasSubstr("retry 1 of 2 is due in 1 s"));
  start_server();
  pass(1);
  pass(30);
  pass(30);
  EXPECT_EQ(ran(), Lines(3, "A 2027-03-01 a.dat"));
  EXPECT_THAT(files("fail/error/DWH/20270301"), ElementsAre("DWH_A_20270301.dir", "a.dat"));
}

TEST_F(Dispatch, KillsAJobThatTimesOutEvenIfItIgnoresTheFirstSignal) {
  define("- {job: DWH.A, TimeoutSeconds: 10}");
  home.write("APP/DWH/A/bin/a0200.sh", "trap '' TERM; echo deaf >> $AUTO_HOME/trace; sleep 600");
  operations->run(ann, "DWH.A", "2027-03-01");
  while (ran().empty()) server->turn(5);
  clock += 10'000;
  settle_with_running({"A"});
  pass(5);
  EXPECT_EQ(events(), "H DWH.A failed for 2027-03-01: it timed out in a0200.sh\n");
}

TEST_F(Dispatch, AFailureHoldsLaterDatesUnlessTheJobSaysOtherwise) {
  define("- DWH.A\n- {job: DWH.B, CheckLastStatus: N}");
  for (const char* job : {"A", "B"}) {
    mark(job, "fail");
    run(job, "2027-03-01");
    run(job, "2027-03-02");
  }
  EXPECT_THAT(ran(), ElementsAre("A 2027-03-01", "B 2027-03-01", "B 2027-03-02"));
  operations->reset(ann, "DWH.A", "Ready", "");
  settle();
  EXPECT_THAT(ran(), ElementsAre("A 2027-03-02"));
}

TEST_F(Dispatch, ARestartFailsWhatWasRunningAndNoLockIsLeft) {
  define("- {job: DWH.A, Retries: 3, sources: [SALES]}");
  mark("A", "hold");
  home.write("DATA/receive/a.dat", "abc");
  home.write("DATA/receive/dir.sales20270301", "a.dat 3");
  settle_with_running({"A"});
  start_server();
  pass(600);
  EXPECT_EQ(state("A"), "Failed 2027-03-01");
  EXPECT_THAT(files("fail/error/DWH/20270301"), ElementsAre("DWH_A_20270301.dir", "a.dat"));
}

TEST_F(Triggers, FireOnTheirDaysWithAnOffsetAndCatchUp) {
  define("- {job: DWH.D, trigger: {StartHour: 9, StartMin: 30, OffsetDay: 1}}");
  at("2027-03-02 09:29");
  EXPECT_THAT(ran(), IsEmpty());
  at("2027-03-02 09:30");
  start_server();
  at("2027-03-02 09:31");
  EXPECT_THAT(ran(), ElementsAre("D 2027-03-01"));
  at("2027-03-05 09:00");
  EXPECT_THAT(ran(), ElementsAre("D 2027-03-02", "D 2027-03-03"));
}

TEST_F(Triggers, KnowWeekdaysMonthEndsAndListedDates) {
  variables["AUTO_JOB_COUNT"] = "1";
  clock = day_of(2028, 1, 30) * millis_per_day;
  define(
      "- {job: DWH.W, JobType: W, trigger: {}, trigger_weekly: YNNNNNN}\n"
      "- {job: DWH.M, JobType: M, trigger: {}, trigger_monthly: {Timing: NNNNNNNNNNNNNNYNNNNNNNNNNNNNNNY, "
      "EndOfMonth: Y}}\n- {job: DWH.L, JobType: 9, trigger: {}, trigger_dates: [2028-02-10]}");
  at("2028-03-01 00:00");
  EXPECT_THAT(ran(), ElementsAre("M 2028-01-31", "W 2028-02-06", "L 2028-02-10", "W 2028-02-13", "M 2028-02-15",
                                 "W 2028-02-20", "W 2028-02-27", "M 2028-02-29"));
}

TEST_F(Triggers, FireOnceWhenTheClocksChange) {
  zone = "Europe/Berlin";
  clock = day_of(2027, 3, 28) * millis_per_day;
  define("- {job: DWH.D, trigger: {StartHour: 2, StartMin: 30}}");
  at("2027-03-28 00:59");
  EXPECT_THAT(ran(), IsEmpty());
  at("2027-03-28 01:00");
  EXPECT_THAT(ran(), ElementsAre("D 2027-03-28"));

  define("- DWH.D");
  at("2027-10-31 00:00");
  define("- {job: DWH.D, trigger: {StartHour: 2, StartMin: 30}}");
  at("2027-10-31 00:30");
  EXPECT_THAT(ran(), ElementsAre("D 2027-10-31"));
  for (const char* time : {"01:00", "01:30", "02:00"}) at(std::string("2027-10-31 ") + time);
  EXPECT_THAT(ran(), IsEmpty());
}

constexpr const char* diamond =
    "- {job: DWH.A, sources: [SALES], streams: [DWH.B, DWH.D]}\n- {job: DWH.B, streams: [DWH.C]}\n"
    "- {job: DWH.C, streams: [DWH.D]}\n- {job: DWH.D, dependencies: [DWH.A, DWH.C]}";

TEST_F(Reruns, TakeAPastDatesFilesAndGoDownstreamInOrder) {
  define(diamond);
  deliver("dir.sales20270227", {"a.dat"});
  deliver("dir.sales20270228", {"b.dat"});
  ran();
  operations->rerun(ann, "DWH.A", "2027-02-27", Downstream::No);
  settle();
  EXPECT_THAT(ran(), ElementsAre("A 2027-02-27 a.dat"));
  EXPECT_EQ(operations->rerun(ann, "DWH.A", "2027-02-27", Downstream::Yes), 4);
  settle();
  EXPECT_THAT(ran(), ElementsAre("A 2027-02-27 a.dat", "B 2027-02-27", "C 2027-02-27", "D 2027-02-27"));
  EXPECT_EQ(state("A"), "Done 2027-02-28");

  mark("B", "fail");
  operations->rerun(ann, "DWH.A", "2027-02-27", Downstream::Yes);
  settle();
  EXPECT_THAT(ran(), ElementsAre("A 2027-02-27 a.dat", "B 2027-02-27"));
  EXPECT_THAT(events(), HasSubstr("2 later runs of the same rerun or back-fill are cancelled"));
  EXPECT_EQ(state("B"), "Done 2027-02-28");
  EXPECT_EQ(operations->status({"DWH.B", "2027-02-27", "2027-02-27"}).rows.at(0).at(2), "Failed");
}

TEST_F(Reruns, ThatRepairAFailureStartItsStreams) {
  define(diamond);
  mark("B", "fail");
  deliver("dir.sales20270228");
  mark("B", "fail", false);
  ran();
  operations->rerun(ann, "DWH.B", "", Downstream::No);
  settle();
  EXPECT_THAT(ran(), ElementsAre("B 2027-02-28", "C 2027-02-28", "D 2027-02-28"));
}

TEST_F(Reruns, FailIfTheFilesAreGone) {
  define(diamond);
  deliver("dir.sales20270228", {"a.dat"});
  ran();
  std::filesystem::remove_all(home.path("DATA/complete/DWH"));
  operations->rerun(ann, "DWH.A", "", Downstream::No);
  settle();
  EXPECT_THAT(ran(), IsEmpty());
  EXPECT_THAT(events(), HasSubstr("a.dat is gone"));
}

TEST_F(Reruns, BackFillTheDueDatesOfARange) {
  variables["AUTO_JOB_COUNT"] = "1";
  define("- {job: DWH.A, Frequency: '41,-1', streams: [DWH.B]}\n- {job: DWH.B, dependencies: [DWH.A]}");
  run("A", "2027-02-22");
  ran();
  EXPECT_EQ(operations->backfill(ann, "DWH.A", "2027-02-20", "2027-03-02", Downstream::Yes), 4);
  settle();
  EXPECT_THAT(ran(), ElementsAre("A 2027-02-22", "B 2027-02-22", "A 2027-02-28", "B 2027-02-28", "A 2027-03-01",
                                 "B 2027-03-01"));
  EXPECT_THAT(refusal([&] { operations->run(ann, "DWH.A", "2027-02-28"); }), HasSubstr("use rerun"));
}

TEST_F(Reruns, ForceAndCancelActOnTheQueuedRequest) {
  define("- {job: DWH.A, sources: [SALES], dependencies: [DWH.B]}\n- DWH.B");
  deliver("dir.sales20270227", {"a.dat"});
  operations->force(ann, "DWH.A", "2027-02-27");
  deliver("dir.sales20270228", {"b.dat"});
  EXPECT_THAT(ran(), ElementsAre("A 2027-02-27 a.dat"));
  EXPECT_THAT(refusal([&] { define("- DWH.B"); }), HasSubstr("DWH.A cannot be removed"));
  EXPECT_EQ(operations->cancel({"bob"}, "DWH.A", ""), 1);
  settle();
  EXPECT_EQ(state("A"), "Ready 2027-02-28");
  EXPECT_THAT(files("fail/error/DWH/20270301"), ElementsAre("DWH_A_20270228.dir", "b.dat"));
  EXPECT_THAT(operations->audit_trail(1).rows.at(0),
              ElementsAre("3", "2027-03-01 10:00:00", "bob", "cancel", "DWH.A all dates: 1 requests"));
}

}
}
