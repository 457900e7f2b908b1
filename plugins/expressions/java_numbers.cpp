#include <array>
#include <charconv>
#include <cmath>
#include <numbers>

#include "java.h"
#include "samovar/expr/arithmetic.h"
#include "samovar/expr/decimals.h"
#include "samovar/sdk/compare.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

using Arguments = JavaMethod::Arguments;

constexpr std::array<Str, 8> rounding_names{"UP",      "DOWN",      "CEILING",   "FLOOR",
                                            "HALF_UP", "HALF_DOWN", "HALF_EVEN", "UNNECESSARY"};
constexpr Whole unnecessary = 7;

std::string text_in_radix(Whole number, Whole radix) {
  std::array<char, 65> digits{};
  const int base = radix < 2 || radix > 36 ? 10 : static_cast<int>(radix);
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number, base).ptr};
}

template <class Integer>
Whole whole_in_radix(Str text, Whole radix) {
  const Str digits = text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
  const char* const end = digits.data() + digits.size();
  if (Integer number = 0; radix >= 2 && radix <= 36) {
    const auto read = std::from_chars(digits.data(), end, number, static_cast<int>(radix));
    if (read.ec == std::errc() && read.ptr == end) return number;
  }
  fail(ErrorKind::Data, "{} is not a whole number of {} bits in base {}", quote(text), 8 * sizeof(Integer), radix);
}

template <class Integer>
Whole whole_of_text(Str text) {
  const auto number = parse_integer(text);
  if (!number || *number != static_cast<Integer>(*number)) {
    fail(ErrorKind::Data, "{} is not a whole number of {} bits", quote(text), 8 * sizeof(Integer));
  }
  return *number;
}

double real_of_text(Str text) {
  Str digits = strip(text);
  if (!digits.empty() && Str("dDfF").find(digits.back()) != Str::npos) digits.remove_suffix(1);
  const auto number = parse_double(digits);
  if (!number) fail(ErrorKind::Data, "{} is not a number", quote(text));
  return *number;
}

Decimal rounded_quotient(Exact a, Exact b, Whole scale, Whole mode) {
  if (mode < 0 || mode > unnecessary) fail(ErrorKind::Data, "{} is not a rounding mode", mode);
  Decimal quotient = a.divide(b, static_cast<int>(scale), static_cast<Rounding>(mode % unnecessary));
  if (mode == unnecessary && quotient * b != a) fail(ErrorKind::Data, "{} needs rounding", a.to_string());
  return quotient;
}

Decimal exact_quotient(Exact a, Exact b) {
  const auto quotient = a.divide_exactly(b);
  if (!quotient)
    fail(ErrorKind::Data, "{} / {} does not end; give a scale and a rounding mode", a.to_string(), b.to_string());
  return *quotient;
}

Decimal point_moved(Exact value, Whole places) {
  const Decimal moved =
      value *
      Decimal(1, static_cast<int>(std::clamp<Whole>(places, -Decimal::max_digits - 1, Decimal::max_digits + 1)));
  return moved.with_scale(std::max(moved.scale(), 0), Rounding::Down);
}

Decimal power(Exact base, Whole exponent) {
  if (exponent < 0) fail(ErrorKind::Data, "the exponent {} is negative", exponent);
  if (exponent == 0) return Decimal(1);
  const Decimal half = power(base, exponent / 2);
  return exponent % 2 == 0 ? half * half : half * half * base;
}

/// `new BigDecimal(double)` has every digit of the binary fraction.
Decimal decimal_of_bits(double value) {
  if (!std::isfinite(value)) fail(ErrorKind::Data, "{} is not a finite number", value);
  constexpr int bits = std::numeric_limits<double>::digits;
  int exponent = 0;
  auto digits = static_cast<Whole>(std::ldexp(std::frexp(value, &exponent), bits));
  for (exponent -= bits; exponent < 0 && digits % 2 == 0; ++exponent) digits /= 2;
  return Decimal(digits) * power(exponent < 0 ? Decimal(5, 1) : Decimal(2), std::abs(exponent));
}

