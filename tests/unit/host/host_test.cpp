#include <gtest/gtest.h>

#include <filesystem>
#include <thread>

#include "samovar/builder.h"
#include "samovar/feed.h"
#include "samovar/job.h"
#include "samovar/testing.h"
#include "support/scratch.h"

namespace samovar::test {
namespace {

using namespace std::chrono_literals;

/// Injector "in" (n), then "tag" (adds ${TAG}), then "out".
TransMeta tagging() {
  TransBuilder flow("tagging");
  flow.parameter("TAG", "none");
  flow.step("in", "Injector").add("fields/field", {{"name", "n"}, {"type", "Integer"}});
  flow.step("tag", "GetVariable").add("fields/field", {{"name", "tag"}, {"variable", "${TAG}"}, {"type", "String"}});
  flow.step("out", "Dummy");
  flow.hops({"in", "tag", "out"});
  return flow.build();
}

struct Host {
  Host(Engine& engine, const TransMeta& meta) : trans(engine, meta) {
    trans.on_rows("out", [this](std::size_t, const Batch& batch) {
      for (Row& row : rows_of(batch)) rows.push_back(std::move(row));
    });
  }

  std::vector<Row> rows;
  Trans trans;
};

TEST(Feed, PushesRowsAndBatchesInOrder) {
  Engine engine;
  Host host(engine, tagging());
  Feed feed(host.trans, "in");
  host.trans.set_parameter("TAG", "<a&b>");
  host.trans.start();
  feed.push(Row{1});
  EXPECT_THROW(feed.push(Row{"text"}), Error);
  EXPECT_THROW(feed.push(batch_of("n String", {{"text"}})), Error);
  feed.push(batch_of("other Integer", {{2}, {Value()}}));
  feed.push(Row{4});
  feed.finish();
  EXPECT_THROW(feed.push(Row{5}), Error);
  ASSERT_TRUE(host.trans.wait().success);
  EXPECT_EQ(host.rows, (std::vector<Row>{{1, "<a&b>"}, {2, "<a&b>"}, {Value(), "<a&b>"}, {4, "<a&b>"}}));
  EXPECT_EQ(host.trans.status().back().counters.read, 4);
}

TEST(Feed, FlushDeliversWithoutFinishingAndATimedPushGivesUp) {
  Engine engine;
  Trans trans(engine, tagging());
  std::atomic<bool> has_arrived = false;
  std::atomic<bool> may_go_on = false;
  trans.on_rows("in", [&](std::size_t, const Batch&) {
    has_arrived = true;
    has_arrived.notify_all();
    may_go_on.wait(false);
  });
  Feed feed(trans, "in");
  trans.start();
  feed.push(Row{1});
  feed.flush();
  has_arrived.wait(false);
  int accepted = 1;
  while (feed.try_push(batch_of("n Integer", {{2}}), 1ms)) ++accepted;
  may_go_on = true;
  may_go_on.notify_all();
  feed.finish();
  ASSERT_TRUE(trans.wait().success);
  EXPECT_EQ(trans.status().back().counters.read, accepted);
}

TEST(Feed, DroppedWithoutFinishFailsTheRun) {
  Engine engine;
  Trans trans(engine, tagging());
  {
    Feed feed(trans, "in");
    trans.start();
    feed.push(Row{1});
  }
  EXPECT_EQ(trans.wait().error->step(), "in");
  EXPECT_THROW(Feed(trans, "out"), Error);
}

TEST(Host, ACallbackThatThrowsFailsItsRunAndUnblocksThePusher) {
  Engine engine;
  Trans trans(engine, tagging());
  trans.on_rows("out", [](std::size_t, const Batch&) { throw std::logic_error("not today"); });
  Feed feed(trans, "in");
  trans.start();
  const Batch one = batch_of("n Integer", {{1}});
  EXPECT_THROW(while (true) feed.push(one), Error);
  EXPECT_STREQ(trans.wait().error->what(), "out: not today");
}

TEST(Host, ALogSinkThatThrowsFailsItsRunOnly) {
  struct Broken : LogSink {
    void write(const LogLine& line) override {
      if (line.subject != "tagging") throw std::runtime_error("the log is full");
    }
  };
  Engine engine;
  Trans trans(engine, tagging());
  trans.set_log(std::make_shared<Broken>(), LogLevel::Debug);
  EXPECT_EQ(trans.run().error->cause(), "the log is full");
  EXPECT_TRUE(Trans(engine, tagging()).run().success);
}

TEST(Host, RunsAJobBuiltInCode) {
  const Scratch folder;
  JobBuilder flow("job");
  flow.parameter("FILE");
  flow.entry("look", "FILE_EXISTS", {{"filename", "${FILE}"}});
  flow.entry("make", "CREATE_FILE", {{"filename", "${FILE}"}});
  flow.hop("START", "look");
  flow.hop("look", "make", JobHop::When::Failure);
  Engine engine;
  Job job(engine, flow.build());
  job.set_parameter("FILE", folder.path("made"));
  job.start();
  EXPECT_TRUE(job.wait().success);
  EXPECT_EQ(folder.files(), std::vector<std::string>{"made"});
}

std::ptrdiff_t count_in(const char* folder) { return std::distance(std::filesystem::directory_iterator(folder), {}); }

TEST(Host, TwoHundredRunsAtOnceShareNothing) {
  enum Fate { Succeeds, Fails, IsStopped, IsDropped };
  Engine engine({.batch_rows = 7});
  const TransMeta meta = tagging();
  const std::ptrdiff_t descriptors = count_in("/proc/self/fd");
  std::atomic<int> started = 0;
  const auto one_run = [&](int number) {
    const int fate = number % 4;
    Host host(engine, meta);
    host.trans.set_parameter("TAG", std::to_string(number));
    if (fate == Fails) host.trans.on_rows("tag", [](std::size_t, const Batch&) { throw 42; });
    Feed feed(host.trans, "in");
    host.trans.start();
    ++started;
    started.notify_all();
    for (int seen = started; seen < 200; seen = started) started.wait(seen);
    try {
      for (int n = 0; n < 100; ++n) {
        if (n == 50 && fate == IsStopped) host.trans.stop();
        if (n == 50 && fate == IsDropped) return;
        feed.push(Row{n});
      }
      feed.finish();
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::Stopped);
    }
    const Result& result = host.trans.wait();
    EXPECT_EQ(result.success, fate == Succeeds);
    EXPECT_EQ(result.stopped, fate == IsStopped);
    if (fate != Succeeds) return;
    ASSERT_EQ(host.rows.size(), 100U);
    EXPECT_EQ(host.rows.back(), (Row{99, std::to_string(number)}));
  };
  std::vector<std::jthread> hosts;
  for (int number = 0; number < 200; ++number) hosts.emplace_back(one_run, number);
  hosts.clear();
  EXPECT_EQ(count_in("/proc/self/fd"), descriptors);
  EXPECT_FALSE(engine.variables().find("TAG"));
}

}
}
