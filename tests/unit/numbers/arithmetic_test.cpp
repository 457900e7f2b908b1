#include "samovar/expr/arithmetic.h"

#include <gmpxx.h>
#include <gtest/gtest.h>

#include <random>

#include "samovar/error.h"
#include "samovar/testing.h"

namespace samovar {
namespace {

mpq_class ten_to(int exponent) {
  mpz_class power;
  mpz_ui_pow_ui(power.get_mpz_t(), 10, std::abs(exponent));
  return exponent < 0 ? mpq_class(1, power) : mpq_class(power);
}

mpq_class rational(const Decimal& value) {
  return mpz_class(value.digits(), 10) * value.sign() * ten_to(-value.scale());
}

mpq_class rounded(const mpq_class& value, int places, Rounding rounding) {
  const mpq_class scaled = value * ten_to(places);
  mpz_class low;
  mpz_fdiv_q(low.get_mpz_t(), scaled.get_num_mpz_t(), scaled.get_den_mpz_t());
  const int half = cmp(2 * (scaled - low), 1);
  const bool positive = value > 0;
  const auto tie_goes = [half](bool up) { return half > 0 || (half == 0 && up); };
  const std::array goes_up{
      positive,       !positive,      true, false, tie_goes(positive), tie_goes(!positive), tie_goes(low % 2 != 0),
      tie_goes(true), tie_goes(false)};
  return (low + (scaled != low && goes_up.at(static_cast<int>(rounding)) ? 1 : 0)) * ten_to(-places);
}

mpq_class with_digits(const mpq_class& value, int digits, Rounding rounding) {
  int places = 0;
  while (value != 0 && abs(value) * ten_to(places) < ten_to(digits - 1)) places += 8;
  while (abs(value) * ten_to(places) >= ten_to(digits)) --places;
  return rounded(value, places, rounding);
}

bool ends(const mpq_class& value) { return mpq_class(value * ten_to(400)).get_den() == 1; }

class Arithmetic : public testing::Test {
 protected:
  static constexpr int rows = 3000;

  int below(int limit) { return static_cast<int>(random_() % limit); }

  /// Never zero. Most fit 64 bits; some need 128 or more.
  Decimal random_decimal() {
    const std::int64_t digits = (static_cast<std::int64_t>(random_()) >> (below(2) == 0 ? 54 : below(64))) | 1;
    const Decimal value(digits, below(4) == 0 ? below(24) - 3 : below(4));
    const std::array factors{1, 1, 1, 2, 5, 10, 100};
    return below(6) == 0 ? value * random_decimal() : value * Decimal(factors.at(below(factors.size())));
  }

  Column random_decimals() {
    ColumnBuilder column(Type::BigNumber);
    for (int i = 0; i < rows; ++i) column.append(random_decimal());
    return column.finish();
  }