Whole low_bits(Exact value) {
  const Decimal rest = value.with_scale(0, Rounding::Down).remainder(Decimal(Int128{1} << 64));
  Arena none;
  return static_cast<Whole>(rest.with_scale(0, Rounding::Down).to_cell(none).unscaled());
}

double half_up(double value) { return std::floor(value) + static_cast<int>(value - std::floor(value) >= 0.5); }

double extreme(double a, double b, int side) {
  return !std::isnan(b) && (std::isnan(a) || compare_cells(a, b) == side) ? a : b;
}

Whole floor_rest(Whole a, Whole b) {
  if (b == 0) fail(ErrorKind::Data, "division by zero");
  return static_cast<Whole>((Int128{a} % b + b) % b);
}

using Maker = std::function<Expression(Arguments)>;

/// What `make` gives is a `from`.
Maker cast(Str from, Str to, const Maker& make = first_argument) {
  return [=](Arguments in) { return cast_number({make(std::move(in)), std::string(from)}, to); };
}

JavaMethods math_methods() {
  const Function whole_size = lift([](Whole x) { return x == INT64_MIN ? x : std::abs(x); });
  const Function whole_max = lift([](Whole a, Whole b) { return std::max(a, b); });
  const Function whole_min = lift([](Whole a, Whole b) { return std::min(a, b); });
  const auto floor_quotient =
      lift([](Whole a, Whole b) { return static_cast<Whole>((Int128{a} - floor_rest(a, b)) / b); });
  return {
      {"int Math.abs(int)", cast("long", "int", whole_size)},
      {"long Math.abs(long)", whole_size},
      {"double Math.abs(double)", on_double(std::fabs)},
      {"int Math.max(int,int)", whole_max},
      {"long Math.max(long,long)", whole_max},
      {"double Math.max(double,double)", lift([](double a, double b) { return extreme(a, b, 1); })},
      {"int Math.min(int,int)", whole_min},
      {"long Math.min(long,long)", whole_min},
      {"double Math.min(double,double)", lift([](double a, double b) { return extreme(a, b, -1); })},
      {"int Integer.max(int,int)", whole_max},
      {"long Long.max(long,long)", whole_max},
      {"int Integer.min(int,int)", whole_min},
      {"long Long.min(long,long)", whole_min},
      {"int Math.toIntExact(long)", lift([](Whole x) { return whole_of_text<std::int32_t>(std::to_string(x)); })},
      {"int Math.floorMod(int,int)", lift(floor_rest)},
      {"long Math.floorMod(long,long)", lift(floor_rest)},
      {"int Math.floorDiv(int,int)", cast("long", "int", floor_quotient)},
      {"long Math.floorDiv(long,long)", floor_quotient},
      {"int Math.round(float)", cast("double", "int", on_double(half_up))},
      {"long Math.round(double)", cast("double", "long", on_double(half_up))},
      {"double Math.floor(double)", on_double(std::floor)},
      {"double Math.ceil(double)", on_double(std::ceil)},
      {"double Math.rint(double)", on_double(std::rint)},
      {"double Math.signum(double)",
       on_double([](double x) { return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x); })},
      {"double Math.sqrt(double)", on_double(std::sqrt)},
      {"double Math.cbrt(double)", on_double(std::cbrt)},
      {"double Math.exp(double)", on_double(std::exp)},
      {"double Math.log(double)", on_double(std::log)},
      {"double Math.log10(double)", on_double(std::log10)},
      {"double Math.log1p(double)", on_double(std::log1p)},
      {"double Math.expm1(double)", on_double(std::expm1)},
      {"double Math.sin(double)", on_double(std::sin)},
      {"double Math.cos(double)", on_double(std::cos)},
      {"double Math.tan(double)", on_double(std::tan)},
      {"double Math.sinh(double)", on_double(std::sinh)},
      {"double Math.cosh(double)", on_double(std::cosh)},
      {"double Math.tanh(double)", on_double(std::tanh)},
      {"double Math.asin(double)", on_double(std::asin)},
      {"double Math.acos(double)", on_double(std::acos)},
      {"double Math.atan(double)", on_double(std::atan)},
      {"double Math.toRadians(double)", on_double([](double x) { return x * (std::numbers::pi / 180); })},
      {"double Math.toDegrees(double)", on_double([](double x) { return x * (180 / std::numbers::pi); })},
      {"double Math.atan2(double,double)", lift([](double y, double x) { return std::atan2(y, x); })},
      {"double Math.hypot(double,double)", lift([](double x, double y) { return std::hypot(x, y); })},
      {"double Math.pow(double,double)", lift([](double x, double y) { return std::pow(x, y); })},
      {"double Math.random()", [](const Arguments& /*none*/) { return random_number(); }},
  };
}

