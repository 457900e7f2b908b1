#pragma once

#include <unordered_map>

#include "samovar/sdk/entry.h"

namespace SAMOVAR_API samovar {

/// Adds `more` to `files`, in linear time. One of the same path is replaced where it is.
void merge_result_files(std::vector<ResultFile>& files, const std::vector<ResultFile>& more);

/// Adds many files to a result, each in constant time. Nothing else may change the result's files meanwhile.
class ResultFileAdder {
 public:
  /// Unless `enabled`, it adds nothing.
  ResultFileAdder(Result& result, const EntryContext& context, bool enabled = true)
      : result_(result), context_(context), enabled_(enabled) {
    for (std::size_t place = 0; enabled && place < result.files.size(); ++place) {
      places_.emplace(result.files[place].path, place);
    }
  }

  void add(const std::string& path) {
    if (!enabled_) return;
    Result alone;
    context_.add_result_file(alone, {.path = path});
    const auto [place, is_new] = places_.try_emplace(path, result_.files.size());
    (is_new ? result_.files.emplace_back() : result_.files[place->second]) = std::move(alone.files.front());
  }

 private:
  Result& result_;
  const EntryContext& context_;
  bool enabled_;
  std::unordered_map<std::string, std::size_t> places_;
};

}
