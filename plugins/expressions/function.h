#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "samovar/error.h"
#include "samovar/expr/expression.h"
#include "samovar/expr/map_rows.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/conventions.h"

/// The way from a C++ function on single values, or from a column kernel, to a node of an expression.
namespace samovar {

using Whole = std::int64_t;
using Str = std::string_view;
using Exact = const Decimal&;
enum class Instant : std::int64_t {};
/// An array of texts. Each ends in a byte that UTF-8 never has.
struct List {
  std::string bytes{};

  void add(Str item) { bytes.append(item).push_back('\xFF'); }
  bool contains(Str item) const;
  /// They point into this list.
  std::vector<Str> items() const;
};

struct Function {
  Type result;
  std::vector<Type> parameters;
  Kernel kernel;

  /// The arguments have the types of the parameters.
  Expression operator()(std::vector<Expression> arguments) const {
    return Expression::call(result, kernel, std::move(arguments));
  }
};

/// How values of a C++ type are held in a column.
template <class T, Type Held, class HeldCell = T>
struct HeldPlainly {
  static constexpr Type type = Held;
  using Cell = HeldCell;
  static T read(Cell cell) { return static_cast<T>(cell); }
  static Cell write(Arena& /*arena*/, T value) { return static_cast<Cell>(value); }
};
template <class T>
struct Held {
  static_assert(std::is_convertible_v<T, Str>);
  static constexpr Type type = Type::String;
  using Cell = Text;
  static Str read(const Text& cell) { return cell.view(); }
  static Text write(Arena& arena, Str text) { return arena.text(text); }
};
template <>
struct Held<bool> : HeldPlainly<bool, Type::Boolean> {};
template <>
struct Held<Whole> : HeldPlainly<Whole, Type::Integer> {};
template <>
struct Held<double> : HeldPlainly<double, Type::Number> {};
template <>
struct Held<Instant> : HeldPlainly<Instant, Type::Date, Whole> {};
template <>
struct Held<Decimal> {
  static constexpr Type type = Type::BigNumber;
  using Cell = DecimalCell;
  static Decimal read(const Cell& cell) { return Decimal(cell); }
  static Cell write(Arena& arena, Exact value) { return value.to_cell(arena); }
};
template <>
struct Held<List> {
  static constexpr Type type = Type::Binary;
  using Cell = Text;
  static List read(const Text& cell) { return {std::string(cell.view())}; }
  static Text write(Arena& arena, const List& list) { return arena.text(list.bytes); }
};

template <class T>
using CellOf = typename Held<std::decay_t<T>>::Cell;

/// One loop is compiled for each signature, not for each function.
template <class Result, class... Arguments, std::size_t... Index>
Function lift_at(std::function<Result(Arguments...)> function, std::index_sequence<Index...> /*indexes*/) {
  const auto kernel = [function = std::move(function)](const Operands& in) {
    const auto map = [&](Arena& arena, const CellOf<Arguments>&... cells) {
      return Held<Result>::write(arena, function(Held<std::decay_t<Arguments>>::read(cells)...));
    };
    return map_rows<CellOf<Arguments>...>(Held<Result>::type, {in.errors, in.field}, map, in[Index]...);
  };
  return {Held<Result>::type, {Held<std::decay_t<Arguments>>::type...}, kernel};
}

template <class Result, class... Arguments>
Function lift_function(std::function<Result(Arguments...)> function) {
  return lift_at(std::move(function), std::index_sequence_for<Arguments...>{});
}

/// A null argument gives null, and a Data error fails the row. Each node gets its own copy of what `lambda` captures.
template <class Lambda>
Function lift(Lambda lambda) {
  return lift_function(std::function(std::move(lambda)));
}

/// From a kernel of expr/ whose operands and result have one type.
Function binary(Type type, Column (*kernel)(const Column&, const Column&, const std::string&, RowErrors&));
Function on_text(Column (*kernel)(const Column&, const Conventions&), const Conventions& conventions);
Function on_double(double (*function)(double));
/// Kettle's conversion between fields that have no masks.
Expression converted(const Expression& value, Type to, const Conventions& conventions);
/// As Java's `toString()`.
Expression shown(const Expression& value, const Conventions& conventions);
Expression is_null(const Expression& value);
Expression negation(const Expression& truth);
/// Both compute `second` only on the rows that `first` leaves open.
Expression both(const Expression& first, const Expression& second);
Expression either(const Expression& first, const Expression& second);
Expression joined(std::vector<Expression> texts);
/// For a comparison operator of either language.
std::optional<Relation> relation_of(Str symbol);
Expression current_time();
Expression random_number();

/// Throws a Data error unless the text is a number as Java writes them.
Decimal decimal_of_text(Str text);
/// The place in UTF-16 units of the first `part` at or after `from`, or -1.
Whole index_of(Str text, Str part, Whole from);
/// Replaces every `part`, which is not empty, or only its nth occurrence.
std::string substitute(Str text, Str part, Str replacement, Whole nth = 0);
/// With "%20" for a blank. Knows UTF-8 and ISO-8859-1.
std::string url_encode(Str text, Str encoding);

/// A WallClock that owns its zone, for a function to capture.
class Clock {
 public:
  explicit Clock(const Conventions& conventions)
      : zone_(std::make_shared<TimeZone>(conventions.zone)), clock_(*zone_) {}

  Whole wall(Instant time) { return clock_.wall(static_cast<Whole>(time)); }
  Whole day(Instant time) { return floor_div(wall(time), millis_per_day); }
  /// Throws a Data error for a time that is millions of years away.
  Instant at(Int128 day, Int128 millis = 0);
  /// Months and days carry over.
  Instant at(Whole year, Whole month, Whole day, Int128 millis);

 private:
  std::shared_ptr<TimeZone> zone_;
  WallClock clock_;
};

/// What was last compiled from a pattern that rows supply. A bad pattern fails its row.
template <class Compiled>
class LastCompiled {
 public:
  template <class Make>
  Compiled& get(Str pattern, Make make) {
    if (compiled_ && pattern == pattern_) return *compiled_;
    try {
      compiled_ = std::make_shared<Compiled>(make());
    } catch (const Error& error) {
      throw Error(error.kind() == ErrorKind::Invalid ? ErrorKind::Data : error.kind(), error.cause());
    }
    pattern_ = pattern;
    return *compiled_;
  }

 private:
  std::string pattern_;
  std::shared_ptr<Compiled> compiled_;
};

/// Each takes a value and a mask. A date mask may be followed by a zero byte and a locale, and by another and a zone.
Function date_formatter(const Conventions& conventions);
Function date_parser(const Conventions& conventions);
Function number_formatter(Type type, const Conventions& conventions);

}
