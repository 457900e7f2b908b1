#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "fixture.h"
#include "samovar/testing.h"

namespace samovar::test {
namespace {

using Rows = std::vector<Row>;

struct FileSteps : testing::Test {
  TestFlow& new_flow() { return flow.emplace(EngineOptions{.base_directory = scratch.path()}); }
  TestFlow& feed(const Batch& rows, const std::string& type, const std::string& options) {
    return new_flow().source("in", rows).step("step", type, options).hop("in", "step");
  }
  Rows result_of(TestFlow& ready) {
    EXPECT_TRUE(ready.run().success) << ready.log();
    return ready.rows("step");
  }
  std::string failure_of(TestFlow& ready) {
    const Result result = ready.run();
    return result.error ? result.error->what() : "no failure";
  }

  Scratch scratch;
  std::optional<TestFlow> flow;
};

std::string tag(const std::string& name, const std::string& content) {
  return "<" + name + ">" + content + "</" + name + ">";
}

std::string as_written(std::string text, const std::string& separator, const std::string& enclosure, bool is_forced) {
  const bool is_marked =
      (is_forced && !text.empty()) || has(text, enclosure) || (!separator.empty() && has(text, separator));
  if (enclosure.empty() || !(is_marked || has(text, "\n") || has(text, "\r"))) return text;
  for (auto at = text.find(enclosure); at != std::string::npos; at = text.find(enclosure, at + 2 * enclosure.size())) {
    text.insert(at, enclosure);
  }
  return enclosure + text + enclosure;
}

TEST_F(FileSteps, LinesAgreeWithAPlainWriter) {
  std::mt19937 random(3);
  for (const auto& [separator, enclosure, is_forced] :
       std::vector<std::tuple<std::string, std::string, bool>>{{",", "\"", false},
                                                               {",", "\"", true},
                                                               {"||", "''", false},
                                                               {"||", "''", true},
                                                               {"", "\"", false},
                                                               {",", "", true},
                                                               {"|,|,|,|,|", "'", false}}) {
    Rows rows(3000);
    std::string expected;
    for (Row& row : rows) {
      for (int field = 0; field < 3; ++field) {
        std::string text(random() % 70, 'a');
        for (auto marks = text.empty() ? 0 : random() % 3; marks > 0; --marks) {
          text.replace(random() % text.size(), 1, 1 + random() % 2, ",\"|'\n\rb"[random() % 7]);
        }
        row.push_back(text.empty() ? Value() : text);
        expected += as_written(text, separator, enclosure, is_forced) + (field < 2 ? separator : "\r\n");
      }
    }
    result_of(feed(batch_of("a String, b String, c String", rows), "TextFileOutput",
                   tag("separator", separator) + tag("enclosure", enclosure) + tag("enclosure_fix_disabled", "N") +
                       tag("enclosure_forced", is_forced ? "Y" : "N") + tag("format", "DOS") +
                       tag("file", tag("name", "out"))));
    EXPECT_TRUE(scratch.read("out") == expected) << separator << " " << enclosure;
  }
}

TEST_F(FileSteps, RowsMayNameMoreFilesThanCanBeOpen) {
  Rows rows;
  for (int index = 0; index < 3000; ++index) rows.push_back({index % 1500});
  const Result result = feed(batch_of("n Integer", rows), "TextFileOutput",
                             tag("header", "Y") + tag("fileNameInField", "Y") + tag("fileNameField", "n"))
                            .run();
  EXPECT_EQ(result.files.size(), 1500) << flow->log();
  EXPECT_EQ(scratch.files().size(), 1500);
  EXPECT_EQ(scratch.read("7") + scratch.read("1499"), "n\n7\n7\nn\n1499\n1499\n");
}

TEST_F(FileSteps, TheRowsBeforeABadLazyValueAreWrittenAndPassedOn) {
  scratch.write("in", "1\n2\nx\n4\n");
  new_flow()
      .step("in", "CsvInput",
            tag("filename", "in") + tag("separator", ",") + tag("lazy_conversion", "Y") +
                tag("fields", tag("field", tag("name", "n") + tag("type", "Integer"))))
      .step("step", "TextFileOutput", tag("file", tag("name", "out")))
      .step("next", "Dummy")
      .hop("in", "step")
      .hop("step", "next");
  EXPECT_TRUE(has(failure_of(*flow), "line 3"));
  EXPECT_EQ(flow->rows("step"), (Rows{{1}, {2}}));
}

TEST_F(FileSteps, WhatACsvFileGaveIsWrittenAsKettleDoes) {
  scratch.write("in", "1.2345, 2020-1-2 \n,\n");
  const auto copy = [&](const char* is_lazy) {
    const auto fields = [](const std::string& number, const std::string& date) {
      return tag("fields",
                 tag("field", tag("name", "n") + tag("type", "Number") + number) +
                     tag("field", tag("name", "d") + tag("type", "Date") + tag("format", "yyyy-MM-dd") + date));
    };
    result_of(new_flow()
                  .step("in", "CsvInput",
                        tag("filename", "in") + tag("separator", ",") + tag("lazy_conversion", is_lazy) +
                            fields(tag("format", "#.#"), tag("trim_type", "both")))
                  .step("step", "TextFileOutput",
                        tag("separator", "|") + tag("file", tag("name", "out")) +
                            fields(tag("format", "0.00") + tag("length", "3"), ""))
                  .hop("in", "step"));
    return scratch.read("out");
  };
  EXPECT_EQ(copy("N"), "1.2345|2020-01-02\n|\n");
  EXPECT_EQ(copy("Y"), "1.2345|2020-01-02\n   |\n");
}

TEST_F(FileSteps, CopiesThatShareAFileMustAppend) {
  const Batch rows = batch_of("n Integer", {{1}, {1}});
  const auto options = [](const char* appends) {
    return tag("copies", "2") + tag("header", "Y") + tag("file", tag("name", "out") + tag("append", appends));
  };
  EXPECT_TRUE(has(failure_of(feed(rows, "TextFileOutput", options("N"))), "let them append"));
  EXPECT_EQ(scratch.files(), Names{});
  result_of(feed(rows, "TextFileOutput", options("Y")));
  EXPECT_EQ(scratch.read("out"), "n\n1\n1\n");
}

TEST_F(FileSteps, AFileNameGetsItsParts) {
  result_of(feed(batch_of("n Integer", {{1}}), "TextFileOutput",
                 tag("file", tag("name", "a") + tag("extention", "csv") + tag("split", "Y") + tag("add_date", "Y") +
                                 tag("SpecifyFormat", "Y") + tag("date_time_format", "-G"))));
  EXPECT_EQ(scratch.files(), Names{"a-AD_0.csv"});
}

TEST_F(FileSteps, ASourceThatWaitsForAPipeCanBeStopped) {
  ASSERT_EQ(mkfifo(scratch.path("pipe").c_str(), 0600), 0);
  new_flow().source("in", batch_of("name String", {{"pipe"}}));
  flow->step("step", "LoadFileInput", tag("IsInFields", "Y") + tag("DynamicFilenameField", "name")).hop("in", "step");
  flow->trans().start();
  const std::ofstream silent_writer(scratch.path("pipe"));  // opens once the step has
  flow->trans().stop();
  EXPECT_TRUE(flow->trans().wait().stopped);
}

const std::string exec_options = tag("processfield", "command") + tag("resultfieldname", "out") +
                                 tag("exitvaluefieldname", "status") + tag("outputlinedelimiter", "|");

TEST_F(FileSteps, AProcessMayFillBothPipesLackAShebangOrBeKilled) {
  const std::string script =
      scratch.write("script", "head -c 300000 /dev/zero >&2; cat; printf 'a\\r\\nb\\rc'; kill $$");
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  EXPECT_EQ(result_of(feed(batch_of("command String", {{"./script"}}), "ExecProcess", exec_options)),
            (Rows{{"./script", "a|b|c", 143}}));
}

TEST_F(FileSteps, AStopEndsAProcessWithItsChildren) {
  ASSERT_EQ(mkfifo(scratch.path("alive").c_str(), 0600), 0);
  scratch.write("script", "(trap '' TERM; exec sleep 3600 >alive) & wait");
  feed(batch_of("command String", {{"sh script"}}), "ExecProcess", exec_options).trans().start();
  std::ifstream alive(scratch.path("alive"));
  flow->trans().stop();
  EXPECT_TRUE(flow->trans().wait().stopped);
  EXPECT_EQ(alive.get(), EOF);  // blocks for as long as the grandchild lives
}

TEST_F(FileSteps, ACubeKeepsEveryTypeAndDamageIsNamed) {
  const Rows rows{{"é", -1, 0.5, *Decimal::parse("1.50"), true, Value::of_date(-1), Timestamp{-2, 999'000'001},
                   Value::of_bytes(Type::Binary, "\xFF")},
                  Row(8)};
  const std::string file = tag("file", tag("name", "cube"));
  result_of(feed(batch_of("s String, i Integer, n Number, g BigNumber, b Boolean, d Date, t Timestamp, y Binary", rows),
                 "CubeOutput", file));
  const auto reader = [&]() -> TestFlow& {
    return new_flow().step("step", "CubeInput", file + tag("GUI", tag("draw", "Y")));
  };
  EXPECT_EQ(result_of(reader()), rows);
  result_of(feed(batch_of("s String", {{"not a cube"}}), "TextFileOutput", file + tag("compression", "GZip")));
  std::filesystem::rename(scratch.path("cube.gz"), scratch.path("cube"));
  EXPECT_TRUE(has(failure_of(reader()), "cube is not a cube file"));
}

TEST_F(FileSteps, PropertiesReadBackAndIniValuesReferToEachOther) {
  const auto read = [&](const std::string& type) -> TestFlow& {
    const auto field = [](const std::string& part) { return tag("field", tag("name", part) + tag("column", part)); };
    return new_flow().step("step", "PropertyInput",
                           tag("file_type", type) + tag("file", tag("name", "a")) + tag("GUI", tag("draw", "Y")) +
                               tag("fields", field("key") + field("value")));
  };
  const Rows rows{{" a=b", " é\\😀\n#"}, {"#k", "v "}};
  result_of(
      feed(batch_of("k String, v String", rows), "PropertyOutput",
           tag("keyfield", "k") + tag("valuefield", "v") + tag("comment", "x\ny=z") + tag("file", tag("name", "a"))));
  EXPECT_EQ(result_of(read("property")), rows);

  scratch.write("a", "\xEF\xBB\xBF[s]\r\na=1\r\n[t]\r\nb=${s/a}${c}${X}\r\nc:2\r\n");
  EXPECT_EQ(result_of(read("ini")), (Rows{{"a", "1"}, {"b", "12${X}"}, {"c", "2"}}));
  scratch.write("a", "[s]\na=${a}");
  EXPECT_TRUE(has(failure_of(read("ini")), "'s/a' refers to itself"));
}

TEST_F(FileSteps, AFileNameThatIsNotUtf8NeverBecomesAString) {
  scratch.write("caf\xE9", "");
  new_flow().step("step", "GetFileNames", tag("file", tag("name", ".")) + tag("GUI", tag("draw", "Y")));
  EXPECT_TRUE(has(failure_of(*flow), "/caf' is not UTF-8"));
}

TEST_F(FileSteps, AFileSurvivesBeingItsOwnTarget) {
  scratch.write("a", "\xE9");
  const Batch names = batch_of("name String", {{"a"}});
  for (const char* operation : {"copy", "move"}) {
    result_of(feed(names, "ProcessFiles",
                   tag("sourcefilenamefield", "name") + tag("targetfilenamefield", "name") +
                       tag("operation_type", operation) + tag("overwritetargetfile", "Y")));
  }
  result_of(feed(names, "ChangeFileEncoding",
                 tag("filenamefield", "name") + tag("targetfilenamefield", "name") + tag("sourceencoding", "latin1") +
                     tag("targetencoding", "UTF-8")));
  EXPECT_EQ(scratch.read("a"), "é");
}

}
}
