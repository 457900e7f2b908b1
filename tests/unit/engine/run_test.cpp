#include <gtest/gtest.h>

#include <array>
#include <random>

#include "samovar/registry.h"
#include "samovar/sdk/step.h"
#include "samovar/testing.h"
#include "support/scratch.h"

namespace samovar::test {
namespace {

Batch numbers(int count) {
  std::vector<Row> rows;
  for (int n = 1; n <= count; ++n) rows.push_back({n});
  return batch_of("n Integer", rows);
}

/// Reads each input to its end before the next, which is what makes a split and rejoin hang in Kettle.
class InTurn : public WithSettings<NoSettings> {
 public:
  static constexpr StepTraits traits{};
  using WithSettings::WithSettings;

  void run(Streams& streams) override {
    for (Input* input : streams.inputs()) {
      while (const auto batch = input->take()) streams.put(*batch);
    }
  }
};

struct Multiples {
  std::int64_t of = 1;
  void declare(Options& options) { options.add("of", of, "Rows with a multiple of this fail."); }
};

class FailMultiples : public WithSettings<Multiples, BatchStep> {
 public:
  static constexpr StepTraits traits{.error_code = "TEST"};
  using WithSettings::WithSettings;

  Batch transform(const Batch& input, RowErrors& errors) override {
    for (std::size_t row = 0; row < input.rows(); ++row) {
      const std::int64_t n = input.column(0).cells<std::int64_t>()[row];
      if (n % settings().of == 0) errors.add(row, "n", fmt::format("{} is bad", n));
    }
    return input;
  }
};

struct Flows : TestFlow {
  explicit Flows(std::size_t batch_rows = 4096) : TestFlow({.batch_rows = batch_rows}) {
    engine().registry().add_step("InTurn", step_type_of<InTurn>);
    engine().registry().add_step("FailMultiples", step_type_of<FailMultiples>);
  }
  bool logged(std::string_view text) const { return log().find(text) != std::string::npos; }
};

std::string text_output(const std::string& path) {
  return "<format>UNIX</format><header>N</header><file><name>" + path + "</name></file>";
}

TEST(Run, ASplitAndRejoinSpillsInsteadOfHanging) {
  Flows flow(10);
  flow.info("<size_rowset>20</size_rowset>").source("in", numbers(1000), "<distribute>N</distribute>");
  flow.step("a", "Dummy").step("b", "Dummy").step("join", "InTurn");
  flow.hop("in", "a").hop("in", "b").hop("a", "join").hop("b", "join");
  ASSERT_TRUE(flow.run().success) << flow.log();
  const std::vector<Batch> twice{numbers(1000), numbers(1000)};
  EXPECT_EQ(flow.rows("join"), rows_of(concat(twice)));
  EXPECT_TRUE(flow.logged("The hop from b.0 to join.0 is full")) << flow.log();
}

TEST(Run, ASlowConsumerIsNoDeadlock) {
  Flows flow(1);
  flow.info("<size_rowset>1</size_rowset>").source("in", numbers(20));
  flow.step("slow", "Delay", "<timeout>2</timeout><scaletime>milliseconds</scaletime>").hop("in", "slow");
  ASSERT_TRUE(flow.run().success) << flow.log();
  EXPECT_FALSE(flow.logged("spilling"));
}

TEST(Run, StepsThatWaitForEachOtherFailByName) {
  const auto until = [](const std::string& step) {
    return "<steps><step><name>" + step + "</name><CopyNr>0</CopyNr></step></steps>";
  };
  Flows flow;
  flow.source("one", numbers(1)).source("two", numbers(1));
  flow.step("a", "BlockUntilStepsFinish", until("b")).step("b", "BlockUntilStepsFinish", until("a"));
  EXPECT_FALSE(flow.hop("one", "a").hop("two", "b").run().success);
  EXPECT_TRUE(flow.logged("wait for each other")) << flow.log();
}

struct RandomStep {
  std::size_t copies;
  bool copies_rows;
  std::vector<std::size_t> targets{};
  std::array<std::size_t, 3> rows{};  ///< That each copy should pass on.
};

std::vector<RandomStep> add_random_graph(TestFlow& flow, std::mt19937& random) {
  std::vector<RandomStep> steps;
  for (std::size_t step = 0, count = 3 + random() % 5; step < count; ++step) {
    steps.push_back({1 + random() % 3, random() % 3 == 0});
    const std::string name = std::to_string(step);
    const std::string options =
        fmt::format("<copies>{}</copies><distribute>{}</distribute>", steps[step].copies, !steps[step].copies_rows);
    step == 0 ? flow.source(name, numbers(60), options)
              : flow.step(name, random() % 2 == 0 ? "InTurn" : "Dummy", options);
    for (std::size_t from = 0; from < step; ++from) {
      if (from + 1 < step && random() % 3 != 0) continue;
      flow.hop(std::to_string(from), name);
      steps[from].targets.push_back(step);
    }
  }
  steps.front().rows.fill(60);
  return steps;
}

/// Adds one copy's rows to those of the copies that it feeds.
void deal(std::vector<RandomStep>& steps, const RandomStep& from, std::size_t own_copy) {
  std::vector<std::size_t*> lanes;
  for (const std::size_t to : from.targets) {
    for (std::size_t copy = 0; copy < steps[to].copies; ++copy) {
      if (steps[to].copies != from.copies || copy == own_copy) lanes.push_back(&steps[to].rows.at(copy));
    }
  }
  const std::size_t rows = from.rows.at(own_copy);
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    *lanes[lane] += from.copies_rows ? rows : (rows + lanes.size() - 1 - lane) / lanes.size();
  }
}

/// Every step passes its rows on, so how many each copy gets follows from the graph alone.
TEST(Run, RandomGraphsEndAndConserveRows) {
  std::mt19937 random(7);
  for (int round = 0; round < 60; ++round) {
    Flows flow(1 + random() % 16);
    flow.info(fmt::format("<size_rowset>{}</size_rowset>", 1 + random() % 30));
    std::vector<RandomStep> steps = add_random_graph(flow, random);
    ASSERT_TRUE(flow.run().success) << flow.xml() << flow.log();
    for (const StepStatus& status : flow.trans().status()) {
      const RandomStep& step = steps[std::stoul(status.step)];
      ASSERT_EQ(status.passed_on, step.rows.at(status.copy)) << flow.xml();
      deal(steps, step, status.copy);
    }
  }
}

TEST(Run, AFailureAndEachLimitApplyAtTheSameRowInAnyBatchSize) {
  struct Limit {
    std::string xml;
    std::size_t passed, rejected;
  };
  const std::vector<Limit> limits{{"", 3, 0},
                                  {"<max_errors>2</max_errors>", 9, 3},
                                  {"<max_pct_errors>19</max_pct_errors><min_pct_rows>10</min_pct_rows>", 7, 2},
                                  {"<max_pct_errors>24</max_pct_errors><min_pct_rows>10</min_pct_rows>", 9, 3}};
  for (const Limit& limit : limits) {
    for (const std::size_t batch_rows : {1, 5, 4096}) {
      Flows flow(batch_rows);
      flow.source("in", numbers(40)).step("check", "FailMultiples", "<of>4</of>").hop("in", "check");
      if (!limit.xml.empty()) flow.step("bad", "Dummy").error_hop("check", "bad", limit.xml);
      const Result result = flow.run();
      ASSERT_FALSE(result.success);
      EXPECT_EQ(result.error->step(), "check");
      EXPECT_EQ(flow.rows("check").size(), limit.passed) << limit.xml << batch_rows;
      EXPECT_EQ(flow.rows("bad").size(), limit.rejected) << limit.xml << batch_rows;
    }
  }
}

TEST(Run, ErrorHandlingWithoutATargetIsOffAndADisabledHopHasNoLimit) {
  for (const std::string target : {"", "deleted", "bad"}) {
    Flows flow;
    flow.step("in", "RowGenerator",
              "<limit>2</limit><fields><field><name>n</name><type>Integer</type><nullif>4</nullif></field></fields>");
    flow.step("check", "FailMultiples").step("bad", "Dummy").hop("in", "check");
    const XmlDocument document = XmlDocument::parse(flow.xml(), "the test");
    const XmlNode error = document.root().append_child("step_error_handling/error");
    error.set_text("source_step", "check");
    error.set_text("target_step", target);
    error.set_text("is_enabled", "Y");
    error.set_text("max_errors", "1");
    const Result result = Trans(flow.engine(), TransMeta(document, {})).run();
    EXPECT_EQ(result.error ? result.error->cause() : "", target == "bad" ? "" : "4 is bad") << target;
  }
}

TEST(Run, AFailureKeepsTheOldOutputButPublishesTheRejects) {
  const Scratch folder;
  folder.write("good", "old\n");
  Flows flow;
  flow.source("in", numbers(100)).step("check", "FailMultiples", "<of>4</of>").hop("in", "check");
  flow.step("good", "TextFileOutput", text_output(folder.path("good"))).hop("check", "good");
  flow.step("bad", "TextFileOutput", text_output(folder.path("bad")))
      .error_hop("check", "bad", "<max_errors>2</max_errors>");
  ASSERT_FALSE(flow.run().success);
  EXPECT_EQ(folder.read("good"), "old\n");
  EXPECT_EQ(folder.read("bad"), "4\n8\n12\n");
  EXPECT_EQ(folder.files(), (std::vector<std::string>{"bad", "good"}));
}

TEST(Run, AnAbortThatExitsZeroPublishesWhatItPassedOn) {
  const Scratch folder;
  Flows flow;
  flow.source("in", numbers(100))
      .step("abort", "Abort", "<row_threshold>2</row_threshold><abort_option>ABORT</abort_option>");
  flow.step("out", "TextFileOutput", text_output(folder.path("out"))).hop("in", "abort").hop("abort", "out");
  ASSERT_TRUE(flow.run().success) << flow.log();
  EXPECT_EQ(folder.read("out"), "1\n2\n3\n");
}

TEST(Run, AStaleNameFailsOnlyWhenARowReachesIt) {
  for (const int rows : {0, 1}) {
    Flows flow;
    flow.source("in", numbers(rows)).step("pick", "SelectValues", "<fields><field><name>gone</name></field></fields>");
    EXPECT_EQ(flow.hop("in", "pick").run().success, rows == 0);
    EXPECT_EQ(flow.logged("there is no field 'gone'; the rows have n"), rows == 1);
  }
}

TEST(Run, AnEmptyBranchDoesNotSetTheLayoutOfAMerge) {
  Flows flow;
  flow.source("empty", batch_of("a String, b String", {})).source("full", numbers(2));
  flow.step("pick", "SelectValues", "<fields><field><name>n</name></field></fields>");
  ASSERT_TRUE(flow.hop("empty", "pick").hop("full", "pick").run().success) << flow.log();
  EXPECT_EQ(flow.rows("pick"), rows_of(numbers(2)));
}

TEST(Run, SmallInputsMergeInTheOrderOfTheirHops) {
  Flows flow;
  flow.source("late", numbers(1)).source("early", batch_of("n Integer", {{2}})).step("both", "Dummy");
  flow.step("wait", "BlockUntilStepsFinish", "<steps><step><name>early</name><CopyNr>0</CopyNr></step></steps>");
  ASSERT_TRUE(flow.hop("late", "wait").hop("wait", "both").hop("early", "both").run().success) << flow.log();
  const StepStatus merge = flow.trans().status().at(2);
  if (merge.elapsed >= std::chrono::milliseconds(500)) GTEST_SKIP() << "the machine outlasted the merge's patience";
  EXPECT_EQ(flow.rows("both"), rows_of(numbers(2)));
}

TEST(Run, AMergeJoinsSmallBatchesAndKeepsEachHopsOrder) {
  std::vector<Row> input;
  for (int n = 0; n < 1600; ++n)
    input.push_back({n, n % 3 == 0 ? Value() : fmt::format("a text outside its cell {}", n)});
  Flows flow(64);
  // The last hop is full at once, which ends the merge's wait for the hops' order.
  flow.info("<size_rowset>100</size_rowset>")
      .source("in", batch_of("n Integer, s String", input))
      .step("ways", "Dummy", "<copies>16</copies>");
  flow.step("merge", "BlockUntilStepsFinish", "<steps><step><name>ways</name><CopyNr>15</CopyNr></step></steps>");
  std::vector<std::size_t> sizes;
  flow.hop("in", "ways").hop("ways", "merge").trans().on_rows("merge", [&](std::size_t, const Batch& batch) {
    sizes.push_back(batch.rows());
  });
  ASSERT_TRUE(flow.run().success) << flow.log();
  EXPECT_GE(sizes.front(), 32);
  EXPECT_LE(*std::max_element(sizes.begin(), sizes.end()), 64);
  std::array<std::int64_t, 16> taken{};
  for (const Row& row : flow.rows("merge")) {
    const std::int64_t index = row[0].integer();
    ASSERT_EQ(row, input.at(index));
    ASSERT_EQ(index / 16, taken.at(index % 16)++);
  }
  EXPECT_EQ(flow.rows("merge").size(), 1600);
}

TEST(Run, SortedMergeToleratesDisorderOnlyBeforeASort) {
  for (const std::string next : {"SortRows", "Dummy"}) {
    const std::string keys = "<fields><field><name>n</name><ascending>Y</ascending></field></fields>";
    Flows flow;
    flow.source("a", batch_of("n Integer", {{3}, {1}, {5}})).source("b", batch_of("n Integer", {{2}, {4}}));
    flow.step("merge", "SortedMerge", keys)
        .step("next", next, keys)
        .hop("a", "merge")
        .hop("b", "merge")
        .hop("merge", "next");
    ASSERT_EQ(flow.run().success, next == "SortRows") << flow.log();
    if (next == "Dummy") continue;
    EXPECT_EQ(flow.rows("merge"), (std::vector<Row>{{2}, {3}, {1}, {4}, {5}}));
  }
}

TEST(Run, AStopOrTheDestructorEndsAnEndlessRun) {
  for (const bool calls_stop : {true, false}) {
    Flows flow;
    flow.step("in", "RowGenerator",
              "<never_ending>Y</never_ending><interval_in_ms>3600000</interval_in_ms>"
              "<row_time_field>now</row_time_field><last_time_field>before</last_time_field>");
    flow.step("out", "Dummy").hop("in", "out").trans().start();
    EXPECT_FALSE(flow.trans().wait_for(std::chrono::milliseconds(5)));
    if (!calls_stop) continue;
    flow.trans().stop();
    EXPECT_TRUE(flow.trans().wait().stopped);
  }
}

TEST(Run, EveryStepThatCannotRunIsNamedBeforeARowMoves) {
  Flows flow;
  flow.source("in", numbers(1))
      .step("a", "Mystery")
      .step("b", "Dummy", "<copies>1025</copies>")
      .hop("in", "a")
      .hop("a", "b");
  const Result result = flow.run();
  EXPECT_EQ(result.error->kind(), ErrorKind::Unsupported);
  EXPECT_TRUE(flow.logged("a: the step type 'Mystery' is not supported")) << flow.log();
  EXPECT_TRUE(flow.logged("b: the number of copies is '1025', but must be from 1 to 1024")) << flow.log();
  EXPECT_TRUE(flow.rows("in").empty());
}

}
}
