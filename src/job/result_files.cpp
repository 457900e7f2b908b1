#include "samovar/sdk/result_files.h"

#include <algorithm>

namespace samovar {

void merge_result_files(std::vector<ResultFile>& files, const std::vector<ResultFile>& more) {
  // A job hands back the files that it was given, mostly in their places.
  std::size_t first = 0;
  for (; first < std::min(files.size(), more.size()) && files[first].path == more[first].path; ++first) {
    files[first] = more[first];
  }
  std::unordered_map<std::string_view, const ResultFile*> unplaced;
  for (std::size_t index = first; index < more.size(); ++index) unplaced.emplace(more[index].path, &more[index]);
  for (std::size_t index = first; index < files.size(); ++index) {
    if (const auto same = unplaced.extract(files[index].path)) files[index] = *same.mapped();
  }
  for (std::size_t index = first; index < more.size(); ++index) {
    if (unplaced.contains(more[index].path)) files.push_back(more[index]);
  }
}

}
