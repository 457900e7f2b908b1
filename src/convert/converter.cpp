#include <cmath>

#include "convert/address.h"
#include "convert/conversion.h"
#include "convert/one_value.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/strings.h"
#include "value/digits.h"
#include "value/scaled.h"

namespace samovar {
namespace {

constexpr std::int64_t nanos_per_milli = 1'000'000;
constexpr std::int64_t nanos_per_second = 1'000'000'000;

// These three agree with Decimal, and keep the usual values in machine words.

/// A decimal of up to 15 digits is the shortest form of its nearest double.
inline DecimalCell decimal_of(Arena& arena, double value) {
  if (const double size = std::abs(value); size < 1e7 && (size >= 1e-3 || size == 0)) {
    auto digits = static_cast<std::int64_t>(value * 1e6 + std::copysign(0.5, value));
    if (static_cast<double>(digits) / 1e6 == value) {
      int scale = 6;
      const auto drop_zeros = [&](int count, std::int64_t unit) {
        const bool drops = static_cast<int>(digits % unit == 0) + static_cast<int>(scale > count) == 2;
        digits = drops ? digits / unit : digits;
        scale -= drops ? count : 0;
      };
      drop_zeros(4, 10'000);
      drop_zeros(2, 100);
      drop_zeros(1, 10);
      return {digits, scale};
    }
  }
  return Decimal::from_double(value).to_cell(arena);
}

inline double double_of(const DecimalCell& cell) {
  const SmallDecimal small(cell);
  const bool exact = small.valid && magnitude(small.digits) <= exact_in_double;
  return exact ? static_cast<double>(small.digits) / ten_to_double[small.scale] : Decimal(cell).to_double();
}

inline std::int64_t integer_of(const DecimalCell& cell) {
  const SmallDecimal small(cell);
  return small.valid ? small.digits / static_cast<std::int64_t>(ten_to_64[small.scale]) : cut_to_integer(Decimal(cell));
}

Conversion then(Conversion first, Conversion second) {
  return [first = std::move(first), second = std::move(second)](const Column& values, const Blame& blame) {
    return second(first(values, blame), blame);
  };
}

Conversion same_cells(Type to) {
  return [to](const Column& values, const Blame&) { return values.retyped(to); };
}

/// Kettle's base types pass a null before they look at the type; the two newer ones do not (convert-from-timestamp).
Conversion impossible(Type from, Type to) {
  const auto is_newer = [](Type type) { return type == Type::Timestamp || type == Type::InternetAddress; };
  const bool null_fails = from != Type::None && (is_newer(to) || (is_newer(from) && to != Type::Binary));
  const std::string cause = fmt::format("the type {} does not convert to {}", type_name(from), type_name(to));
  return [=](const Column& values, const Blame& blame) {
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (null_fails || !values.is_null(row)) blame.add(row, cause);
    }
    return Column::constant(to, {}, values.size());
  };
}

Conversion from_text(ValueMeta field, Type to, const Conventions& conventions) {
  field.type = to;
  if (to == Type::Binary) field.trim = Trim::None;
  return [parser = Parser(field, conventions)](const Column& texts, const Blame& blame) {
    return parser.parse(texts, blame.errors);
  };
}

Conversion to_timestamp(std::int64_t nanos_per_unit) {
  return for_cells<std::int64_t>(Type::Timestamp, [nanos_per_unit](Arena&, std::int64_t count) {
    const std::int64_t per_second = nanos_per_second / nanos_per_unit;
    const std::int64_t rest = count % per_second;
    return Timestamp{count / per_second - static_cast<int>(rest < 0),
                     (rest < 0 ? rest + per_second : rest) * nanos_per_unit};
  });
}

Conversion from_timestamp(Type to, std::int64_t nanos_per_unit) {
  return for_cells<Timestamp>(to, [nanos_per_unit](Arena&, const Timestamp& time) {
    const Int128 count = Int128{time.seconds} * (nanos_per_second / nanos_per_unit) + time.nanos / nanos_per_unit;
    return fits_64(count) ? static_cast<std::int64_t>(count) : cut_to_integer(Decimal(count));
  });
}

bool counts_in(std::string_view unit, const Conventions& conventions) {
  return equals_ignoring_case(conventions.variables.get("KETTLE_TIMESTAMP_NUMBER_CONVERSION_MODE"), unit);
}

/// Most conversions pass through a whole number, which cuts any fraction.
Conversion to_whole(Type from, const Conventions& conventions) {
  constexpr Type to = Type::Integer;
  switch (from) {
    case Type::Number: return for_cells<double>(to, [](Arena&, double value) { return cut_to_integer(value); });
    case Type::BigNumber:
      return for_cells<DecimalCell>(to, [](Arena&, const DecimalCell& cell) { return integer_of(cell); });
    case Type::Boolean: return for_cells<bool>(to, [](Arena&, bool value) { return std::int64_t{value}; });
    case Type::Timestamp: return from_timestamp(to, counts_in("NANOSECONDS", conventions) ? 1 : nanos_per_milli);
    case Type::InternetAddress:
      return for_cells<Text>(to, [](Arena&, const Text& bytes) {
        if (bytes.size() > sizeof(std::int64_t)) fail_integer_range(format_address(bytes.view()));
        return static_cast<std::int64_t>(address_number(bytes.view()));
      });
    default: return same_cells(to);
  }
}

Conversion from_whole(Type to, const Conventions& conventions) {
  using Whole = std::int64_t;
  switch (to) {
    case Type::Number: return for_cells<Whole>(to, [](Arena&, Whole value) { return static_cast<double>(value); });
    case Type::BigNumber: return for_cells<Whole>(to, [](Arena&, Whole value) { return DecimalCell(value, 0); });
    case Type::Boolean: return for_cells<Whole>(to, [](Arena&, Whole value) { return value != 0; });
    case Type::Timestamp: return to_timestamp(counts_in("MILLISECONDS", conventions) ? nanos_per_milli : 1);
    case Type::InternetAddress:
      return for_cells<Whole>(to, [](Arena& arena, Whole value) { return arena.text(address_of(value)); });
    default: return same_cells(to);
  }
}

/// The conversions that do not pass through a whole number. Empty for the others.
Conversion direct(Type from, Type to) {
  const auto is = [=](Type source, Type target) { return from == source && to == target; };
  if (is(Type::Number, Type::Integer)) {
    return for_cells<double>(to, [](Arena&, double value) { return cut_to_integer(round_half_ceiling(value)); });
  }
  if (is(Type::Number, Type::BigNumber)) {
    return for_cells<double>(to, [](Arena& arena, double value) { return decimal_of(arena, value); });
  }
  if (is(Type::Number, Type::Boolean)) {
    return for_cells<double>(to, [](Arena&, double value) { return std::abs(value) >= 1; });
  }
  if (is(Type::BigNumber, Type::Number)) {
    return for_cells<DecimalCell>(to, [](Arena&, const DecimalCell& cell) { return double_of(cell); });
  }
  if (is(Type::BigNumber, Type::Boolean)) {
    return for_cells<DecimalCell>(to, [](Arena&, const DecimalCell& cell) { return Decimal(cell).sign() != 0; });
  }
  if (is(Type::InternetAddress, Type::BigNumber)) {
    return for_cells<Text>(to, [](Arena& arena, const Text& bytes) {
      const UInt128 number = address_number(bytes.view());
      return (Decimal(static_cast<Int128>(number / 2)) * Decimal(2) + Decimal(number % 2 == 1 ? 1 : 0)).to_cell(arena);
    });
  }
  if (is(Type::Date, Type::Timestamp)) return to_timestamp(nanos_per_milli);
  if (is(Type::Timestamp, Type::Date)) return from_timestamp(to, nanos_per_milli);
  return {};
}

Conversion compile(const ValueMeta& from, Type to, const Conventions& conventions) {
  if (to == Type::String) return to_text(from, conventions);
  if (to == from.type) return same_cells(to);
  if (from.type == Type::String) return from_text(from, to, conventions);
  if (Conversion conversion = direct(from.type, to)) return conversion;
  const auto has_no_number = [](Type type) { return type == Type::Binary || type == Type::None; };
  if (has_no_number(from.type) || has_no_number(to) || !(is_numeric(from.type) || is_numeric(to))) {
    return impossible(from.type, to);
  }
  return then(to_whole(from.type, conventions), from_whole(to, conventions));
}

}

struct Converter::Compiled {
  std::string name;
  Type from;
  Conversion conversion;
};

Converter::Converter(const ValueMeta& from, Type to, const Conventions& conventions)
    : compiled_(std::make_shared<const Compiled>(Compiled{from.name, from.type, compile(from, to, conventions)})) {}

Column Converter::convert(const Column& values, RowErrors& errors) const {
  return compiled_->conversion(values.resolve(errors), {errors, compiled_->name});
}

Value Converter::convert(const Value& value) const {
  return convert_one(compiled_->from, value,
                     [&](const Column& values, RowErrors& errors) { return convert(values, errors); });
}

}