  std::mt19937_64 random_{11};
  RowErrors errors_;
};

TEST_F(Arithmetic, DecimalsAgreeWithRationals) {
  const Column a = random_decimals();
  const Column b = random_decimals();
  const std::vector<Column> results{add(a, b, "x", errors_),        subtract(a, b, "x", errors_),
                                    multiply(a, b, "x", errors_),   remainder(a, b, "x", errors_),
                                    divide(a, b, {}, "x", errors_), divide(a, b, {5, Rounding::Floor}, "x", errors_)};
  ASSERT_TRUE(errors_.empty());
  for (int row = 0; row < rows; ++row) {
    const Decimal left = a.value(row).decimal();
    const Decimal right = b.value(row).decimal();
    const mpq_class x = rational(left);
    const mpq_class y = rational(right);
    const std::vector<mpq_class> expected{x + y,
                                          x - y,
                                          x * y,
                                          x - y * rounded(x / y, 0, Rounding::Down),
                                          ends(x / y) ? x / y : with_digits(x / y, 34, Rounding::HalfEven),
                                          with_digits(x / y, 5, Rounding::Floor)};
    for (std::size_t i = 0; i < results.size(); ++i) {
      const Decimal result = results[i].value(row).decimal();
      ASSERT_TRUE(rational(result) == expected[i])
          << "operation " << i << " on " << left.to_string() << ", " << right.to_string() << ": " << result.to_string();
      EXPECT_TRUE(i < 2 || expected[i].get_den() != 1 || result.scale() == 0);
    }
    EXPECT_EQ(left < right, x < y);
    EXPECT_EQ(Decimal::parse(left.to_string()), left);
  }
}

TEST_F(Arithmetic, RoundingAgreesWithRationals) {
  const Column decimals = random_decimals();
  ColumnBuilder double_builder(Type::Number);
  ColumnBuilder place_builder(Type::Integer);
  for (int row = 0; row < rows; ++row) {
    double_builder.append(decimals.value(row).decimal().to_double());
    place_builder.append(below(7) - 2);
  }
  const Column doubles = double_builder.finish();
  const Column places = place_builder.finish();
  for (int mode = 0; mode <= static_cast<int>(Rounding::HalfFloor); ++mode) {
    const auto rounding = static_cast<Rounding>(mode);
    const Column exact = round_places(decimals, places, rounding, "x", errors_);
    const Column binary = round_places(doubles, places, rounding, "x", errors_);
    for (int row = 0; row < rows; ++row) {
      const auto scale = static_cast<int>(places.value(row).integer());
      const Decimal value = decimals.value(row).decimal();
      ASSERT_TRUE(rational(exact.value(row).decimal()) == rounded(rational(value), scale, rounding))
          << value.to_string() << " to " << scale << " in mode " << mode;
      ASSERT_EQ(exact.value(row).decimal().scale(), scale);
      ASSERT_EQ(binary.value(row).number(),
                Decimal::from_double(value.to_double()).with_scale(scale, rounding).to_double());
    }
  }
}

TEST_F(Arithmetic, IntegersFailOnlyInTheRowsThatOverflow) {
  const Batch batch = test::batch_of("a Integer, b Integer", {{INT64_MIN, -1}, {7, 0}, {Value(), 0}, {-7, 2}});
  const Column quotients = divide(batch.column(0), batch.column(1), {}, "q", errors_);
  EXPECT_EQ(quotients.value(3), Value(-3));
  ASSERT_EQ(errors_.list().size(), 2);
  EXPECT_EQ(errors_.list()[0].message,
            "field 'q': '-9223372036854775808 / -1' is outside the 64-bit range of an Integer");
  EXPECT_EQ(errors_.list()[1].message, "field 'q': division by zero");
  EXPECT_TRUE(absolute(batch.column(0), "q", errors_).is_null(0));
  EXPECT_TRUE(add(batch.column(0), batch.column(1), "q", errors_).is_null(0));
  EXPECT_EQ(remainder(batch.column(0), batch.column(1), "q", errors_).value(0), Value(0));
}

TEST_F(Arithmetic, DecimalsRefuseToGrowWithoutBound) {
  Decimal value(123456789);
  EXPECT_THROW(while (true) value = value * value, Error);
  EXPECT_THROW(Decimal(1).with_scale(INT32_MAX, Rounding::Up), Error);
}

std::string calculation(std::string_view function, std::string_view type) {
  return fmt::format(
      "<calculation><field_name>x</field_name><calc_type>{}</calc_type><field_a>a</field_a><field_b>b</field_b>"
      "<value_type>{}</value_type><conversion_mask/></calculation>",
      function, type);
}

/// The last field of the last row, or the log of a failure.
Value calculate(const Batch& input, const std::string& options, const EngineOptions& engine = {}) {
  test::TestFlow flow(engine);
  flow.source("in", input).step("calculate", "Calculator", options).hop("in", "calculate");
  return flow.run().success ? flow.rows("calculate").back().back() : flow.log();
}

TEST(Calculator, HeedsTheSwitchesForDivisionAndRounding) {
  EngineOptions engine;
  engine.variables.set("KETTLE_BIGDECIMAL_DIVISION_PRECISION", "3");
  engine.variables.set("KETTLE_BIGDECIMAL_DIVISION_ROUNDING_MODE", "DOWN");
  engine.variables.set("ROUND_2_MODE", "ROUND_HALF_EVEN");
  const Batch input = test::batch_of("a BigNumber, b Integer", {{Decimal(20025, 4), 3}});
  EXPECT_EQ(calculate(input, calculation("DIVIDE", "String"), engine), Value("0.667"));
  EXPECT_EQ(calculate(input, calculation("ROUND_2", "String"), engine), Value("2.002"));
}

TEST(Calculator, ConvertsAnArgumentOnlyWhereItIsNeeded) {
  const auto rows = [](const Value& a) { return test::batch_of("a Integer, b String", {{a, "none"}}); };
  EXPECT_EQ(calculate(rows(1), calculation("NVL", "Integer")), Value(1));
  EXPECT_EQ(calculate(rows({}), calculation("ADD", "Integer")), Value());
  EXPECT_NE(calculate(rows({}), calculation("NVL", "Integer")).text().find("'none' is not an Integer"),
            std::string::npos);
}

TEST(Calculator, RefusesATextThatWouldExhaustMemory) {
  const Batch input = test::batch_of("a String, b Integer", {{"ab", INT64_MAX}});
  EXPECT_NE(calculate(input, calculation("MULTIPLY", "String")).text().find("longer than"), std::string::npos);
}

}
}
