#include "commands.h"

#include <pwd.h>
#include <unistd.h>

#include <fstream>

#include "automation/operations.h"
#include "automation/schema.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::etlauto {
namespace {

using namespace automation;

constexpr std::int64_t most_rows = 100'000;

Downstream downstream(const Given& given) { return given.downstream ? Downstream::Yes : Downstream::No; }

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail_with_errno("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

using etlauto::print;

void print(const std::vector<std::string>& lines) {
  for (const std::string& line : lines) fmt::print("{}\n", line);
}

void print_queued(std::int64_t count) { fmt::print("{} {} queued\n", count, count == 1 ? "run" : "runs"); }

void validate(const Given& given) {
  const std::vector<std::string> problems = Operations::validate(read_file(given.file));
  if (!problems.empty()) fail(ErrorKind::Invalid, "{} is not valid:\n{}", given.file, join(problems, "\n"));
}

void apply(const Given& given) {
  const std::string text = read_file(given.file);
  print(given.dry_run ? site().preview(text) : site().apply(user(), text));
}

void status(const Given& given) {
  const Filter filter{given.job, given.date, given.date, most_rows};
  if (!given.job.empty()) return print(site().runs(filter));
  print(given.date.empty() ? site().jobs() : site().status(filter));
}

void logs(const Given& given) {
  Operations operations = site();
  std::int64_t session = given.number;
  if (session == 0) {
    const Table runs = operations.runs({given.job, given.date, given.date, 1});
    if (runs.rows.empty()) fail(ErrorKind::Invalid, "There is no such run of {}", given.job);
    session = to_number(runs.rows[0][1]);
  }
  for (const Row& step : operations.steps(given.job, session).rows) {
    fmt::print("== {} ({})\n", step[0], step[3].empty() ? "running" : "code " + step[4]);
    OutputPiece piece;
    do {
      piece = operations.read_output(given.job, session, step[0], Output::Log, piece.next_offset);
      std::fwrite(piece.bytes.data(), 1, piece.bytes.size(), stdout);
    } while (!piece.bytes.empty());
  }
}

}

Operations site() { return Operations(Settings::from_environment()); }

Actor user() {
  const passwd* entry = getpwuid(getuid());
  return {entry != nullptr ? entry->pw_name : fmt::format("uid {}", getuid())};
}

void print(Table table) {
  table.rows.insert(table.rows.begin(), table.columns);
  std::vector<std::size_t> widths(table.columns.size());
  for (Row& row : table.rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      std::replace(row[i].begin(), row[i].end(), '\n', ';');
      widths[i] = std::max(widths[i], row[i].size());
    }
  }
  for (const Row& row : table.rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) line += fmt::format("{:{}}  ", row[i], widths[i]);
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

// clang-format off
std::vector<Command> commands() {
  return {
    {"init", {}, "Make the folders and the repository, or bring them up to date",
     [](const Given&) { initialise_site(Settings::from_environment()); }},
    {"serve", {}, "Receive files and run jobs until a signal", serve},
    {"validate", {"FILE"}, "Check a file of definitions", validate},
    {"apply", {"FILE", "--dry-run"}, "Replace all definitions with those of a file", apply},
    {"export", {}, "Print all definitions", [](const Given&) { fmt::print("{}", site().export_definitions()); }},
    {"import", {}, "Copy definitions and state from the repository at AUTO_DSN",
     [](const Given&) { print(site().import_repository(user())); }},
    {"status", {"[JOB]", "--date"}, "List all jobs, those of a date, or the runs of one", status},
    {"why", {"JOB"}, "Say what a job is waiting for", [](const Given& given) { print(site().why(given.job)); }},
    {"logs", {"JOB", "--date", "--session"}, "Print the logs of a job's latest run", logs},
    {"files", {"[JOB]", "--date"}, "List received files",
     [](const Given& given) { print(site().received_files({given.job, given.date, given.date, most_rows})); }},
    {"events", {"--all"}, "List open events",
     [](const Given& given) { print(site().events(given.all ? "" : "O", most_rows)); }},
    {"acknowledge", {"EVENT"}, "Mark an event as seen",
     [](const Given& given) { site().acknowledge_event(user(), given.number); }},
    {"servers", {}, "List the servers", [](const Given&) { print(site().servers()); }},
    {"audit", {}, "List who changed what", [](const Given&) { print(site().audit_trail(most_rows)); }},
    {"run", {"JOB", "DATE"}, "Queue a job without data files",
     [](const Given& given) { site().run(user(), given.job, given.date); }},
    {"force", {"JOB", "DATE"}, "Start a job without any check",
     [](const Given& given) { site().force(user(), given.job, given.date); }},
    {"rerun", {"JOB", "[DATE]", "--downstream"}, "Run a date again, with its data files",
     [](const Given& given) { print_queued(site().rerun(user(), given.job, given.date, downstream(given))); }},
    {"backfill", {"JOB", "FROM", "TO", "--downstream"}, "Run each due date of a range",
     [](const Given& given) {
       print_queued(site().backfill(user(), given.job, given.from, given.to, downstream(given)));
     }},
    {"cancel", {"JOB", "[DATE]"}, "Drop a job's queued requests",
     [](const Given& given) { fmt::print("{} cancelled\n", site().cancel(user(), given.job, given.date)); }},
    {"reset", {"JOB", "STATUS", "[DATE]"}, "Set a job's status, and its last date",
     [](const Given& given) { site().reset(user(), given.job, given.status, given.date); }},
    {"enable", {"JOB"}, "Let a job run", [](const Given& given) { site().set_enabled(user(), given.job, true); }},
    {"disable", {"JOB"}, "Hold a job", [](const Given& given) { site().set_enabled(user(), given.job, false); }},
  };
}
// clang-format on

}
