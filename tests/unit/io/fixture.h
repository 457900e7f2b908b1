#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "samovar/engine.h"
#include "samovar/error.h"
#include "samovar/registry.h"
#include "samovar/sdk/files.h"
#include "support/scratch.h"

namespace samovar::test {

using Names = std::vector<std::string>;

inline bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Succeeds if the action throws an Error whose message holds `part`.
inline testing::AssertionResult fails_with(std::string_view part, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return has(error.what(), part) ? testing::AssertionSuccess() : testing::AssertionFailure() << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

/// The files of a run in a scratch folder.
struct WithFiles : testing::Test {
  std::unique_ptr<ByteSink> start(std::string_view name, std::string_view content, WriteMode mode = {}) {
    auto sink = files.write(scratch.path(name), mode);
    sink->write(content);
    return sink;
  }
  void publish(std::string_view name, std::string_view content, WriteMode mode = {}) {
    start(name, content, mode)->finish();
  }

  Scratch scratch;
  Engine engine;
  PathResolver resolver{scratch.path(), {}};
  OutputJournal journal;
  Files files{resolver, engine.registry(), &journal};
};

}
