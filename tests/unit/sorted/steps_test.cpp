#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <random>

#include "samovar/testing.h"

namespace samovar::test {
namespace {

using Rows = std::vector<Row>;

/// In memory, partly spilled, and merged in several passes.
EngineOptions setup(std::size_t round) {
  constexpr std::array<std::size_t, 3> budgets{0, 600'000, 1};
  constexpr std::array<std::size_t, 4> batch_sizes{4096, 3, 100, 1};
  return {.memory = budgets[round % budgets.size()], .batch_rows = batch_sizes[round % batch_sizes.size()]};
}

std::string sort_key(const std::string& name, const std::string& more = "<ascending>Y</ascending>") {
  return "<field><name>" + name + "</name>" + more + "</field>";
}

Rows sorted_by_step(std::size_t round, const Rows& rows, const std::string& options) {
  TestFlow flow(setup(round));
  flow.source("in", batch_of("group Integer, key Integer, text String, amount BigNumber", rows));
  flow.step("sort", "SortRows", options).hop("in", "sort");
  EXPECT_TRUE(flow.run().success) << flow.log();
  return flow.rows("sort");
}

Rows rows_to_sort(std::size_t round, int count) {
  std::mt19937 random(round);
  Rows rows;
  for (int row = 0, group = 0; row < count; ++row) {
    if (row % 2 == 0 && random() % 150 == 0) group = static_cast<int>(random() % 5);
    rows.push_back({group, static_cast<int>(random() % (round % 2 == 0 ? 7 : 1000)),
                    row % 5 == 0 ? Value() : std::string(random() % 60, 'x') + std::to_string(row),
                    Decimal(row, row % 3 * 100)});
  }
  return rows;
}

bool has_greater_key(const Row& a, const Row& b) { return a[1].integer() > b[1].integer(); }

TEST(SortRows, EqualsAStableSortUnderAnyBudget) {
  for (std::size_t round = 0; round < 12; ++round) {
    Rows rows = rows_to_sort(round, setup(round).batch_rows < 100 ? 1500 : 12'000);
    const Rows sorted = sorted_by_step(round, rows, "<fields>" + sort_key("key", "") + "</fields>");
    std::stable_sort(rows.begin(), rows.end(), has_greater_key);
    ASSERT_TRUE(sorted == rows) << "round " << round;
  }
}

TEST(SortRows, SortsAndDeduplicatesEachPresortedGroupOnItsOwn) {
  for (std::size_t round = 0; round < 6; ++round) {
    Rows rows = rows_to_sort(round, 2000);
    const Rows sorted =
        sorted_by_step(round, rows,
                       "<unique_rows>Y</unique_rows><fields>" + sort_key("group", "<presorted>Y</presorted>") +
                           sort_key("key", "") + "</fields>");
    Rows expected;
    for (auto first = rows.begin(), end = first; first != rows.end(); first = end) {
      end = std::find_if(first, rows.end(), [&](const Row& row) { return row[0] != (*first)[0]; });
      std::stable_sort(first, end, has_greater_key);
      std::unique_copy(first, end, std::back_inserter(expected), [](auto& a, auto& b) { return a[1] == b[1]; });
    }
    ASSERT_TRUE(sorted == expected) << "round " << round;
  }
}

TEST(SortRows, SortsALonePresortedRowWithTheNextGroup) {
  const auto rows_in = [](const std::vector<int>& groups) {
    Rows rows;
    for (const int group : groups) rows.push_back({group, 0, Value(), Value()});
    return rows;
  };
  for (std::size_t round = 0; round < 4; ++round) {
    EXPECT_EQ(sorted_by_step(round, rows_in({1, 2, 3, 3, 4, 4, 5}),
                             "<fields>" + sort_key("group", "<presorted>Y</presorted>") + "</fields>"),
              rows_in({1, 3, 3, 2, 4, 4, 5}));
  }
}

/// Rows of a key and a serial number, in groups of equal keys, which are in order but for `swaps` of them.
Rows side_to_join(std::mt19937& random, std::size_t swaps) {
  std::vector<int> keys;
  for (int key = 0; key < 12; ++key) {
    if (random() % 2 == 0) keys.push_back(key);
  }
  for (; swaps > 0 && !keys.empty(); --swaps) std::swap(keys[random() % keys.size()], keys[random() % keys.size()]);
  Rows rows;
  for (const int key : keys) {
    for (auto left = random() % 4 == 0 ? 1 + random() % 6 : 1; left > 0; --left) {
      rows.push_back({key, static_cast<int>(rows.size())});
    }
  }
  return rows;
}

/// By key; within one, the last side changes fastest.
Rows hash_join(const std::vector<Rows>& sides, const std::vector<bool>& required) {
  std::map<std::int64_t, std::vector<Rows>> groups;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (const Row& row : sides[side])
      groups.try_emplace(row[0].integer(), sides.size()).first->second[side].push_back(row);
  }
  Rows joined;
  for (auto& [key, group] : groups) {
    Rows combinations(1);
    for (std::size_t side = 0; side < sides.size(); ++side) {
      if (group[side].empty() && !required[side]) group[side].emplace_back(2);
      Rows longer;
      for (const Row& start : combinations) {
        for (const Row& row : group[side]) {
          longer.push_back(start);
          longer.back().insert(longer.back().end(), row.begin(), row.end());
        }
      }
      combinations = longer;
    }
    joined.insert(joined.end(), combinations.begin(), combinations.end());
  }
  return joined;
}

TestFlow& connect(TestFlow& flow, const std::vector<Rows>& sides, const std::string& type, const std::string& options) {
  flow.step("join", type, options);
  for (std::size_t side = 0; side < sides.size(); ++side) {
    const std::string name = "s" + std::to_string(side);
    flow.source(name, batch_of("k Integer, n Integer", sides[side])).hop(name, "join");
  }
  return flow;
}

std::string merge_join(const std::string& type) {
  return "<step1>s0</step1><step2>s1</step2><keys_1><key>k</key></keys_1><keys_2><key>k</key></keys_2><join_type>" +
         type + "</join_type>";
}

bool same_rows(const Rows& a, const Rows& b) { return std::is_permutation(a.begin(), a.end(), b.begin(), b.end()); }

TEST(MergeJoin, EqualsAHashJoinWheneverItSucceeds) {
  constexpr std::array types{"FULL OUTER", "LEFT OUTER", "RIGHT OUTER", "INNER"};
  std::mt19937 random(1);
  int tolerated = 0;
  int refused = 0;
  for (std::size_t round = 0; round < 500; ++round) {
    const std::size_t type = random() % types.size();
    const std::size_t swaps = random() % 2;
    const std::vector sides{side_to_join(random, swaps), side_to_join(random, swaps * (random() % 2))};
    const Rows expected = hash_join(sides, {(type & 1) != 0, (type & 2) != 0});
    TestFlow flow(setup(round));
    const bool success = connect(flow, sides, "MergeJoin", merge_join(types[type])).run().success;
    ASSERT_TRUE(swaps > 0 || (success && flow.rows("join") == expected)) << "round " << round << flow.log();
    ASSERT_TRUE(!success || same_rows(flow.rows("join"), expected)) << "round " << round;
    refused += success ? 0 : 1;
    tolerated += success && flow.rows("join") != expected ? 1 : 0;
  }
  EXPECT_GT(tolerated, 0);
  EXPECT_GT(refused, 0);
}

TEST(MultiwayMergeJoin, EqualsAHashJoinWheneverItSucceeds) {
  std::mt19937 random(2);
  for (std::size_t round = 0; round < 200; ++round) {
    const bool inner = random() % 2 == 0;
    const std::size_t swaps = random() % 2;
    const std::vector sides{side_to_join(random, 0), side_to_join(random, swaps), side_to_join(random, 0)};
    TestFlow flow(setup(round));
    connect(flow, sides, "MultiwayMergeJoin",
            "<number_input>3</number_input><step0>s0</step0><step1>s1</step1><step2>s2</step2><keys><key>k</key>"
            "<key>k</key><key>k</key></keys><join_type>" +
                std::string(inner ? "INNER" : "FULL OUTER") + "</join_type>");
    const bool success = flow.run().success;
    ASSERT_TRUE(success || swaps > 0) << flow.log();
    ASSERT_TRUE(!success || same_rows(flow.rows("join"), hash_join(sides, std::vector(3, inner)))) << "round " << round;
  }
}

TEST(MergeJoin, NamesTheStreamAndBothKeysOfAHarmfulDisorder) {
  for (std::size_t round = 0; round < 4; ++round) {
    TestFlow flow(setup(round));
    EXPECT_FALSE(connect(flow, {{{1, 0}, {3, 1}, {2, 2}}, {{2, 0}}}, "MergeJoin", merge_join("INNER")).run().success);
    EXPECT_NE(flow.log().find("'s0' are not in key order, so matches can be lost: (k = '2') comes after (k = '3')"),
              std::string::npos)
        << flow.log();
  }
}

TEST(MergeJoin, ToleratesADescendingListAgainstItsMaximum) {
  TestFlow flow;
  ASSERT_TRUE(connect(flow, {{{9, 0}, {5, 1}, {{}, 2}}, {{9, 0}}}, "MergeJoin", merge_join("INNER")).run().success);
  EXPECT_EQ(flow.rows("join"), (Rows{{9, 0, 9, 0}}));
}

TEST(MergeJoin, ASideWithoutRowsNeedsNoFields) {
  const auto run = [](const std::string& type, const std::string& options, std::size_t bare_rows) {
    TestFlow flow;
    connect(flow, {{{1, 0}}}, type, options).source("s1", Batch(make_layout({}), {}, bare_rows)).hop("s1", "join");
    return flow.run().success ? flow.rows("join") : Rows{{"failed"}};
  };
  const auto diff = [](const std::string& reference, const std::string& compare) {
    return "<reference>" + reference + "</reference><compare>" + compare +
           "</compare><keys><key>k</key></keys><values><value>n</value></values><flag_field>f</flag_field>";
  };
  EXPECT_EQ(run("MergeJoin", merge_join("LEFT OUTER"), 0), (Rows{{1, 0}}));
  EXPECT_EQ(run("MergeJoin", merge_join("LEFT OUTER"), 1), (Rows{{"failed"}}));
  EXPECT_EQ(run("MergeRows", diff("s0", "s1"), 0), (Rows{{1, 0, "deleted"}}));
  EXPECT_EQ(run("MergeRows", diff("s1", "s0"), 0), (Rows{{1, 0, "new"}}));
}

TEST(SortedMerge, EqualsAStableSortOfItsInputsFromLastToFirst) {
  std::mt19937 random(3);
  for (std::size_t round = 0; round < 40; ++round) {
    const std::vector sides{side_to_join(random, 0), side_to_join(random, 0), side_to_join(random, 0)};
    Rows expected;
    for (const Rows& side : sides) expected.insert(expected.begin(), side.begin(), side.end());
    std::stable_sort(expected.begin(), expected.end(),
                     [](auto& a, auto& b) { return a[0].integer() < b[0].integer(); });
    TestFlow flow(setup(round));
    ASSERT_TRUE(connect(flow, sides, "SortedMerge", "<fields>" + sort_key("k") + "</fields>").run().success);
    ASSERT_EQ(flow.rows("join"), expected) << "round " << round;
  }
}

TEST(Append, AStreamWithoutRowsNeedNotMatch) {
  TestFlow flow;
  flow.source("head", batch_of("n Integer", {})).source("tail", batch_of("a String, b String", {{"x", "y"}}));
  flow.step("both", "Append", "<head_name>head</head_name><tail_name>tail</tail_name>");
  ASSERT_TRUE(flow.hop("head", "both").hop("tail", "both").run().success) << flow.log();
  EXPECT_EQ(flow.rows("both"), (Rows{{"x", "y"}}));
}

TEST(BlockUntilStepsFinish, RefusesToWaitForTheStepThatItFeeds) {
  TestFlow flow;
  flow.source("in", batch_of("n Integer", {{1}})).step("after", "Dummy");
  flow.step("wait", "BlockUntilStepsFinish", "<steps><step><name>after</name></step></steps>");
  EXPECT_FALSE(flow.hop("in", "wait").hop("wait", "after").run().success);
  EXPECT_NE(flow.log().find("cannot wait for 'after'"), std::string::npos) << flow.log();
}

}
}
