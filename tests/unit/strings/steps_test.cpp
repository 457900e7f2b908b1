#include <gmock/gmock.h>

#include "samovar/testing.h"

namespace samovar::test {
namespace {

using testing::HasSubstr;
using Rows = std::vector<Row>;

struct Outcome {
  Rows rows;
  std::string error;
  std::string log;
};

Outcome run_step(const std::string& type, const std::string& options, const Batch& input) {
  TestFlow flow;
  flow.source("in", input).step("step", type, options).hop("in", "step");
  const Result result = flow.run();
  return {flow.rows("step"), result.error ? result.error->what() : "", flow.log()};
}

Outcome filter_by(const std::string& condition) {
  constexpr std::int64_t day = 86'400'000;
  return run_step("FilterRows", "<condition><![CDATA[" + condition + "]]></condition>",
                  batch_of("id Integer, name String, code String, day Date, ok Boolean",
                           {{1, "Ann", "9", Value::of_date(day / 2), true},
                            {2, "O'Neil", "10", Value::of_date(10 * day), false},
                            {3, {}, "x", {}, {}}}));
}

TEST(FilterRows, ReadsTheTextForm) {
  const std::pair<const char*, const char*> cases[] = {
      {"id > 1.5", "23"},
      {"id = 1 OR id = 2 AND name = 'Ann'", "1"},
      {"(id == 1 || id != 3) && NOT name = \"Ann\"", "2"},
      {"name = 'O''Neil'", "2"},
      {"[name] is  not null xor id>=2", "13"},
      {"name LIKE 'A%' or name is null", "13"},
      {"id NOT IN (1, 3)", "2"},
      {"id in list '1;2' and id between -1 and 1", "1"},
      {"day >= '1970-01-05'", "2"},
      {"ok = true", "1"},
      {"name < code", "3"},
      {"id < 3 AND code > 9", "2"},
      {"id = 3 OR code STARTS WITH 1", "23"},
  };
  for (const auto& [condition, expected] : cases) {
    const Outcome outcome = filter_by(condition);
    std::string ids;
    for (const Row& row : outcome.rows) ids += std::to_string(row[0].integer());
    EXPECT_EQ(ids + outcome.error, expected) << condition;
  }
}

TEST(FilterRows, SaysWhereATextConditionGoesWrong) {
  EXPECT_THAT(filter_by("id > 1 name").error, HasSubstr("expected AND, OR or the end at 'name'"));
  EXPECT_THAT(filter_by("name = 'Ann").error, HasSubstr("expected a closing '"));
  EXPECT_THAT(filter_by("id >").error, HasSubstr("expected a value or a field's name at its end"));
  EXPECT_THAT(filter_by(std::string(100'000, '(')).error, HasSubstr("at most 100 levels"));
}

TEST(FilterRows, FailsAtTheFirstRowThatATestCannotDecide) {
  const Outcome outcome = filter_by("code > 0");
  EXPECT_EQ(outcome.rows.size(), 2U);
  EXPECT_THAT(outcome.error, HasSubstr("'x'"));
}

TEST(FilterRows, ReadsTheOldestForm) {
  const auto key = [](const std::string& value) {
    return "<key><name>n</name><condition>=</condition><value>" + value + "</value></key>";
  };
  const Batch input = batch_of("n Integer", {{1}, {2}, {3}});
  EXPECT_EQ(run_step("FilterRows", "<compare>" + key("1") + key("3") + "</compare>", input).rows, (Rows{{1}, {3}}));
}

TEST(FilterRows, TakesEachRowsPatternFromAField) {
  Rows input;
  for (int row = 0; row < 2400; ++row) input.push_back({"7", row % 2 == 0 ? "[0-7]" : std::to_string(row)});
  EXPECT_EQ(
      run_step("FilterRows", "<condition>s REGEXP pattern</condition>", batch_of("s String, pattern String", input))
          .rows.size(),
      1201);
}

TEST(StringOperations, ReadsTheWordsOfSpoonInOtherLanguages) {
  const auto changed = [](const std::string& options, const char* text) {
    return run_step("StringOperations",
                    "<fields><field><in_stream_name>s</in_stream_name>" + options + "</field></fields>",
                    batch_of("s String", {{text}}))
        .rows.at(0)
        .at(0);
  };
  EXPECT_EQ(changed("<init_cap>S</init_cap>", "são JOÃO"), "São João");
  EXPECT_EQ(changed("<init_cap>是</init_cap>", "o'NEIL 2ND_a-b"), "O'Neil 2nd_a-B");
  EXPECT_EQ(
      changed("<trim_type>les deux</trim_type><lower_upper>majuscule</lower_upper><digits>aucun</digits>", " a1 "),
      "A1");
  EXPECT_EQ(changed("<digits>solo</digits>", "路１2号"), "１2");
}

TEST(FieldSplitter, WithoutADelimiterTheFirstFieldTakesAll) {
  const Outcome outcome =
      run_step("FieldSplitter",
               "<splitfield>s</splitfield><fields><field><name>a</name></field><field><name>b</name></field></fields>",
               batch_of("s String", {{"x,y"}}));
  EXPECT_EQ(outcome.rows, (Rows{{"x,y", {}}}));
}

TEST(FieldSplitter, KeepsTheTextAfterAnUnbalancedEnclosure) {
  const Outcome outcome = run_step("FieldSplitter",
                                   "<splitfield>s</splitfield><delimiter>,</delimiter><enclosure>\"</enclosure>"
                                   "<fields><field><name>a</name></field><field><name>b</name></field></fields>",
                                   batch_of("s String", {{R"(1,5" disk,black)"}, {R"("a,""b",c)"}, {R"(1"x2"x3",d)"}}));
  EXPECT_EQ(outcome.rows, (Rows{{"1", R"(5" disk,black)"}, {R"("a,""b")", "c"}, {R"(1"x2"x3")", "d"}}));
}

TEST(Sequence, FailsRatherThanWrapRoundOrGuessAStart) {
  const Batch input = batch_of("n Integer", {{1}, {2}});
  const Outcome outcome = run_step("Sequence", "<start_at>9223372036854775807</start_at>", input);
  EXPECT_EQ(outcome.rows, (Rows{{1, std::int64_t{INT64_MAX}}}));
  EXPECT_THAT(outcome.error, HasSubstr("run out of Integers"));
  EXPECT_THAT(run_step("Sequence", "<start_at>${UNSET}</start_at>", input).error, HasSubstr("'${UNSET}'"));
}

TEST(RegexEval, NamesTheStepOfARunawayExpression) {
  const Outcome outcome =
      run_step("RegexEval", "<script>(a+)+[bc]</script><matcher>s</matcher><resultfieldname>r</resultfieldname>",
               batch_of("s String", {{std::string(60, 'a')}}));
  EXPECT_THAT(outcome.error, HasSubstr("step: the regular expression '(a+)+[bc]' ran away"));
}

TEST(StringCut, NeverSplitsACharacter) {
  const auto line = [](const std::string& from, const std::string& to) {
    return "<field><in_stream_name>s</in_stream_name><out_stream_name>part</out_stream_name><cut_from>" + from +
           "</cut_from><cut_to>" + to + "</cut_to></field>";
  };
  EXPECT_EQ(
      run_step("StringCut", "<fields>" + line("0", "2") + line("2", "9") + "</fields>", batch_of("s String", {{"a😀b"}}))
          .rows,
      (Rows{{"a😀b", "a", "😀b"}}));
}

TEST(SampleRows, TakesOverlappingRangesAndWarnsOfWhatItIgnores) {
  const Outcome outcome =
      run_step("SampleRows", "<linesrange>3,2..3, 1</linesrange>", batch_of("n Integer", {{1}, {2}, {3}, {4}}));
  EXPECT_EQ(outcome.rows, (Rows{{2}, {3}}));
  EXPECT_THAT(outcome.log, HasSubstr("' 1' is ignored"));
}

TEST(CloneRow, FailsAtANullCount) {
  const Outcome outcome = run_step("CloneRow", "<nrcloneinfield>Y</nrcloneinfield><nrclonefield>n</nrclonefield>",
                                   batch_of("n Integer", {{1}, {Value()}, {0}}));
  EXPECT_EQ(outcome.rows, (Rows{{1}, {1}}));
  EXPECT_THAT(outcome.error, HasSubstr("field 'n' is null"));
}

}
}