JavaMethods box_methods(const Conventions& conventions) {
  const Function read_long = lift(whole_of_text<Whole>);
  const Function read_int = lift(whole_of_text<std::int32_t>);
  const Function read_real = lift(real_of_text);
  const Function read_truth = lift([](Str text) { return equals_ignoring_case(text, "true"); });
  const Function whole_order = lift([](Whole a, Whole b) -> Whole { return compare_cells(a, b); });
  const Function whole_sign = lift([](Whole x) -> Whole { return compare_cells(x, Whole{0}); });
  const Function real_order = lift([](double a, double b) -> Whole { return compare_cells(a, b); });
  const Function is_nan = lift([](double x) { return std::isnan(x); });
  const Function is_infinite = lift([](double x) { return std::isinf(x); });
  JavaMethods methods{
      {"long Long.parseLong(String)", read_long},
      {"int Integer.parseInt(String)", read_int},
      {"long Long.parseLong(String,int)", lift(whole_in_radix<Whole>)},
      {"int Integer.parseInt(String,int)", lift(whole_in_radix<std::int32_t>)},
      {"String Long.toString(long,int)", lift(text_in_radix)},
      {"String Integer.toString(int,int)", lift(text_in_radix)},
      {"int Long.signum(long)", whole_sign},
      {"int Integer.signum(int)", whole_sign},
      {"double Double.parseDouble(String)", read_real},
      {"float Float.parseFloat(String)", cast("double", "float", read_real)},
      {"boolean Boolean.parseBoolean(Object)", read_truth},
      {"boolean Boolean#booleanValue()", first_argument},
      {"String Long.toHexString(long)",
       lift([](Whole x) { return fmt::format("{:x}", static_cast<std::uint64_t>(x)); })},
      {"String Integer.toHexString(int)",
       lift([](Whole x) { return fmt::format("{:x}", static_cast<std::uint32_t>(x)); })},
      {"String Long.toBinaryString(long)",
       lift([](Whole x) { return fmt::format("{:b}", static_cast<std::uint64_t>(x)); })},
      {"String Integer.toBinaryString(int)",
       lift([](Whole x) { return fmt::format("{:b}", static_cast<std::uint32_t>(x)); })},
      {"int Long#hashCode()", cast("long", "int", lift([](Whole x) { return x ^ x >> 32; }))},
      {"boolean Double#isNaN()", is_nan},
      {"boolean Double.isNaN(double)", is_nan},
      {"boolean Double#isInfinite()", is_infinite},
      {"boolean Double.isInfinite(double)", is_infinite},
  };
  const std::initializer_list<std::pair<Str, Maker>> readers{{"Long", read_long},
                                                             {"Integer", read_int},
                                                             {"Double", read_real},
                                                             {"Float", cast("double", "float", read_real)},
                                                             {"Boolean", read_truth}};
  for (const auto& [box, read] : readers) {
    const Str plain = unboxed(box);
    for (const Str name : {"new", "valueOf"}) {
      methods.emplace_back(fmt::format("{0} {0}.{1}({2})", box, name, plain), first_argument);
      methods.emplace_back(fmt::format("{0} {0}.{1}({2})", box, name, plain == "boolean" ? "Object" : "String"), read);
    }
    methods.emplace_back(fmt::format("String {}.toString({})", box, plain), [plain, &conventions](const Arguments& in) {
      return java_string({in[0], std::string(plain)}, conventions);
    });
    if (plain == "boolean") continue;
    const Function& order = held_type(box) == Type::Integer ? whole_order : real_order;
    methods.emplace_back(fmt::format("int {}#compareTo({})", box, plain), order);
    methods.emplace_back(fmt::format("int {0}.compare({1},{1})", box, plain), order);
    for (const Str to : {"int", "long", "float", "double"})
      methods.emplace_back(fmt::format("{0} {1}#{0}Value()", to, box), cast(plain, to));
  }
  return methods;
}

