#include "java.h"
#include "samovar/expr/dates.h"
#include "samovar/sdk/compare.h"

namespace samovar {

JavaMethods java_date_methods(const Conventions& conventions) {
  using Arguments = JavaMethod::Arguments;
  constexpr Whole first_year = 1900;
  const auto part = [zone = TimeZone(conventions.zone)](DatePart wanted, Whole origin) {
    const Function read{
        Type::Integer, {Type::Date}, [=](const Operands& in) { return date_part(in[0], wanted, zone); }};
    return [=](const Arguments& in) { return lift([origin](Whole number) { return number - origin; })({read(in)}); };
  };
  const auto ordered = [](Relation relation) {
    return [relation](const Arguments& in) { return Expression::compare(in[0], relation, in[1]); };
  };
  const Function millis = lift([](Instant date) { return static_cast<Whole>(date); });
  const Function of_millis = lift([](Whole time) { return Instant{time}; });
  const Function of_parts = lift([clock = Clock(conventions)](Whole year, Whole month, Whole day, Whole hours,
                                                              Whole minutes, Whole seconds) mutable {
    return clock.at(year + first_year, month + 1, day, ((hours * 60 + minutes) * 60 + seconds) * millis_per_second);
  });
  const auto of_some_parts = [of_parts](Arguments in) {
    in.resize(of_parts.parameters.size(), Expression::constant(0));
    return of_parts(std::move(in));
  };
  return {
      {"long System.currentTimeMillis()", [millis](const Arguments& /*none*/) { return millis({current_time()}); }},
      {"Date Date.new()", [](const Arguments& /*none*/) { return current_time(); }},
      {"Date Date.new(long)", of_millis},
      {"Date Date.new(int,int,int)", of_some_parts},
      {"Date Date.new(int,int,int,int,int)", of_some_parts},
      {"Date Date.new(int,int,int,int,int,int)", of_parts},
      {"Timestamp Timestamp.new(long)",
       [of_millis, &conventions](const Arguments& in) {
         return converted(of_millis(in), Type::Timestamp, conventions);
       }},
      {"long Date#getTime()", millis},
      {"int Date#getYear()", part(DatePart::Year, first_year)},
      {"int Date#getMonth()", part(DatePart::Month, 1)},
      {"int Date#getDate()", part(DatePart::DayOfMonth, 0)},
      {"int Date#getDay()", part(DatePart::DayOfWeek, 1)},
      {"int Date#getHours()", part(DatePart::Hour, 0)},
      {"int Date#getMinutes()", part(DatePart::Minute, 0)},
      {"int Date#getSeconds()", part(DatePart::Second, 0)},
      {"boolean Date#after(Date)", ordered(Relation::Greater)},
      {"boolean Date#before(Date)", ordered(Relation::Less)},
      {"int Date#compareTo(Date)", lift([](Instant a, Instant b) -> Whole { return compare_cells(a, b); })},
      {"Locale Locale.new(String)", first_argument},
      {"Locale Locale.new(String,String)",
       [](const Arguments& in) {
         return joined({in[0], Expression::constant("_"), in[1]});
       }},
      {"SimpleDateFormat SimpleDateFormat.new(String)", first_argument},
      {"SimpleDateFormat SimpleDateFormat.new(String,Locale)",
       [](const Arguments& in) {
         return joined({in[0], Expression::constant(Str("\0", 1)), in[1]});
       }},
      {"String SimpleDateFormat#format(Date)",
       [&conventions](const Arguments& in) {
         return date_formatter(conventions)({in[1], in[0]});
       }},
      {"Date SimpleDateFormat#parse(String)",
       [&conventions](const Arguments& in) {
         return date_parser(conventions)({in[1], in[0]});
       }},
  };
}

}
