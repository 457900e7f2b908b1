#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "samovar/engine.h"
#include "samovar/error.h"
#include "samovar/registry.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/number_mask.h"
#include "samovar/sdk/number_text.h"
#include "samovar/sdk/trim.h"
#include "samovar/testing.h"

namespace samovar {
namespace {

const std::vector<ValueMeta> masks{{.mask = "#"},
                                   {.mask = "#.#"},
                                   {.mask = "0.00"},
                                   {.mask = "#.00"},
                                   {.mask = "0.000"},
                                   {.mask = "0000.00"},
                                   {.mask = "00000000"},
                                   {.mask = "0."},
                                   {.mask = "0.#####"},
                                   {.mask = "0.0000000"},
                                   {.mask = "#,##0.###"},
                                   {.mask = " 000000000;-000000000"},
                                   {.mask = "####0.0#########;-####0.0#########"},
                                   {.mask = "#." + std::string(47, '#')},
                                   {.mask = "#,##0.0#", .decimal_symbol = ",", .grouping_symbol = "."}};

class Masks : public testing::Test {
 protected:
  Conventions conventions() { return {engine_.variables(), engine_.registry()}; }
  int below(int limit) { return static_cast<int>(random_() % limit); }

  /// Of any length, and often a tie or ending in zeros.
  Value random_number(Type type) {
    const auto whole = static_cast<std::int64_t>(random_()) >> below(64);
    const std::int64_t digits = below(2) == 0 ? whole : whole / 100 * 5;
    if (below(20) == 0) return {};
    if (type == Type::Integer) return digits;
    const Decimal exact(digits, below(4) == 0 ? below(30) - 3 : below(5));
    if (type == Type::BigNumber) return below(20) == 0 ? exact * exact * exact : exact;
    return below(20) == 0 ? std::bit_cast<double>(random_()) : exact.to_double();
  }

  std::string random_text() {
    std::string text = below(3) == 0 ? "-" : "";
    for (int left = below(below(2) == 0 ? 9 : 22); left > 0; --left) {
      text += below(7) == 0 ? "..,,-E /:"[below(9)] : static_cast<char>('0' + below(10));
    }
    return text;
  }

  std::string failure(const ValueMeta& field, std::string_view text) {
    try {
      Parser(field, conventions()).parse(text);
    } catch (const Error& error) {
      return error.what();
    }
    return "no error";
  }

