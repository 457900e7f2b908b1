#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "samovar/testing.h"

namespace samovar::test {
namespace {

using Whole = std::int64_t;

struct Computed {
  std::string text;
  Value expected;
};

std::string field_xml(std::size_t number, const std::string& text, Type type) {
  return fmt::format(
      "<formula><field_name>r{}</field_name><formula_string><![CDATA[{}]]></formula_string><value_type>{}</"
      "value_type></formula>",
      number, text, type_name(type));
}

Batch sample() {
  return batch_of("i Integer, n Number, s String, d Date, none String",
                  {{7, 2.5, "a,b c", Value::of_date(1'709'993'106'000), {}}});
}

void expect_results(const std::string& type, const std::vector<Computed>& cases) {
  for (const auto& [text, expected] : cases) {
    TestFlow flow;
    flow.source("in", sample())
        .step("step", type, field_xml(0, text, expected.is_null() ? Type::String : expected.type()))
        .hop("in", "step");
    const bool success = flow.run().success;
    EXPECT_EQ(success ? flow.rows("step").at(0).back() : Value(flow.log()), expected) << text;
  }
}

/// Without rows, only a failure before the run shows.
void expect_failures(const std::string& type, const Batch& input,
                     const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [text, message] : cases) {
    TestFlow flow;
    flow.source("in", input).step("step", type, field_xml(0, text, Type::String)).hop("in", "step");
    EXPECT_FALSE(flow.run().success) << text;
    EXPECT_NE(flow.log().find(message), std::string::npos) << flow.log();
  }
}

std::string repeated(const std::string& part, int count) {
  std::string text;
  while (count-- > 0) text += part;
  return text;
}

TEST(Formula, ComputesWhatNoCaseShows) {
  expect_results("Formula",
                 {
                     {"=-[i] + ROUND([n])", -4},
                     {"10 * 0.5 & \"\"", "5.0"},
                     {"IF([i] > 1; 1; \"x\") & IF([i] > 9; 1; \"x\") & ([i] > 9)", "1xFALSE"},
                     {"IF([i] > 9; \"never\"; [n]) * 2", 5.0},
                     {"IF([i] = 7; 1; 1 / 0)", 1},
                     {"AND([i] = 0; 1 / 0 = 1)", false},
                     {"[i] > 6.5", true},
                     {"CHOOSE(IF(ISBLANK([none]); NA(); 1); 1)", {}},
                     {"COUNT(1; \"a\"; [n]) & COUNTA(\"a\";; [none]) & COUNTBLANK(1;; [none])", "212"},
                     {"IF(IN([i]; {1; 7}); SUM(1; {2; 3 | 4; [i]}); 0)", 17},
                     {"VAR(10; 5; 3)", 13.0},
                     {"LOG(100) + N(\"x\") + N(TRUE())", 3.0},
                     {"HOUR(5 / 24) & MINUTE(\"14:30\") & DAY(\"2006-12-15\") & SECOND([d] + 1)", "530156"},
                     {"TIME(11; 125; 144) * 86400 + 0.5", 47244},
                     {"DATEDIF(DATE(1990; 2; 15); DATE(1993; 9; 15); \"m\")", 43},
                     {"DATEDIF(DATE(1993; 9; 15); DATE(1990; 2; 15); \"yd\")", -212},
                     {"PARSEDATE(\"9.3.24\"; \"d.M.yy\") & \"\"", "2024-03-09"},
                     {"AND(YESTERDAY() < TODAY(); WEEKDAY(PREVWEEKDAY(); 2) < 6)", true},
                     {"FIXED(1190.89; 1; TRUE()) & DOLLAR(190)", "1190.9$190.00"},
                     {"STRINGCOUNT(\"Apple\"; \"p\") & T(5) & ASC(\"Ａ\") & CLEAN(CHAR(9))", "2A"},
                     {"CSVTEXT(ARRAYCONCATENATE(ARRAYMID(CSVARRAY([s]); 2; 5); CSVARRAY(\"x\")); TRUE(); \"|\"; \"'\")",
                      "'b c'|'x'"},
                     {"ARRAYCONTAINS(CSVARRAY(\"1,2\"); 1; 2)", true},
                 });
}

TEST(Formula, ExplainsFailures) {
  expect_failures("Formula", sample().slice(0, 0),
                  {
                      {"VLOOKUP(1)", "there is no formula function 'VLOOKUP'"},
                      {"LEFT([s], 1)", "expected ';' or ')' at ', 1)'"},
                      {"MID([s])", "MID needs at least 3"},
                      {"\"open", "at the end"},
                      {repeated("(", 5000), "deeper than 400"},
                      {repeated("1+", 5000) + "1", "deeper than 400"},
                  });
  expect_failures("Formula", sample(),
                  {
                      {"[missing]", "missing"},
                      {"[s] + 1", "field 'r0': 'a,b c' is not a number"},
                      {"[i] > 1", "needs a Boolean field"},
                      {"CHOOSE([i]; 1)", "no value number 7"},
                      {"SQRT(-[i])", "not a finite number"},
                      {"DATE(1e15; 1; [i])", "out of range"},
                      {repeated("IN(", 40) + "[i]" + repeated(";1;2)", 40), "more than 100000 operations"},
                  });
}

TEST(Java, ComputesWhatNoCaseShows) {
  expect_results(
      "Janino",
      {
          {"Integer.MAX_VALUE + 1 /* wraps */", INT32_MIN},
          {"-9223372036854775808L / -1", INT64_MIN},
          {"(-1 >>> 28) + (1 << 33) + 017 + 0xFFFFFFFF", 31},
          {"(int) 1e20 + (byte) 200 + (long) (0.0 / 0)", INT32_MAX - 56},
          {"\"\" + 0.1f + (char) ('a' + 1) + '\\u00e9' + ('a' + 1) + none", "0.1bé98null"},
          {"0.0 / 0 != 0.0 / 0 && !(n < Double.NaN)", true},
          {"s.equalsIgnoreCase(none) || s.equals(none) || none != null && none.isEmpty()", false},
          {"(i) - 1", 6},
          {"(String) (i > 9 ? s : null)", {}},
          {"String.format(\"%2$S|%1$+07.2f|%3$x%%\", n, s, -1)", "A,B C|+002.50|ffffffff%"},
          {"new java.math.BigDecimal(0.5).pow(3).movePointRight(4).toString()", "1250"},
          {"new java.math.BigDecimal(\"18446744073709551617.9\").longValue()", 1},
          {"new java.text.DecimalFormat(\"000.0\").format(i) + Long.toString(i) + new String[] {s, \"z\"}[1]",
           "007.07z"},
          {"new java.text.SimpleDateFormat(\"d MMM\", java.util.Locale.US).format(new java.util.Date(124, 12, 1))",
           "1 Jan"},
          {"new java.math.BigDecimal(0.1) + \" \" + new java.math.BigDecimal(-1e17) + new java.math.BigDecimal(0.0)",
           "0.1000000000000000055511151231257827021181583404541015625 -1000000000000000000"},
          {"Math.floorDiv(-i, 2L)", -4},
          {"java.util.UUID.randomUUID().toString().matches(\"[0-9a-f]{8}-.{4}-4.{3}-[89ab].{3}-.{12}\")", true},
          {"java.text.Normalizer.normalize(\"é\", java.text.Normalizer.Form.NFD).replaceAll(\"\\\\p{M}\", \"\")", "e"},
          {"java.net.URLEncoder.encode(s + \"é\", \"UTF-8\")", "a%2Cb+c%C3%A9"},
          {"java.util.Arrays.asList(\"x\", s).contains(s) && !java.util.Arrays.asList(s.split(\",\")).contains(none)",
           true},
          {"String.join(\"-\", s, \"x\") + org.apache.commons.lang.StringUtils.isBlank(none)", "a,b c-xtrue"},
          {"Character.isDigit(s.charAt(0)) || Math.floorMod(-i, 4L) != 1", false},
      });
}

TEST(Java, RefusesWhatNeedsAVirtualMachineBeforeTheRun) {
  expect_failures(
      "Janino", sample().slice(0, 0),
      {
          {"org.joda.time.DateTime.now()", "the method org.joda.time.DateTime.now needs a Java virtual machine"},
          {"new java.io.File(s).getName()", "the class java.io.File"},
          {"s.getClass()", "write this logic as a plugin"},
          {"s = \"x\"", "an assignment"},
          {"s instanceof String", "instanceof"},
          {repeated("!", 5000) + "true", "deeper than 400"},
          {repeated("true?1:", 5000) + "1", "deeper than 400"},
      });
  expect_failures("Janino", sample(),
                  {
                      {"none.trim()", "NullPointerException"},
                      {"\"\" + s.equalsIgnoreCase(s) + none.equalsIgnoreCase(none)", "NullPointerException"},
                      {"s.substring(9)", "are not in 'a,b c'"},
                      {"s.split(\"(\")[0]", "("},
                      {"s * 2", "does not apply to String and int"},
                      {"i", "gives a Long, but the type String needs a String"},
                      {"\"\" + 2147483648", "not a valid int"},
                  });
}

/// A random expression over the fields a and b in both languages, with its value for each row: empty where it divides
/// by zero. Values stay small, so that decimal and Java arithmetic agree.
struct Sample {
  std::string formula;
  std::string java;
  std::vector<std::optional<Whole>> values;
};

std::optional<Whole> reference(char symbol, std::optional<Whole> a, std::optional<Whole> b) {
  if (!a || !b || (symbol == '%' && *b == 0)) return std::nullopt;
  if (symbol == '%') return (*a % *b + *b) % *b;
  if (symbol == '*') return *a * *b;
  return symbol == '+' ? *a + *b : *a - *b;
}

Sample random_sample(std::mt19937& random, const std::vector<Row>& rows, int depth) {
  Sample made;
  if (depth == 0) {
    const std::size_t leaf = random() % 3;
    const Whole number = static_cast<Whole>(random() % 4);
    made.java = leaf < 2 ? std::string(1, "ab"[leaf]) : fmt::format("{}L", number);
    made.formula = leaf < 2 ? "[" + made.java + "]" : std::to_string(number);
    for (const Row& row : rows) made.values.emplace_back(leaf < 2 ? row[leaf].integer() : number);
    return made;
  }
  const char symbol = "+-*%??"[random() % 6];
  const Sample a = random_sample(random, rows, depth - 1);
  const Sample b = random_sample(random, rows, depth - 1);
  if (symbol == '?') {
    const Sample test = random_sample(random, rows, depth - 1);
    made = {fmt::format("IF({} > 0; {}; {})", test.formula, a.formula, b.formula),
            fmt::format("({} > 0 ? {} : {})", test.java, a.java, b.java), test.values};
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (test.values[row]) made.values[row] = (*test.values[row] > 0 ? a : b).values[row];
    }
    return made;
  }
  const bool call = symbol == '%';
  made.formula = fmt::format("{}({}{}{})", call ? "MOD" : "", a.formula, call ? ';' : symbol, b.formula);
  made.java = fmt::format("{}({}{}{})", call ? "Math.floorMod" : "", a.java, call ? ',' : symbol, b.java);
  for (std::size_t row = 0; row < rows.size(); ++row)
    made.values.push_back(reference(symbol, a.values[row], b.values[row]));
  return made;
}

