#pragma once

#include <string>
#include <vector>

/// Each command prints its answer and returns 0, or 1 if that answer is bad news. It throws if it cannot answer.
namespace samovar::cli {

struct SiteOptions {
  std::string base_directory;
  std::vector<std::string> path_maps, plugin_directories;
  std::vector<std::string> parameters;  ///< As NAME=VALUE.
};

struct CheckOptions {
  std::vector<std::string> paths;
  bool as_json = false;
  bool errors_only = false;
};
int check(const CheckOptions& options, const SiteOptions& site);

struct PreviewOptions {
  std::string file, step;
  std::size_t rows = 10;
  bool allows_writes = false;
};
int preview(const PreviewOptions& options, const SiteOptions& site);

struct TestOptions {
  std::string folder, junit_file;
  bool records = false;
};
int test(const TestOptions& options, const SiteOptions& site);

struct ImportOptions {
  std::string file, folder;
  bool overwrites = false;
};
int import_repository(const ImportOptions& options);

int show(const std::string& file);
/// Lists all types if `type` is empty.
int steps(const std::string& type, const SiteOptions& site);
/// Takes the words after "encr" as they are, since a password may look like an option.
int encr(std::vector<std::string> words);

}
