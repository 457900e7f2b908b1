#include <limits>

#include "step_xml.h"

namespace samovar::test {
namespace {

Rows output(const Batch& input, const std::string& type, const std::string& options) {
  TestFlow flow;
  return output_of(with_step(flow, input, type, options));
}

void expect_failure(TestFlow& flow, const std::string& message) {
  EXPECT_FALSE(flow.run().success);
  EXPECT_NE(flow.log().find(message), std::string::npos) << flow.log();
}

void expect_failure(const Batch& input, const std::string& type, const std::string& options,
                    const std::string& message) {
  TestFlow flow;
  expect_failure(with_step(flow, input, type, options), message);
}

TEST(GroupBy, OnlyTheResultOfAnIntegerSumCanOverflow) {
  const Value most = std::numeric_limits<std::int64_t>::max();
  EXPECT_EQ(output(batch_of("i Integer", {{most}, {1}, {-1}}), "GroupBy", grouping({}, {{"SUM", "i"}})),
            (Rows{{most}}));
  const Batch twice = batch_of("i Integer", {{most}, {most}});
  EXPECT_EQ(output(twice, "GroupBy", grouping({}, {{"AVERAGE", "i"}})), (Rows{{most}}));
  expect_failure(twice, "GroupBy", grouping({}, {{"SUM", "i"}}), "the sum of field 'i' is 18446744073709551614");
}

TEST(GroupBy, RefusesBadAggregates) {
  const Batch input = batch_of("i Integer, s String", {{1, "one"}});
  expect_failure(input, "GroupBy", grouping({}, {{"PERCENTILE", "i", "most"}}), "is 'most', not a number");
  expect_failure(input, "GroupBy", grouping({}, {{"PERCENTILE", "i", "101"}}), "101 is not between 0 and 100");
  expect_failure(input, "GroupBy", grouping({}, {{"PERCENTILE", "i", "0"}}), "is '0', not a number above 0");
  expect_failure(input, "GroupBy", grouping({}, {{"-", "i"}}), "has no type");
  expect_failure(input, "MemoryGroupBy", grouping({}, {{"STD_DEV_SAMPLE", "i"}}), "STD_DEV_SAMPLE");
  expect_failure(batch_of("d Date", {{Value()}}), "GroupBy", grouping({}, {{"CUM_SUM", "d"}}) + tag("all_rows", "Y"),
                 "the Date field 'd' cannot be accumulated");
  expect_failure(input, "GroupBy", grouping({}, {{"SUM", "s"}}), "'one'");
}

TEST(GroupBy, CountsAnEmptyStreamThatHasNoFields) {
  const std::string options = grouping({"k"}, {{"COUNT_ALL", "i"}});
  for (const char* type : {"GroupBy", "MemoryGroupBy"}) {
    EXPECT_EQ(output(Batch(make_layout({}), {}, 0), type, options), (Rows{{Value(), 0}}));
    expect_failure(Batch(make_layout({}), {}, 1), type, options, "the field 'k' is not in the rows");
  }
}

TEST(MemoryGroupBy, DeviationSkipsNulls) {
  EXPECT_EQ(output(batch_of("i Integer", {{1}, {Value()}, {5}}), "MemoryGroupBy", grouping({}, {{"STD_DEV", "i"}})),
            (Rows{{2.0}}));
}

TEST(Denormaliser, RefusesBadTargets) {
  const auto summing = [](const std::string& type) {
    const std::string target = tag("field_name", "v") + tag("key_value", "a") + tag("target_name", "t") +
                               tag("target_type", type) + tag("target_aggregation_type", "SUM");
    return tag("key_field", "k") + tag("fields", tag("field", target));
  };
  const Batch input = batch_of("k String, v Integer", {{"a", 1}});
  expect_failure(input, "Denormaliser", summing("None"), "the target field 't' has no type");
  expect_failure(input, "Denormaliser", summing("Timestamp"), "the Timestamp field 't' cannot be a sum");
}

TEST(Denormaliser, RanksNumbersAsNumbersAndJoinsLaterNulls) {
  const auto target = [](const std::string& aggregation) {
    return tag("field", tag("field_name", "v") + tag("key_value", "a") + tag("target_name", aggregation) +
                            tag("target_type", "String") + tag("target_aggregation_type", aggregation));
  };
  const Batch input = batch_of("k String, v Integer", {{"a", Value()}, {"a", 9}, {"a", Value()}, {"a", 10}});
  EXPECT_EQ(output(input, "Denormaliser",
                   tag("key_field", "k") + tag("fields", target("MAX") + target("CONCAT_COMMA") + target("COUNT_ALL"))),
            (Rows{{"10", "9,null,10", "4"}}));
}

TEST(Normaliser, ConvertsToTheTypeOfTheFirstFieldWithoutLoss) {
  const auto moving = [](const std::vector<std::string>& names) {
    std::string xml;
    for (const std::string& name : names)
      xml += tag("field", tag("name", name) + tag("value", name) + tag("norm", "v"));
    return tag("typefield", "t") + tag("fields", xml);
  };
  const Batch numbers = batch_of("n Number, i Integer", {{0.5, 2}});
  EXPECT_EQ(output(numbers, "Normaliser", moving({"n", "i"})), (Rows{{"n", 0.5}, {"i", 2.0}}));
  expect_failure(numbers, "Normaliser", moving({"i", "n"}), "cannot hold 0.5 from the field 'n'");
  EXPECT_EQ(
      output(batch_of("s String, n Number, b Boolean", {{"x", 2.0, true}}), "Normaliser", moving({"s", "n", "b"})),
      (Rows{{"s", "x"}, {"n", "2.0"}, {"b", "true"}}));
}

Batch with_first_field_trimmed(const Batch& rows) {
  RowMeta fields = rows.fields();
  fields[0].trim = Trim::Both;
  return rows.extended(make_layout(std::move(fields)), {});
}

TEST(MemoryGroupBy, ObeysTheTrimmingOfAKey) {
  const Batch input = with_first_field_trimmed(batch_of("k String", {{"a "}, {" a"}, {"A"}}));
  EXPECT_EQ(output(input, "MemoryGroupBy", grouping({"k"}, {{"COUNT_ANY", ""}})), (Rows{{"a ", 2}, {"A", 1}}));
}

TEST(StreamLookup, MatchesExactlyOnlyWhenItPreservesMemory) {
  const auto found = [](const std::string& preserve) {
    TestFlow flow;
    flow.source("table", with_first_field_trimmed(batch_of("k String, v Integer", {{"a", 1}, {Value(), 2}})));
    with_step(flow, batch_of("k String", {{"a "}, {""}, {Value()}}), "StreamLookup",
              lookup_of_v("Integer", "0") + tag("preserve_memory", preserve));
    return output_of(flow.hop("table", "it"));
  };
  EXPECT_EQ(found("N"), (Rows{{"a ", 1}, {"", 2}, {Value(), 2}}));
  EXPECT_EQ(found("Y"), (Rows{{"a ", 0}, {"", 0}, {Value(), 2}}));
}

TEST(StreamLookup, AnEmptyTextIsANullKeyOfAnotherType) {
  TestFlow flow;
  flow.source("table", batch_of("k Integer, v Integer", {{Value(), 2}})).hop("table", "it");
  with_step(flow, batch_of("k String", {{""}}), "StreamLookup",
            lookup_of_v("Integer", "") + tag("preserve_memory", "Y"));
  EXPECT_EQ(output_of(flow), (Rows{{"", 2}}));
}

TEST(StreamLookup, ADefaultIsReadAsDeclaredAndTakesTheTypeOfTheFieldThatIsReturned) {
  const auto given = [](const std::string& found, const std::string& declared, const std::string& text) {
    TestFlow flow;
    flow.source("table", batch_of("k Integer, v " + found, {{1, Value()}})).hop("table", "it");
    with_step(flow, batch_of("k Integer", {{2}}), "StreamLookup", lookup_of_v(declared, text));
    return output_of(flow).at(0).at(1);
  };
  EXPECT_EQ(given("Integer", "String", "-1"), Value(-1));
  EXPECT_EQ(given("String", "Number", "0"), Value("0.0"));
  EXPECT_EQ(given("String", "Integer", "n/a"), Value());
  EXPECT_EQ(given("BigNumber", "Integer", "7"), Value(Decimal(7)));
  EXPECT_EQ(given("Timestamp", "Date", "1900-01-01"), Value());
  EXPECT_EQ(given("Integer", "Timestamp", ""), Value());
}

TEST(StreamLookup, NamesTheKeyThatDoesNotConvert) {
  TestFlow flow;
  flow.source("table", batch_of("k Integer, v Integer", {{1, 10}})).hop("table", "it");
  expect_failure(with_step(flow, batch_of("k String", {{"1"}, {"two"}}), "StreamLookup", lookup_of_v("Integer", "")),
                 "'two'");
}

TEST(ClosureGenerator, StopsAtTheFiftiethAncestor) {
  const std::string options = tag("parent_id_field", "p") + tag("child_id_field", "c") + tag("distance_field", "d");
  Rows chain;
  for (int child = 1; child < 50; ++child) chain.push_back({child - 1, child});
  EXPECT_EQ(output(batch_of("p Integer, c Integer", chain), "ClosureGenerator", options).size(), 49 * 52 / 2);
  chain.push_back({49, 50});
  expect_failure(batch_of("p Integer, c Integer", chain), "ClosureGenerator", options,
                 "c = '50' has more than 49 levels");
}

TEST(UnivariateStats, DescribesNegativeValues) {
  const auto subject = [](const std::string& interpolate) {
    return tag("univariate_stats", tag("source_field_name", "i") + tag("stdDev", "N") + tag("percentile", "0.25") +
                                       tag("interpolate", interpolate));
  };
  const Batch input = batch_of("i Integer", {{-8}, {-1}, {Value()}, {-4}, {-3}});
  EXPECT_EQ(output(input, "UnivariateStats", subject("Y")), (Rows{{4.0, -4.0, -8.0, -1.0, -3.5, -7.0}}));
  EXPECT_EQ(output(input, "UnivariateStats", subject("N")), (Rows{{4.0, -4.0, -8.0, -1.0, -3.5, -6.0}}));
}

TEST(FuzzyMatch, RejectsATextThatSoundexCannotEncode) {
  TestFlow flow;
  flow.source("table", batch_of("name String", {{"Robert"}})).hop("table", "it");
  with_step(flow, batch_of("s String", {{"Müller"}, {"Rupert"}}), "FuzzyMatch",
            tag("from", "table") + tag("lookupfield", "name") + tag("mainstreamfield", "s") +
                tag("algorithm", "soundex") + tag("outputmatchfield", "match"));
  EXPECT_EQ(output_of(flow.step("rejected", "Dummy").error_hop("it", "rejected")), (Rows{{"Rupert", "Robert"}}));
  EXPECT_EQ(flow.rows("rejected"), (Rows{{"Müller"}}));
}

}
}
