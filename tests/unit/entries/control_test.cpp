#include <fstream>
#include <thread>

#include "entry_test.h"

namespace samovar::test {
namespace {

using Control = EntryTest;

std::string script(std::string_view text) { return tags({{"insertScript", "Y"}, {"script", text}}); }

/// A killed orphan may stay a zombie.
bool is_running(const std::string& process) {
  std::string status;
  return std::getline(std::ifstream("/proc/" + process + "/stat"), status) && status.find(") Z ") == std::string::npos;
}

TEST_F(Control, RowValuesReachAScriptAsArgumentsOnly) {
  previous_.rows = {{batch_of("a String, b String", {{"$(touch hit); touch hit", "`touch hit` *"}})}};
  ASSERT_TRUE(succeeds(
      "SHELL", script(R"(printf '%s|' "$@" > seen)") + tags({{"arg_from_previous", "Y"}, {"exec_per_row", "Y"}})));
  EXPECT_EQ(scratch_.read("seen"), "$(touch hit); touch hit|`touch hit` *|");
  EXPECT_EQ(scratch_.files(), Names{"seen"});
}

TEST_F(Control, AScriptRunsByItsFirstLineAndIsPrivate) {
  ASSERT_TRUE(succeeds("SHELL", script("#!/usr/bin/env bash\nstat -c %a \"$0\" > mode; [[ $BASH_VERSION ]]")));
  EXPECT_EQ(scratch_.read("mode"), "600\n");
  EXPECT_TRUE(fails_with("the script ended with status 1", "SHELL", script("#!/bin/sh -e\nfalse\nexit 0")));
}

TEST_F(Control, AStopEndsAScriptAndItsChildren) {
  const auto job = job_of("SHELL", script("trap '' TERM; sleep 600 & printf $! > new; mv new child; wait"));
  job->start();
  while (!std::ifstream(scratch_.path("child"))) std::this_thread::yield();
  job->stop();
  EXPECT_FALSE(job->wait().success);
  const std::string child = scratch_.read("child");
  for (int turn = 0; turn < 2000 && is_running(child); ++turn)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  EXPECT_FALSE(is_running(child));
  EXPECT_EQ(scratch_.files(), Names{"child"});
}

TEST_F(Control, ADateMatchesAnyItemOfAList) {
  const std::string test = tags(
      {{"fieldname", "day"}, {"fieldtype", "datetime"}, {"mask", "yyyy-MM-dd"}, {"successnumbercondition", "inlist"}});
  previous_.rows = {{batch_of("day String", {{"2024-06-02"}})}};
  EXPECT_TRUE(succeeds("SIMPLE_EVAL", test + tags({{"comparevalue", "2024-06-01,2024-06-02"}})));
  EXPECT_FALSE(succeeds("SIMPLE_EVAL", test + tags({{"comparevalue", "2024-06-01,2024-06-03"}})));
  EXPECT_TRUE(fails_with("is not a date of the format", "SIMPLE_EVAL", test + tags({{"comparevalue", "soon"}})));
  previous_.rows = {{batch_of("day String", {})}};
  EXPECT_TRUE(fails_with("no result row", "SIMPLE_EVAL", test));
}

}
}