TEST(Expressions, AgreeWithARowByRowEvaluatorAndFailOnlyInTakenBranches) {
  std::mt19937 random(7);
  std::vector<Row> rows;
  for (int row = 0; row < 100; ++row) rows.push_back({row / 10 - 4, row % 10 - 4});
  for (int round = 0; round < 60; ++round) {
    const Sample made = random_sample(random, rows, 1 + round % 4);
    TestFlow flow;
    flow.source("in", batch_of("a Integer, b Integer", rows))
        .step("formula", "Formula", field_xml(0, fmt::format("IF(ISERR({0}); NA(); {0})", made.formula), Type::Integer))
        .step("java", "Janino", field_xml(1, made.java, Type::Integer))
        .step("bad", "Dummy")
        .hop("in", "formula")
        .hop("formula", "java")
        .error_hop("java", "bad");
    ASSERT_TRUE(flow.run().success) << flow.log();
    std::vector<Row> good;
    std::vector<Row> bad;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::optional<Whole>& value = made.values[row];
      value ? good.push_back({rows[row][0], rows[row][1], *value, *value})
            : bad.push_back({rows[row][0], rows[row][1], {}});
    }
    EXPECT_EQ(flow.rows("java"), good) << made.java;
    EXPECT_EQ(flow.rows("bad"), bad) << made.java;
  }
}

