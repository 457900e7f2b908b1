#include "automation/control_file.h"

#include <algorithm>
#include <set>

#include "automation/catalog.h"
#include "samovar/error.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/strings.h"

namespace samovar::automation {
namespace {

constexpr std::size_t longest_name = 240;
/// So that a whole file's counts add up without overflow.
constexpr std::int64_t most_records = 10'000'000'000'000;

std::optional<ControlName> parse_short_name(std::string_view name, Day today) {
  if (name.size() != 10 || name[0] != 'D' || name.find_first_not_of("0123456789", 6) != std::string_view::npos)
    return {};
  const std::int64_t month_day = *parse_integer(name.substr(6));
  const CivilDate now = civil_date(today);
  const std::int64_t year = month_day / 100 == 12 && now.month <= 2 ? now.year - 1 : now.year;
  return ControlName{upper_ascii(name.substr(1, 5)), make_day(year, month_day / 100, month_day % 100).value_or(no_day)};
}

std::vector<std::string_view> words_of(std::string_view line) {
  constexpr std::string_view blanks = " \t\r";
  std::vector<std::string_view> words;
  for (std::size_t at = 0; (at = line.find_first_not_of(blanks, at)) != std::string_view::npos;) {
    words.push_back(line.substr(at, line.find_first_of(blanks, at) - at));
    at += words.back().size();
  }
  return words;
}

/// Such a data file would meet a control file in the queue folder.
bool is_queue_name(std::string_view name) {
  return name.size() > 17 && name[3] == '_' && name.ends_with(".dir") && parse_day(name.substr(name.size() - 12, 8));
}

/// Returns what is wrong with the line, if anything.
std::string read_line(std::string_view line, const std::vector<std::string_view>& words, DataFile& file) {
  const auto is_control = [](unsigned char c) { return c < ' ' && c != '\t' && c != '\r'; };
  if (valid_utf8_size(line) != line.size() || std::any_of(line.begin(), line.end(), is_control)) {
    return "it is not UTF-8 text";
  }
  const std::string_view name = words[0];
  if (name.find_first_of("/\\") != std::string_view::npos || name == "." || name == "..") {
    return quote(name) + " is a path; expected the name of a file in the receive folder";
  }
  if (is_queue_name(name)) return quote(name) + " is a name for a queued control file";
  if (name.size() > longest_name) return fmt::format("the name is longer than {} bytes", longest_name);
  const std::int64_t size = words.size() > 1 ? parse_integer(words[1]).value_or(-1) : -1;
  const std::int64_t records = words.size() > 2 ? parse_integer(words[2]).value_or(-1) : 0;
  if (words.size() > 3 || size < 0 || records < 0 || records > most_records) {
    return quote(strip(line)) + " is not a file name, a size and an optional record count";
  }
  file = {std::string(name), size, records};
  return {};
}

}

std::optional<ControlName> parse_control_name(std::string_view name, int mode, Day today) {
  if (valid_utf8_size(name) != name.size()) return {};
  if (mode == 1) return parse_short_name(name, today);
  const std::vector<std::string_view> parts = split(name, '.');
  if (parts.size() < 2 || !equals_ignoring_case(parts[0], "dir")) return {};
  std::string_view source = parts[1];
  std::string_view date = mode == 2 && parts.size() > 2 ? parts[2] : "";
  if (mode == 0 && source.size() > 8) {
    date = source.substr(source.size() - 8);
    source.remove_suffix(8);
  }
  return ControlName{upper_ascii(source), parse_day(date).value_or(no_day)};
}

Control parse_control(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  Control control;
  std::set<std::string> names;
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    const std::vector<std::string_view> words = words_of(line);
    if (words.empty()) continue;
    DataFile file;
    std::string problem = read_line(line, words, file);
    if (problem.empty() && !names.insert(file.name).second) problem = quote(file.name) + " is listed twice";
    if (problem.empty()) {
      control.files.push_back(std::move(file));
    } else if (control.problem.empty()) {
      control.problem = fmt::format("line {}: {}", number, problem);
    }
  }
  return control;
}

std::int64_t Control::expected_records() const {
  std::int64_t sum = 0;
  for (const DataFile& file : files) sum += file.records;
  return sum;
}

std::string Control::text(bool names_only) const {
  std::string lines;
  for (const DataFile& file : files) {
    lines += names_only ? file.name + "\n" : fmt::format("{} {} {}\n", file.name, file.size, file.records);
  }
  return lines;
}

std::string queue_name(const std::string& system, const std::string& file_head, Day date) {
  return fmt::format("{}_{}_{}.dir", system, file_head, compact_date(date));
}

}