JavaMethods decimal_methods() {
  const Function of_whole = lift([](Whole x) { return Decimal(x); });
  const Function divide = lift(rounded_quotient);
  const Function divide_at_scale =
      lift([](Exact a, Exact b, Whole mode) { return rounded_quotient(a, b, a.scale(), mode); });
  const Function rescale =
      lift([](Exact x, Whole scale, Whole mode) { return rounded_quotient(x, Decimal(1), scale, mode); });
  const Function nearest = lift([](Exact x) { return x.to_double(); });
  return {
      {"BigDecimal BigDecimal.new(String)", lift(decimal_of_text)},
      {"BigDecimal BigDecimal.new(long)", of_whole},
      {"BigDecimal BigDecimal.new(double)", lift(decimal_of_bits)},
      {"BigDecimal BigDecimal.valueOf(long)", of_whole},
      {"BigDecimal BigDecimal.valueOf(long,int)",
       lift([](Whole digits, Whole scale) { return decimal_of_text(fmt::format("{}E{}", digits, -scale)); })},
      {"BigDecimal BigDecimal.valueOf(double)", lift(Decimal::from_double)},
      {"BigDecimal BigDecimal#add(BigDecimal)", binary(Type::BigNumber, add)},
      {"BigDecimal BigDecimal#subtract(BigDecimal)", binary(Type::BigNumber, subtract)},
      {"BigDecimal BigDecimal#multiply(BigDecimal)", binary(Type::BigNumber, multiply_keeping_scale)},
      {"BigDecimal BigDecimal#divide(BigDecimal)", lift(exact_quotient)},
      {"BigDecimal BigDecimal#divide(BigDecimal,int)", divide_at_scale},
      {"BigDecimal BigDecimal#divide(BigDecimal,RoundingMode)", divide_at_scale},
      {"BigDecimal BigDecimal#divide(BigDecimal,int,int)", divide},
      {"BigDecimal BigDecimal#divide(BigDecimal,int,RoundingMode)", divide},
      {"BigDecimal BigDecimal#remainder(BigDecimal)", lift([](Exact a, Exact b) { return a.remainder(b); })},
      {"BigDecimal BigDecimal#setScale(int)",
       lift([](Exact x, Whole scale) { return rounded_quotient(x, Decimal(1), scale, unnecessary); })},
      {"BigDecimal BigDecimal#setScale(int,int)", rescale},
      {"BigDecimal BigDecimal#setScale(int,RoundingMode)", rescale},
      {"BigDecimal BigDecimal#pow(int)", lift(power)},
      {"BigDecimal BigDecimal#movePointLeft(int)", lift(point_moved)},
      {"BigDecimal BigDecimal#movePointRight(int)",
       lift([](Exact x, Whole places) { return point_moved(x, -places); })},
      {"BigDecimal BigDecimal#negate()", lift([](Exact x) { return -x; })},
      {"BigDecimal BigDecimal#abs()", lift([](Exact x) { return x.sign() < 0 ? -x : x; })},
      {"BigDecimal BigDecimal#max(BigDecimal)", lift([](Exact a, Exact b) { return a < b ? b : a; })},
      {"BigDecimal BigDecimal#min(BigDecimal)", lift([](Exact a, Exact b) { return b < a ? b : a; })},
      {"BigDecimal BigDecimal#stripTrailingZeros()", lift([](Exact x) { return x.without_trailing_zeros(); })},
      {"int BigDecimal#compareTo(BigDecimal)", lift([](Exact a, Exact b) -> Whole { return compare_cells(a, b); })},
      {"int BigDecimal#signum()", lift([](Exact x) -> Whole { return x.sign(); })},
      {"int BigDecimal#scale()", lift([](Exact x) -> Whole { return x.scale(); })},
      {"int BigDecimal#precision()", lift([](Exact x) -> Whole { return x.precision(); })},
      {"int BigDecimal#intValue()", cast("long", "int", lift(low_bits))},
      {"long BigDecimal#longValue()", lift(low_bits)},
      {"float BigDecimal#floatValue()", cast("double", "float", nearest)},
      {"double BigDecimal#doubleValue()", nearest},
      {"String BigDecimal#toPlainString()", lift([](Exact x) { return x.to_plain_string(); })},
  };
}

}

