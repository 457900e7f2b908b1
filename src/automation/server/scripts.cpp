#include "automation/server/scripts.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "automation/server/engine_report.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/strings.h"

namespace samovar::automation {
namespace {

bool is_loader(std::string_view script) { return script.ends_with("0100.sh") || script.ends_with("0100.pl"); }

/// The server's own, less what may hold its passwords.
std::vector<std::string> environment_with(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(split(*entry, '=')[0]);
    const bool is_secret = name == "AUTO_REPOSITORY" || name == "AUTO_SMTP_PASSWORD" || name == "AUTO_WEBHOOK_URL";
    if (!is_secret && !added.contains(name)) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : added) entries.push_back(name + "=" + value);
  return entries;
}

std::vector<std::string> shell_arguments(const std::string& path, const Request& request) {
  const std::string_view script = short_name(path);
  // An executable script may name its own shell.
  std::vector<std::string> arguments{path};
  if (access(path.c_str(), X_OK) != 0) arguments.insert(arguments.begin(), "/bin/sh");
  if (script == merge_script) {
    arguments.push_back(request.control_file);
    return arguments;
  }
  if (!is_loader(script)) arguments.push_back(iso_date(request.date));
  for (const std::string& file : request.files) arguments.emplace_back(short_name(file));
  return arguments;
}

RecordCounts read_loader_counts(const std::string& log_file) {
  constexpr std::pair<std::string_view, std::string_view> labels[] = {{"Total Records Read", "InputRecord"},
                                                                      {"Total Inserts Applied", "InsertedRecord"},
                                                                      {"Total Duplicate Rows", "DuplicateRecord"},
                                                                      {"Total Error Table 1", "ER1Record"},
                                                                      {"Total Error Table 2", "ER2Record"},
                                                                      {"Inserts:", "InsertedRecord"},
                                                                      {"Updates:", "UpdatedRecord"},
                                                                      {"Deletes:", "DeletedRecord"}};
  RecordCounts counts;
  std::ifstream log(log_file);
  for (std::string line; std::getline(log, line);) {
    const std::string_view text = strip(line);
    for (const auto& [label, column] : labels) {
      if (!text.starts_with(label)) continue;
      const std::size_t begin = std::min(text.find_first_not_of(" \t=", label.size()), text.size());
      const auto count = parse_integer(text.substr(begin, text.find_first_of(" \t", begin) - begin));
      if (count) counts[std::string(column)] = *count;
    }
  }
  return counts;
}

}

std::string bin_folder(const Settings& settings, const Job& job) {
  return fmt::format("{}/{}/{}/bin", settings.app, job.system, job.name);
}

std::vector<std::string> list_scripts(const Settings& settings, const Job& job) {
  const std::string folder = bin_folder(settings, job);
  const std::string prefix = lower_ascii(job.name);
  std::vector<std::string> scripts;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    const std::string_view kind = file_extension(name);
    const bool is_runnable = kind == "pl" || kind == "sh" || kind == "ktr" || kind == "kjb";
    if (!is_runnable || !name.starts_with(prefix) || name == merge_script) continue;
    if (valid_utf8_size(name) != name.size()) fail(ErrorKind::Invalid, "a name in {} is not UTF-8", folder);
    scripts.push_back(name);
  }
  if (scripts.empty()) fail(ErrorKind::Invalid, "{} has no {}*.pl, .sh, .ktr or .kjb", folder, prefix);
  std::sort(scripts.begin(), scripts.end());
  if (std::filesystem::exists(child_path(folder, merge_script))) scripts.emplace(scripts.begin(), merge_script);
  return scripts;
}

ScriptCall call_for(const Settings& settings, const Job& job, const Request& request, const std::string& script,
                    const std::string& log_folder) {
  const std::string path = child_path(bin_folder(settings, job), script);
  const std::string stem = fmt::format("{}/{}.{}", log_folder, script, request.session);
  const std::string_view kind = file_extension(script);
  ScriptCall call{{.folder = settings.process, .log_file = stem + ".log"}};
  std::map<std::string, std::string> environment{{"AUTO_HOME", settings.home}, {"TXDATE", iso_date(request.date)}};
  if (kind == "pl") {
    call.launch.arguments = {settings.perl, path, request.control_file};
  } else if (kind == "sh") {
    call.launch.arguments = shell_arguments(path, request);
  } else {
    call.report_file = stem + ".html";
    call.counts_file = stem + ".json";
    call.launch.arguments = {child_path(settings.programs, kind == "ktr" ? "pan" : "kitchen"), "-file=" + path,
                             "--report=" + call.report_file, "--report=" + call.counts_file};
    const std::pair<std::string, std::string> parameters[] = {
        {"TXDATE", iso_date(request.date)},
        {"DATA_FILE", request.files.empty() ? "" : request.files[0]},
        {"DATA_FILES", join(request.files, ",")},
        {"CONTROL_FILE", child_path(settings.process, request.control_file)}};
    for (const auto& [name, value] : parameters) {
      if (!value.empty()) call.launch.arguments.push_back(fmt::format("-param:{}={}", name, value));
      // For a flow that uses the name without declaring it.
      environment["SAMOVAR_VAR_" + name] = value;
    }
    environment["SAMOVAR_VAR_AUTO_HOME"] = settings.home;
  }
  call.launch.environment = environment_with(environment);
  return call;
}

RecordCounts read_record_counts(const std::string& script, const ScriptCall& call) {
  if (!call.counts_file.empty()) return read_engine_report(call.counts_file);
  return is_loader(script) ? read_loader_counts(call.launch.log_file) : RecordCounts{};
}

}
