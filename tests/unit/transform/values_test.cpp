#include <gtest/gtest.h>

#include <set>

#include "samovar/sdk/regex.h"
#include "samovar/testing.h"
#include "support/scratch.h"

namespace samovar::test {
namespace {

using Rows = std::vector<Row>;

std::string fields(const std::vector<std::string>& items) {
  std::string xml;
  for (const std::string& item : items) xml += "<field>" + item + "</field>";
  return "<fields>" + xml + "</fields>";
}

void expect_failure(const std::string& type, const std::string& options, const Batch& input, const std::string& cause) {
  TestFlow flow;
  const Result result = flow.source("in", input).step("step", type, options).hop("in", "step").run();
  const std::string message = result.error ? result.error->what() : "it succeeded";
  EXPECT_NE(message.find(cause), std::string::npos) << message;
}

TEST(IfNull, AnEmptyStringNeverEntersAnotherType) {
  EXPECT_EQ(run_step("IfNull", "<setEmptyStringAll>Y</setEmptyStringAll>", batch_of("s String, n Integer", {{{}, {}}})),
            (Rows{{"", {}}}));
}

TEST(Nulls, ReplacingOneLeavesTheLazyTextOfItsNeighbours) {
  const Scratch folder;
  TestFlow flow;
  flow.step("read", "CsvInput",
            "<filename>" + folder.write("in.csv", "yes;a\n;b\nno;c\n") +
                "</filename><separator>;</separator><header>N</header><lazy_conversion>Y</lazy_conversion>" +
                fields({"<name>flag</name><type>Boolean</type>", "<name>s</name><type>String</type>"}))
      .step("fill", "IfNull", "<selectFields>Y</selectFields>" + fields({"<name>flag</name><value>true</value>"}))
      .step("clear", "NullIf", fields({"<name>flag</name><value>N</value>"}))
      .step("write", "TextFileOutput",
            "<separator>;</separator><header>N</header><file><name>" + folder.path("out") + "</name></file>");
  ASSERT_TRUE(flow.hop("read", "fill").hop("fill", "clear").hop("clear", "write").run().success) << flow.log();
  EXPECT_EQ(folder.read("out"), "yes;a\nY;b\n;c\n");
}

TEST(ValueMapper, ABadTargetFailsOnlyTheRowsThatNeedIt) {
  const std::string options =
      "<field_to_use>n</field_to_use>" + fields({"<source_value>1</source_value><target_value>10</target_value>",
                                                 "<source_value>2</source_value><target_value>two</target_value>"});
  EXPECT_EQ(run_step("ValueMapper", options, batch_of("n Integer", {{1}, {3}})), (Rows{{10}, {3}}));
  expect_failure("ValueMapper", options, batch_of("n Integer", {{2}}), "'two'");
}

TEST(SetValue, MismatchesAreNamed) {
  const Batch input = batch_of("s String, n Integer", {{"a", 1}});
  expect_failure("SetValueField", fields({"<name>s</name><replaceby>n</replaceby>"}), input,
                 "the String field 's' cannot take the value of the Integer field 'n'");
  expect_failure("SetValueConstant", fields({"<name>s</name>", "<name>S</name>"}), input, "listed twice");
}

TEST(FieldsChangeSequence, DoesNotWrapRound) {
  expect_failure("FieldsChangeSequence", "<resultfieldName>n</resultfieldName><start>9223372036854775807</start>",
                 batch_of("s String", {{"a"}, {"a"}}), "left the range of an Integer");
}

TEST(RandomValue, TextsHaveTheirFormAndDoNotRepeat) {
  const std::pair<std::string, std::string> forms[] = {
      {"uuid", "[0-9a-f]{8}-[0-9a-f]{4}-1[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"},
      {"uuid4", "[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"},
      {"string", "[0-9a-v]{1,13}"},
      {"machmacmd5", "[0-9a-f]{32}"},
      {"machmacsha1", "[0-9a-f]{40}"}};
  for (const auto& [kind, form] : forms) {
    const Regex regex(form);
    std::set<std::string> seen;
    for (const Row& row : run_step("RandomValue", fields({"<name>r</name><type>random " + kind + "</type>"}),
                                   batch_of("n Integer", Rows(200, Row{1})))) {
      EXPECT_TRUE(regex.matches(row[1].text())) << row[1].text();
      seen.insert(row[1].text());
    }
    EXPECT_EQ(seen.size(), 200) << kind;
  }
}

TEST(SystemInfo, AnUnknownTypeIsRefused) {
  expect_failure("SystemInfo", fields({"<name>x</name><type>moon phase</type>"}), batch_of("n Integer", {{1}}),
                 "moon phase");
}

TEST(MailValidator, TakesAddressLiteralsAndRefusesTheServerCheck) {
  const std::string options = "<emailfield>s</emailfield><resultfieldname>ok</resultfieldname>";
  const Batch input = batch_of("s String", {{"a@[10.0.0.1]"}, {"a@[10.0.0.256]"}, {"a@b.museum"}});
  EXPECT_EQ(run_step("MailValidator", options, input),
            (Rows{{"a@[10.0.0.1]", true}, {"a@[10.0.0.256]", false}, {"a@b.museum", true}}));
  expect_failure("MailValidator", options + "<smtpCheck>Y</smtpCheck>", input, "asking mail servers");
}

TEST(Validator, NamesFieldValueAndRule) {
  expect_failure(
      "Validator",
      "<validator_field><name>n</name><data_type>Number</data_type><max_value>2.5</max_value></validator_field>",
      batch_of("n Integer", {{2}, {3}}), "field 'n': '3' is above the maximum '2.5'");
}

TEST(Validator, ABadLimitFailsBeforeARowMoves) {
  TestFlow flow;
  flow.source("in", batch_of("n Integer", {{1}}))
      .step(
          "step", "Validator",
          "<validator_field><name>n</name><data_type>Number</data_type><max_value>many</max_value></validator_field>");
  EXPECT_FALSE(flow.hop("in", "step").run().success);
  EXPECT_TRUE(flow.rows("in").empty());
  EXPECT_NE(flow.log().find("'many'"), std::string::npos) << flow.log();
}

TEST(Validator, EachRuleReadsItsOwnFieldOfASharedSource) {
  const auto rule = [](const std::string& name) {
    return "<validator_field><name>" + name + "</name><is_sourcing_values>Y</is_sourcing_values>" +
           "<sourcing_step>list</sourcing_step><sourcing_field>" + name + "</sourcing_field></validator_field>";
  };
  TestFlow flow;
  flow.source("in", batch_of("s String, n Integer", {{"a", 1}, {"a", 2}, {"b", 1}}))
      .source("list", batch_of("s String, n Integer", {{"a", 1}}))
      .step("step", "Validator", rule("s") + rule("n"))
      .step("bad", "Dummy");
  ASSERT_TRUE(flow.hop("in", "step").hop("list", "step").error_hop("step", "bad").run().success) << flow.log();
  EXPECT_EQ(flow.rows("step"), (Rows{{"a", 1}}));
  EXPECT_EQ(flow.rows("bad").size(), 2);
}

TEST(Validator, ASourceStepThatIsTurnedOffIsOrdinaryInput) {
  TestFlow flow;
  flow.source("in", batch_of("n Integer", {{1}}))
      .step("step", "Validator", "<validator_field><name>n</name><sourcing_step>in</sourcing_step></validator_field>");
  ASSERT_TRUE(flow.hop("in", "step").run().success) << flow.log();
  EXPECT_EQ(flow.rows("step"), (Rows{{1}}));
}

TEST(Validator, RejectsARowForEachRuleUpToTheHopsLimit) {
  const auto rule = [](const std::string& code, const std::string& limit) {
    return "<validator_field><name>n</name><data_type>Integer</data_type><error_code>" + code + "</error_code>" +
           limit + "</validator_field>";
  };
  for (const std::size_t batch_rows : {1, 2, 4096}) {
    TestFlow flow({.batch_rows = batch_rows});
    flow.source("in", batch_of("n Integer", {{9}, {1}, {5}, {2}, {9}, {3}}))
        .step("step", "Validator",
              "<validate_all>Y</validate_all>" + rule("a", "<max_value>4</max_value>") +
                  rule("b", "<max_value>6</max_value>"))
        .step("bad", "Dummy");
    flow.hop("in", "step").error_hop("step", "bad", "<codes_valuename>c</codes_valuename><max_errors>3</max_errors>");
    EXPECT_FALSE(flow.run().success);
    EXPECT_EQ(flow.rows("step"), (Rows{{1}, {2}}));
    EXPECT_EQ(flow.rows("bad"), (Rows{{9, "a"}, {9, "b"}, {5, "a"}, {9, "a"}}));
  }
}

TEST(CheckSum, KeepsTheOrderOfALargeBatch) {
  Rows input(3000, Row{"a"});
  input[1024] = input.back() = {"123456789"};
  const Rows sums = run_step("CheckSum", "<resultfieldName>sum</resultfieldName>", batch_of("s String", input));
  ASSERT_EQ(sums.size(), input.size());
  for (const Row& row : sums) ASSERT_EQ(row[1].integer(), row[0] == "a" ? 0xE8B7BE43 : 0xCBF43926);
}

TEST(CheckSum, CountsTheBytesOfTheDefaultEncoding) {
  TestFlow flow;
  flow.engine().variables().set("file.encoding", "ISO-8859-1");
  flow.source("in", batch_of("s String", {{"é"}, {"a"}}))
      .step("step", "CheckSum", "<checksumtype>ADLER32</checksumtype><resultfieldName>sum</resultfieldName>");
  ASSERT_TRUE(flow.hop("in", "step").run().success) << flow.log();
  EXPECT_EQ(flow.rows("step"), (Rows{{"é", 0x00EA00EA}, {"a", 0x00620062}}));
}

}
}