JavaMethods java_number_methods(const Conventions& conventions) {
  const auto format = [&conventions](const Arguments& in) {
    const Type type = in[1].type() == Type::Number ? Type::Number : Type::BigNumber;
    return number_formatter(type, conventions)({converted(in[1], type, conventions), in[0]});
  };
  JavaMethods all{
      {"DecimalFormat DecimalFormat.new(String)", first_argument},
      {"String DecimalFormat#format(long)", format},
      {"String DecimalFormat#format(double)", format},
      {"String DecimalFormat#format(BigDecimal)", format},
  };
  for (const JavaMethods& more : {math_methods(), box_methods(conventions), decimal_methods()})
    all.insert(all.end(), more.begin(), more.end());
  return all;
}

std::optional<JavaValue> java_constant(Str name) {
  using Real = std::numeric_limits<double>;
  const std::initializer_list<std::tuple<Str, Value, Str>> constants{
      {"Math.PI", std::numbers::pi, "double"},
      {"Math.E", std::numbers::e, "double"},
      {"Boolean.TRUE", true, "Boolean"},
      {"Boolean.FALSE", false, "Boolean"},
      {"Integer.MAX_VALUE", INT32_MAX, "int"},
      {"Integer.MIN_VALUE", INT32_MIN, "int"},
      {"Long.MAX_VALUE", INT64_MAX, "long"},
      {"Long.MIN_VALUE", INT64_MIN, "long"},
      {"Double.MAX_VALUE", Real::max(), "double"},
      {"Double.MIN_VALUE", Real::denorm_min(), "double"},
      {"Double.NaN", Real::quiet_NaN(), "double"},
      {"Double.POSITIVE_INFINITY", Real::infinity(), "double"},
      {"Double.NEGATIVE_INFINITY", -Real::infinity(), "double"},
      {"BigDecimal.ZERO", Decimal(0), "BigDecimal"},
      {"BigDecimal.ONE", Decimal(1), "BigDecimal"},
      {"BigDecimal.TEN", Decimal(10), "BigDecimal"},
      {"Locale.US", "en_US", "Locale"},
      {"Locale.ENGLISH", "en", "Locale"},
      {"Locale.UK", "en_GB", "Locale"},
      {"Locale.FRENCH", "fr", "Locale"},
      {"Locale.FRANCE", "fr_FR", "Locale"},
      {"Locale.GERMAN", "de", "Locale"},
      {"Locale.GERMANY", "de_DE", "Locale"},
      {"Locale.ITALIAN", "it", "Locale"},
      {"Locale.ITALY", "it_IT", "Locale"},
      {"Normalizer.Form.NFC", "NFC", "Form"},
      {"Normalizer.Form.NFD", "NFD", "Form"},
  };
  for (const auto& [known, value, type] : constants) {
    if (name == known) return JavaValue{Expression::constant(value), std::string(type)};
  }
  for (int mode = 0; mode <= unnecessary; ++mode) {
    if (name == fmt::format("RoundingMode.{}", rounding_names[mode]))
      return JavaValue{Expression::constant(mode), "RoundingMode"};
    if (name == fmt::format("BigDecimal.ROUND_{}", rounding_names[mode]))
      return JavaValue{Expression::constant(mode), "int"};
  }
  return std::nullopt;
}

}
