#include <algorithm>
#include <chrono>

#include "cli/markup.h"
#include "cli/process.h"
#include "cli/session.h"
#include "flow_test.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::cli {
namespace {

struct Verdict {
  std::string name;
  std::vector<std::string> failures{};
  double seconds = 0;
};

Results expected_results(const fs::path& folder) {
  Results results;
  if (!fs::is_directory(folder)) return results;
  for (const fs::path& file : files_below(folder)) results[file.lexically_relative(folder)] = read_file(file);
  return results;
}

void record(const fs::path& folder, const Results& results) {
  for (const auto& [name, bytes] : results) write_file(folder / name, bytes);
  for (const auto& [name, bytes] : expected_results(folder)) {
    if (!results.contains(name)) fs::remove(folder / name);
  }
}

/// The line around that offset, shortened to what is near it.
std::string excerpt(std::string_view text, std::size_t offset) {
  constexpr std::size_t reach = 80;
  if (offset == text.size() && (text.empty() || text.ends_with('\n'))) return "(the end)";
  const std::size_t line_start = text.substr(0, offset).rfind('\n') + 1;
  const std::size_t start = std::max(line_start, offset - std::min(offset, reach));
  return printable(text.substr(start, std::min(text.find('\n', offset), offset + reach) - start));
}

std::string first_difference(std::string_view expected, std::string_view actual) {
  const std::string_view::const_iterator at =
      std::mismatch(expected.begin(), expected.end(), actual.begin(), actual.end()).first;
  const auto offset = static_cast<std::size_t>(at - expected.begin());
  return fmt::format("differs in line {}\n    expected: {}\n    actual:   {}",
                     std::count(expected.begin(), at, '\n') + 1, excerpt(expected, offset), excerpt(actual, offset));
}

std::vector<std::string> differences(const Results& expected, const Results& actual) {
  std::vector<std::string> found;
  for (const auto& [name, bytes] : expected) {
    const auto other = actual.find(name);
    if (other != actual.end() && other->second == bytes) continue;
    found.push_back(printable(name) + " " +
                    (other == actual.end() ? "was not made" : first_difference(bytes, other->second)));
  }
  for (const auto& [name, bytes] : actual) {
    if (!expected.contains(name)) found.push_back(printable(name) + " is not expected; --record saves it");
  }
  return found;
}

Verdict run_test(const fs::path& folder, const TestOptions& options, const SiteOptions& site) {
  const fs::path below = folder.lexically_relative(options.folder);
  Verdict verdict{below == "." ? fs::canonical(folder).filename() : below};
  const auto start = std::chrono::steady_clock::now();
  try {
    const Results actual = run_flow_test(folder, site);
    if (options.records) record(folder / expected_folder, actual);
    verdict.failures = differences(expected_results(folder / expected_folder), actual);
  } catch (const std::runtime_error& error) {
    verdict.failures = {printable(error.what())};
  }
  verdict.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return verdict;
}

std::string junit(const std::vector<Verdict>& verdicts, std::size_t failed) {
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"samovar\" tests=\"{}\" failures=\"{}\">\n",
      verdicts.size(), failed);
  for (const Verdict& verdict : verdicts) {
    xml += fmt::format(R"(  <testcase classname="samovar" name="{}" time="{:.3f}">)", escape_markup(verdict.name),
                       verdict.seconds);
    if (!verdict.failures.empty()) {
      xml += fmt::format(R"(<failure message="{}">{}</failure>)", escape_markup(split(verdict.failures[0], '\n')[0]),
                         escape_markup(join(verdict.failures, "\n")));
    }
    xml += "</testcase>\n";
  }
  return xml + "</testsuite>\n";
}

}

int test(const TestOptions& options, const SiteOptions& site) {
  std::vector<Verdict> verdicts;
  std::size_t failed = 0;
  for (const fs::path& file : files_below(options.folder)) {
    if (file.filename() != test_file || signal_exit_code(0) != 0) continue;
    const Verdict& verdict = verdicts.emplace_back(run_test(file.parent_path(), options, site));
    const std::string_view good = options.records ? "recorded" : "ok";
    print_line(fmt::format("{} {}", verdict.failures.empty() ? good : "FAILED", printable(verdict.name)));
    for (const std::string& failure : verdict.failures) print_line("  " + failure);
    failed += verdict.failures.empty() ? 0 : 1;
  }
  if (verdicts.empty()) fail(ErrorKind::Invalid, "there is no {} in or below {}", test_file, options.folder);
  print_line(fmt::format("{}, {} failed.", counted(verdicts.size(), "test"), failed));
  if (!options.junit_file.empty()) write_file(options.junit_file, junit(verdicts, failed));
  return signal_exit_code(failed > 0 ? 1 : 0);
}

}
