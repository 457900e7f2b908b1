#include "automation/schema.h"
#include "samovar/sdk/strings.h"
#include "site.h"

namespace samovar::automation {
namespace {

using DefinitionFiles = Site;
using Schema = Site;

TEST_F(DefinitionFiles, SayWhatIsWrong) {
  const std::pair<std::string, std::string> cases[] = {
      {"- {job: DWH.A, TimeTrigger: Y}", "DWH.A: TimeTrigger is Y, so it needs a trigger"},
      {"- {job: DWH.A, JobType: W, trigger: {}}", "it needs trigger_weekly"},
      {"- {job: DWH.A, JobType: M, trigger: {}}", "it needs trigger_monthly"},
      {"- {job: DWH.A, JobType: 9, trigger: {}}", "it needs trigger_dates"},
      {"- {job: DWH.A, trigger: {StartHour: 24}}", "StartHour is '24'; expected a number from 0 to 23"},
      {"- {job: DWH.A, Frequency: '0,32'}", "Frequency is '0,32'"},
      {"- {job: DWH.A, Enabled: 1}", "line 3: jobs has no setting 'Enabled'"},
      {"- {job: DWH.A, Last_JobStatus: Done}", "no setting 'Last_JobStatus'"},
      {"- {job: DWH.A, Enable: 1, Enable: 0}", "'Enable' is given twice"},
      {"- {job: DWH.A, calendar: [2027-02-29]}", "'2027-02-29' is not a date"},
      {"- {job: DWH.A, streams: DWH.B}", "streams must be a list"},
      {"- {job: DWH.A, streams: [DWH.B]}", "DWH.A: streams DWH.B: there is no job DWH.B"},
      {"- {job: DWH.A, member_of: [G]}", "there is no group G"},
      {"- {job: DWH.A, notifications: [{UserName: ann}]}", "there is no recipient ann"},
      {"- DWH.../x", "ETL_Job is '../x'"},
      {"- ODS.A", "there is no system ODS"},
      {"- DWH.A\n- DWH.A", "DWH.A is defined twice"},
      {"- {job: DWH.A, sources: [S]}\n- {job: DWH.B, sources: [S]}", "share the source S"},
      {"- {job: DWH.A, sources: [{Source: S, Conv_File_Head: B}]}\n- DWH.B", "share the queue name DWH_B"},
      {"- {job: DWH.A, dependencies: [DWH.B]}\n- {job: DWH.B, streams: [DWH.C], dependencies: [DWH.C]}\n- DWH.C",
       "cycle: DWH.B -> DWH.C -> DWH.B"},
      {"- [", "line 3"},
      {"- DWH.A\n---\njobs: []", "one YAML document"}};
  for (const auto& [jobs, problem] : cases) {
    EXPECT_THAT(join(Operations::validate("systems: [DWH]\njobs:\n" + jobs), "\n"), HasSubstr(problem));
  }
  EXPECT_THAT(Operations::validate(""), ElementsAre(HasSubstr("one YAML document")));
}

TEST_F(DefinitionFiles, RoundTripAndKeepState) {
  define(
      "- {job: DWH.A, Description: \"it's: \\\"é\\\"\\n?\", ETL_Server: 'null', calendar: [2027-03-01], CheckCalendar: "
      "N,\n"
      "   window: {}, head_of: [G], notifications: [{DestType: G, GroupName: OPS}, {UserName: ann, Timing: D}]}\n"
      "- {job: DWH.B, JobType: W, trigger: {StartMin: 5}, trigger_weekly: NYNNNNN, member_of: [G], sources: [S]}",
      "systems: [DWH]\nrecipients: [ann]\nrecipient_groups: [OPS]\n"
      "recipient_group_members: [{GroupName: OPS, UserName: ann}]");
  const std::int64_t revision = operations->definition_revision();
  run("B", "2027-03-01");
  EXPECT_THAT(operations->apply(ann, operations->export_definitions(), revision), IsEmpty());

  operations->cancel(ann, "DWH.A", "");
  const std::string smaller = "systems: [DWH]\njobs: [{job: DWH.B, Retries: 1}]";
  EXPECT_THAT(operations->preview(smaller), testing::Contains("changed DWH.B (JobType, TimeTrigger, Retries)"));
  EXPECT_EQ(operations->jobs().rows.size(), 2);
  operations->apply(ann, smaller);
  EXPECT_EQ(state("B"), "Done 2027-03-01");
  EXPECT_THAT(refusal([&] { operations->apply(ann, smaller, revision); }), HasSubstr("changed meanwhile"));

  define("- DWH.A");
  define("- DWH.B");
  run("B", "2027-03-01");
  EXPECT_EQ(operations->runs({"DWH.B"}).rows.at(0).at(1), "2");
}

TEST_F(Schema, MigratesAllOrNothingAndRefusesALaterVersion) {
  EXPECT_THAT(refusal([&] { Operations{settings()}; }), HasSubstr("run `etlauto init`"));
  define("- DWH.A");
  Database& database = operations->database();
  std::vector<std::string_view> scripts(migrations().begin(), migrations().end());
  const std::string present = std::to_string(scripts.size());

  scripts.emplace_back("ALTER TABLE ETL_Job ADD Owner $T; DROP TABLE Nothing");
  EXPECT_THAT(refusal([&] { migrate(database, scripts); }), HasSubstr("Nothing"));
  EXPECT_EQ(database.value("SELECT MAX(Version) FROM ETL_Schema"), present);

  scripts.back() = "ALTER TABLE ETL_Job ADD Owner $T; UPDATE ETL_Job SET Owner = 'ann'";
  migrate(database, scripts);
  migrate(database, scripts);
  EXPECT_EQ(database.value("SELECT ETL_Job || Owner FROM ETL_Job"), "Aann");
  EXPECT_THAT(refusal([&] { Operations{settings()}; }), HasSubstr("knows only up to " + present));
  EXPECT_THAT(refusal([&] { initialise_site(settings()); }), HasSubstr("knows only up to " + present));
}

}
}