  Engine engine_;
  std::mt19937_64 random_{7};
};

TEST_F(Masks, TightFormattingAgreesWithTheGeneralPath) {
  for (const Type type : {Type::Integer, Type::Number, Type::BigNumber}) {
    ColumnBuilder builder(type);
    for (int i = 0; i < 3000; ++i) builder.append(random_number(type));
    const Column numbers = builder.finish();
    for (const ValueMeta& field : masks) {
      const NumberMask mask(field, conventions());
      const Column texts = mask.format(numbers);
      for (std::size_t row = 0; row < numbers.size(); ++row) {
        const std::string expected = numbers.is_null(row) ? "" : mask.format(numbers.value(row));
        ASSERT_EQ(texts.is_null(row), numbers.is_null(row));
        // Comparing cells also checks their zero padding.
        ASSERT_TRUE(texts.cells<Text>()[row] == Text(expected))
            << field.mask << " gives " << texts.cells<Text>()[row].view() << " for " << expected;
      }
    }
  }
}

TEST_F(Masks, TightParsingAgreesWithTheGeneralPath) {
  ColumnBuilder builder(Type::String);
  for (int i = 0; i < 10000; ++i) builder.append_text(random_text());
  const std::vector<ValueMeta> fields{
      masks.front(), masks.back(), {}, {.mask = "$#,##0.0;($#,##0.0)"}, {.mask = "#,##0.#;#-"}};
  for (const ValueMeta& field : fields) {
    const Formatter formatter({.type = Type::Number, .mask = field.mask}, conventions());
    for (int i = 0; i < 2000; ++i) {
      std::string text = formatter.format(Value((below(2'000'000'000) - 1'000'000'000) / std::pow(10, below(6))));
      if (below(2) == 0) text.replace(below(static_cast<int>(text.size())), 1, below(2), "0,.-$()"[below(7)]);
      builder.append_text(text);
    }
  }
  const Column texts = builder.finish();
  const auto exactly = [](const Value& value) {
    if (value.type() == Type::BigNumber) return Value(value.decimal().to_string());
    return value.type() == Type::Number ? Value(java_double_text(value.number())) : value;
  };
  for (const Type type : {Type::Integer, Type::Number, Type::BigNumber}) {
    for (const ValueMeta& field : fields) {
      const NumberMask mask(field, conventions());
      std::vector<std::uint32_t> failed;
      std::vector<std::uint32_t> expected_failures;
      const Column values = mask.parse(texts, type, failed);
      for (std::uint32_t row = 0; row < texts.size(); ++row) {
        const std::string_view text = texts.cells<Text>()[row].view();
        const std::optional<Value> expected = mask.parse(text, type);
        if (!expected && !text.empty()) expected_failures.push_back(row);
        ASSERT_EQ(exactly(values.value(row)), exactly(expected.value_or(Value()))) << field.mask << " " << text;
      }
      EXPECT_EQ(failed, expected_failures);
    }
  }
}

TEST_F(Masks, DoublesReadAsInJava) {
  const std::vector<std::pair<double, std::string>> cases{
      {0.0, "0.0"},           {-0.0, "-0.0"},
      {100, "100.0"},         {0.001, "0.001"},
      {1e-4, "1.0E-4"},       {9999999.5, "9999999.5"},
      {1e7, "1.0E7"},         {142592224169375008.0, "1.42592224169375008E17"},
      {-1.25e20, "-1.25E20"}, {-INFINITY, "-Infinity"}};
  for (const auto& [value, text] : cases) EXPECT_EQ(java_double_text(value), text);
  EXPECT_EQ(Decimal::from_double(100).to_string(), "100.0");
  EXPECT_EQ(Decimal::from_double(1e10).to_string(), "1.0E+10");
}

TEST_F(Masks, GroupsMustBeWhole) {
  const NumberMask indian({.mask = "#,##,##0"}, conventions());
  EXPECT_EQ(indian.parse("12,34,567", Type::Integer), Value(1234567));
  EXPECT_EQ(indian.parse("12,34", Type::Integer), std::nullopt);
  EXPECT_EQ(NumberMask({}, conventions()).parse("12,34,567", Type::Integer), std::nullopt);
  const NumberMask german({.decimal_symbol = ",", .grouping_symbol = "."}, conventions());
  EXPECT_EQ(german.parse("12.5", Type::BigNumber), std::nullopt);
}

TEST_F(Masks, ErrorsNameFieldValueAndMask) {
  EXPECT_EQ(failure({.name = "price", .type = Type::Number, .mask = "#.#", .decimal_symbol = ","}, "1.5"),
            "field 'price': '1.5' is not a Number (mask '#.#', decimal symbol ',')");
  EXPECT_EQ(failure({.type = Type::Number, .mask = "0.0.0"}, "1"),
            "'0.0.0' is not a number mask: it has two decimal points");
  EXPECT_EQ(failure({.name = "n", .type = Type::BigNumber}, "1E999999999"),
            "field 'n': '1E999999999' is not a BigNumber");
  EXPECT_EQ(failure({.name = "ip", .type = Type::InternetAddress}, "1.2.3.256"),
            "field 'ip': '1.2.3.256' is not a numeric IPv4 or IPv6 address");
}

TEST_F(Masks, TheLocaleGivesTheSymbols) {
  engine_.variables().set("user.language", "de");
  engine_.variables().set("user.country", "DE");
  const ValueMeta field{.type = Type::Number, .mask = "#,##0.00"};
  EXPECT_EQ(Formatter(field, conventions()).format(1234.5), "1.234,50");
  EXPECT_EQ(Parser(field, conventions()).parse("1.234,50"), Value(1234.5));
}

TEST_F(Masks, ALazilyReadNumberKeepsItsDigitsUnderAnotherMask) {
  const auto write = [&](const char* read_with) {
    return Formatter({.type = Type::Number, .mask = "0.00", .lazy_mask = read_with}, conventions()).format(1.2345);
  };
  EXPECT_EQ(write("#.#"), "1.2345");
  EXPECT_EQ(write("0.00"), "1.23");
}

TEST_F(Masks, TrimmingTakesPaddingOfAnyWidth) {
  for (std::size_t width = 0; width < 20; ++width) {
    const std::string padding(width, ' ');
    EXPECT_EQ(trim_text(padding, Trim::Right), "");
    for (const std::string_view core : {"é", "a b", "long       words"}) {
      const std::string text = padding + std::string(core) + "\u3000 \t" + padding;
      EXPECT_EQ(trim_text(text, Trim::Both), core);
      EXPECT_EQ(trim_text(text, Trim::Right), padding + std::string(core));
    }
  }
}

TEST_F(Masks, EmptyRulesReplaceBeforeParsing) {
  const Parser parser({.type = Type::Integer}, conventions(), {.null_if = "n/ä", .if_null = "-1"});
  EXPECT_EQ(parser.parse("N/Ä  "), Value(-1));
  EXPECT_EQ(parser.parse(""), Value(-1));
  EXPECT_EQ(parser.parse("7"), Value(7));
  EXPECT_EQ(Parser({.type = Type::Integer}, conventions(), {}).parse(" \t"), Value());
}

}
}