TEST(Formula, QuickQuotientsAreThoseOfDecimalDivision) {
  std::mt19937_64 random(11);
  const auto number = [&] {
    return Decimal((static_cast<Whole>(random()) >> random() % 63) | 1, static_cast<int>(random() % 8));
  };
  std::vector<Row> rows;
  while (rows.size() < 5000) rows.push_back({number(), number()});
  TestFlow flow;
  flow.source("in", batch_of("a BigNumber, b BigNumber", rows))
      .step("step", "Formula", field_xml(0, "[a]/[b]", Type::BigNumber) + field_xml(1, "[a]/[b]", Type::Number))
      .hop("in", "step");
  ASSERT_TRUE(flow.run().success) << flow.log();
  for (const Row& row : flow.rows("step")) {
    const Decimal quotient = row[0].decimal().divide(row[1].decimal(), 34, Rounding::Up);
    ASSERT_EQ(row, (Row{row[0], row[1], quotient, quotient.to_double()}));
  }
}

TEST(Formula, NumbersBecomeTheDecimalsThatJavaShows) {
  std::mt19937_64 random(13);
  std::vector<Row> rows{{0.0}, {1e7}, {0.001}, {0.1 + 0.2}};
  while (rows.size() < 5000) {
    rows.push_back(
        {Decimal(static_cast<Whole>(random()) >> (8 + random() % 55), static_cast<int>(random() % 9)).to_double()});
  }
  const std::string fields =
      field_xml(0, "[n]", Type::BigNumber) + field_xml(1, "[r0]", Type::Number) + field_xml(2, "[r0]", Type::Integer);
  for (const Row& row : run_step("Formula", fields, batch_of("n Number", rows))) {
    const Decimal shown = Decimal::from_double(row[0].number());
    ASSERT_EQ(row, (Row{row[0], shown, row[0], shown.to_integer().value()}));
    ASSERT_EQ(row[1].decimal().scale(), shown.scale());
  }
}

}
}
