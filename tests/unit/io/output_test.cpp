#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "fixture.h"

namespace samovar::test {
namespace {

namespace fs = std::filesystem;
using Output = WithFiles;
constexpr WriteMode append{.append = true};

/// Stands in for a disk that is full.
class SizeLimit {
 public:
  explicit SizeLimit(rlim_t bytes) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit lower{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lower);
  }
  ~SizeLimit() { setrlimit(RLIMIT_FSIZE, &before_); }

 private:
  rlimit before_{};
};

TEST_F(Output, AppearsWhenFinishedAndCommitLeavesNothingElse) {
  scratch.write("a", "old");
  const auto sink = start("a", std::string(100'000, 'x'));
  EXPECT_EQ(scratch.read("a"), "old");
  sink->finish();
  EXPECT_EQ(scratch.read("a").size(), 100'000);
  EXPECT_EQ(files.list(scratch.path(), false).size(), 1);
  start("abandoned", "x")->park();
  journal.commit();
  EXPECT_EQ(scratch.files(), Names{"a"});
}

TEST_F(Output, RollBackUndoesEveryKindOfChange) {
  scratch.write("replaced", "old");
  scratch.write("log", "1");
  for (const char* name : {"replaced", "new"}) {
    publish(name, "first");
    publish(name, "second");
    publish(name, "more", append);
  }
  publish("log", "2", append);
  publish("log", "3", append);
  publish("new log", "1", append);
  EXPECT_EQ(scratch.read("log") + scratch.read("new"), "123secondmore");
  journal.roll_back();
  EXPECT_EQ(scratch.files(), (Names{"log", "replaced"}));
  EXPECT_EQ(scratch.read("log") + scratch.read("replaced"), "1old");
}

TEST_F(Output, RollBackSparesWhatOthersWrote) {
  Files other_run(resolver, engine.registry(), nullptr);
  scratch.write("log", "1");
  for (const auto& [name, mode] : {std::pair{"log", append}, std::pair{"table", WriteMode{}}}) {
    publish(name, "ours", mode);
    const auto sink = other_run.write(scratch.path(name), mode);
    sink->write("theirs");
    sink->finish();
  }
  files.keep_outputs_after_failure();
  publish("rejects", "why");
  EXPECT_TRUE(fails_with("log keeps what this run added", [&] { journal.roll_back(); }));
  EXPECT_EQ(scratch.read("log") + " " + scratch.read("table") + " " + scratch.read("rejects"),
            "1ourstheirs theirs why");
}

TEST_F(Output, KeepsLinksModeAndOwner) {
  const std::string real = scratch.write("real", "old");
  fs::permissions(real, fs::perms(0640));
  const uid_t owner = chown(real.c_str(), 4321, 4321) == 0 ? 4321 : geteuid();
  fs::create_symlink("real", scratch.path("soft"));
  fs::create_symlink("coming", scratch.path("dangling"));
  fs::create_hard_link(scratch.write("twin", "a long old text"), scratch.path("hard"));
  for (const char* name : {"soft", "dangling", "hard"}) publish(name, "new");

  EXPECT_EQ(scratch.read("real") + scratch.read("coming") + scratch.read("twin"), "newnewnew");
  struct stat status {};
  ASSERT_EQ(stat(real.c_str(), &status), 0);
  EXPECT_EQ(status.st_mode & 0777, 0640);
  EXPECT_EQ(status.st_uid, owner);
  journal.roll_back();
  EXPECT_EQ(scratch.read("soft") + scratch.read("twin"), "olda long old text");
  EXPECT_EQ(fs::hard_link_count(scratch.path("hard")), 2);
}

TEST_F(Output, AFullDiskIsAFailureThatLeavesTheOldContent) {
  EXPECT_TRUE(fails_with("/dev/full: No space left", [&] { files.write("/dev/full", {})->write("x"); }));
  const std::string old(900, 'o');
  scratch.write("a", old);
  const SizeLimit limit(1000);
  EXPECT_TRUE(fails_with("File too large", [&] { publish("a", std::string(100'000, 'x')); }));
  EXPECT_TRUE(fails_with("File too large", [&] { publish("a", std::string(2000, 'x')); }));  // in the final flush
  EXPECT_TRUE(fails_with("File too large", [&] { publish("a", std::string(500, 'x'), append); }));
  EXPECT_EQ(scratch.read("a"), old);
  EXPECT_EQ(scratch.files(), Names{"a"});
}

TEST_F(Output, AKilledProcessLeavesNoPartOfAFile) {
  scratch.write("a", "old");
  const auto die_while_writing = [&] {
    const std::string much(100'000, 'x');
    const std::array sinks{start("a", much), start("a", much, append), start("b", much)};
    raise(SIGKILL);
  };
  EXPECT_EXIT(die_while_writing(), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(scratch.read("a"), "old");
  // Where the file system has no nameless files, hidden ones remain, which listings pass over.
  EXPECT_EQ(files.list(scratch.path(), false).size(), 1);
}

TEST_F(Output, RivalAppendersAddWholeBlocksUnderOneHeader) {
  std::vector<std::jthread> writers;
  for (const char letter : {'a', 'b', 'c', 'd'}) {
    writers.emplace_back([this, letter] {
      const auto sink = Files(resolver, engine.registry(), nullptr).write(scratch.path("log"), append);
      sink->write("H");
      sink->end_header();
      sink->write(std::string(300'000, letter));
      sink->finish();
    });
  }
  writers.clear();
  std::string log = scratch.read("log");
  EXPECT_EQ(log.size(), 1'200'001);
  log.erase(std::unique(log.begin(), log.end()), log.end());
  std::sort(log.begin() + 1, log.end());
  EXPECT_EQ(log, "Habcd");
}

TEST_F(Output, WritersOfOneRunDoNotWipeEachOtherOut) {
  const auto idle = start("a", "");
  const auto busy = start("a", "late");
  publish("a", "rows");
  idle->finish();
  EXPECT_TRUE(fails_with("at the same time", [&] { busy->finish(); }));
  EXPECT_EQ(scratch.read("a"), "rows");

  scratch.write("b", "old");
  const auto head = start("b", "head,");
  publish("b", "body", append);
  head->finish();
  EXPECT_EQ(scratch.read("b"), "head,body");
}

TEST_F(Output, APipeIsWrittenDirectlyAndItsClosingIsAnError) {
  ASSERT_EQ(mkfifo(scratch.path("pipe").c_str(), 0600), 0);
  const auto sink = files.write(scratch.path("pipe"), {});
  auto source = files.read(scratch.path("pipe"));
  sink->write("now");
  std::string got(10, '\0');
  EXPECT_EQ(got.substr(0, source->read(got)), "now");
  source.reset();
  EXPECT_TRUE(fails_with("Broken pipe", [&] { sink->write("x"); }));
}

TEST_F(Output, MovesAcrossFileSystemsAndKeepsTheSourceIfThatFails) {
  std::string other = "/dev/shm/samovar-XXXXXX";
  if (mkdtemp(other.data()) == nullptr) GTEST_SKIP() << "no second file system";
  const std::string content(5000, 'x');
  const auto time = fs::last_write_time(scratch.write("tree/in/a", content));
  {
    const SizeLimit limit(1000);
    EXPECT_TRUE(fails_with("File too large", [&] { files.move(scratch.path("tree"), other + "/tree"); }));
  }
  EXPECT_TRUE(fs::is_empty(other));
  files.move(scratch.path("tree"), other + "/tree");
  EXPECT_EQ(scratch.files(), Names{});
  EXPECT_EQ(files.read_all(other + "/tree/in/a", 5000), content);
  EXPECT_EQ(fs::last_write_time(other + "/tree/in/a"), time);
  fs::remove_all(other);
}

}
}
