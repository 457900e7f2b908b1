#include "calculator_functions.h"

#include "samovar/error.h"
#include "samovar/expr/combine.h"
#include "samovar/expr/dates.h"
#include "samovar/expr/escape.h"
#include "samovar/expr/map_text.h"
#include "samovar/expr/similarity.h"
#include "samovar/expr/text.h"
#include "samovar/sdk/locale.h"
#include "samovar/sdk/strings.h"

namespace samovar::calculator {
namespace {

DivisionRule division_rule(const Context& context) {
  constexpr std::array<Choice<Rounding>, 6> modes{{{"UP", Rounding::Up},
                                                   {"DOWN", Rounding::Down},
                                                   {"CEILING", Rounding::Ceiling},
                                                   {"FLOOR", Rounding::Floor},
                                                   {"HALF_UP", Rounding::HalfUp},
                                                   {"HALF_DOWN", Rounding::HalfDown}}};
  constexpr std::string_view setting = "KETTLE_BIGDECIMAL_DIVISION_PRECISION";
  const std::int64_t precision = context.expand_integer({context.variables().get(setting)}, setting, 0);
  DivisionRule rule{static_cast<int>(std::clamp<std::int64_t>(precision, 0, Decimal::max_digits))};
  for (const auto& mode : modes) {
    if (mode.code == context.variables().get("KETTLE_BIGDECIMAL_DIVISION_ROUNDING_MODE")) rule.rounding = mode.value;
  }
  return rule;
}

Column plus(Call& call, const Column& a, const Column& b) {
  if (a.type() == Type::String) return concatenate(std::array{a, b}, call.result.name, call.errors);
  return a.type() == Type::Boolean ? logical_or(a, b) : add(a, b, call.result.name, call.errors);
}

Column minus(Call& call, const Column& a, const Column& b) { return subtract(a, b, call.result.name, call.errors); }

Column times(Call& call, const Column& a, const Column& b) { return multiply(a, b, call.result.name, call.errors); }

Column over(Call& call, const Column& a, const Column& b) {
  return divide(a, b, call.around.division, call.result.name, call.errors);
}

Column multiply_or_repeat(Call& call) {
  if (call.a().type() == call.b().type()) return times(call, call.a(), call.b());
  const bool text_first = call.a().type() == Type::String;
  return repeat_text(text_first ? call.a() : call.b(), text_first ? call.b() : call.a(), call.result.name, call.errors);
}

/// 100 in the type of A, or as an Integer if A is not a number, which the arithmetic then refuses.
Column hundred(const Call& call) {
  const Type type = call.a().type();
  Value value = 100;
  if (type == Type::Number) value = 100.0;
  if (type == Type::BigNumber) value = Decimal(100);
  return Column::constant(value.type(), value, call.a().size());
}

Column percentage(Call& call) { return over(call, times(call, call.a(), call.b()), hundred(call)); }

template <Column (*Kernel)(const Column&, const std::string&, RowErrors&)>
Column of_a(Call& call) {
  return Kernel(call.a(), call.result.name, call.errors);
}

template <Column (*Kernel)(const Column&, const Column&, const std::string&, RowErrors&)>
Column of_a_and_b(Call& call) {
  return Kernel(call.a(), call.b(), call.result.name, call.errors);
}

template <Rounding Rule>
Column whole(Call& call) {
  return round_whole(call.a(), Rule, call.result.name, call.errors);
}

Column round_to_b(Call& call, Rounding rule) {
  return round_places(call.a(), call.b(), rule, call.result.name, call.errors);
}

Column round_custom(Call& call) {
  const Column places = call.arguments.size() > 2 ? call.b() : Column::constant(Type::Integer, 0, call.a().size());
  return round_places(call.a(), places, call.arguments.back(), call.result.name, call.errors);
}

/// Unlike the other functions, these fail on null (calculator-add-days-to-null-fails).
template <DateUnit Unit>
Column later(Call& call) {
  const std::string& name = call.result.name;
  const bool has_nulls = call.a().validity() != nullptr || call.b().validity() != nullptr;
  for (std::size_t row = 0; has_nulls && row < call.a().size(); ++row) {
    if (!call.a().is_null(row) && !call.b().is_null(row)) continue;
    call.errors.add(row, name,
                    fmt::format("field {}: neither the date nor the amount to add may be null", quote(name)));
  }
  return add_to_dates(call.a(), call.b(), Unit, call.around.zone, name, call.errors);
}

Column add_time(Call& call) {
  const Column* masks = call.arguments.size() > 2 ? &call.c() : nullptr;
  return add_time_texts(call.a(), call.b(), masks, call.conventions(), call.result.name, call.errors);
}

template <DatePart Part>
Column part(Call& call) {
  return date_part(call.a(), Part, call.around.zone, iso_weeks);
}

Column local_week(Call& call) {
  return date_part(call.a(), DatePart::Week, call.around.zone, date_symbols(call.conventions()).weeks);
}

/// The only part that heeds the field's own zone.
Column hour(Call& call) {
  const bool usual = call.field_a.date_zone.empty() ||
                     call.conventions().variables.is_on("KETTLE_COMPATIBILITY_CALCULATION_TIMEZONE_DECOMPOSITION");
  return date_part(call.a(), DatePart::Hour, usual ? call.around.zone : TimeZone(call.field_a.date_zone));
}

template <DateUnit Unit>
Column difference(Call& call) {
  return date_differences(call.a(), call.b(), Unit, call.around.zone);
}

template <Column (*Kernel)(const Column&)>
Column text(Call& call) {
  return Kernel(call.a());
}

template <Column (*Kernel)(const Column&, const Conventions&)>
Column cased(Call& call) {
  return Kernel(call.a(), call.conventions());
}

template <auto Measure>
Column measure(Call& call) {
  return measure_texts(call.a(), call.b(), Measure);
}

template <std::string (*Encode)(std::string_view)>
Column sound(Call& call) {
  return phonetic_codes(call.a(), Encode, call.result.name, call.errors);
}

template <HexWidth Width>
Column from_hex(Call& call) {
  const Column texts = call.conventions().empty_is_null ? empty_to_null(call.a()) : call.a();
  return hex_decode(texts, Width, call.result.name, call.errors);
}

template <DigestKind Kind>
Column digest(Call& call) {
  return digest_files(call, Kind);
}

Column substitute_variables(Call& call) {
  return map_text(call.a(), [&](std::string_view text, std::string& out) {
    out = call.around.context.variables().expand(text);
    return true;
  });
}

Column first_argument(Call& call) { return call.a(); }

using enum Type;

constexpr std::array<As, 3> one{As::Itself};
constexpr std::array<As, 3> two{As::Itself, As::TypeOfA};
constexpr std::array<As, 3> three{As::Itself, As::TypeOfA, As::TypeOfA};
constexpr std::array<As, 3> counted{As::Itself, As::Integer};
constexpr std::array<As, 3> date{As::Date};
constexpr std::array<As, 3> dates{As::Date, As::Date};
constexpr std::array<As, 3> shift{As::Date, As::Integer};
constexpr std::array<As, 3> word{As::JavaText};
constexpr std::array<As, 3> words{As::JavaText, As::JavaText};
constexpr std::array<As, 3> formatted{As::Formatted};

// NOLINTNEXTLINE(modernize-avoid-c-arrays): the compiler counts the entries
constexpr Function table[] = {
    {"-", None, one, [](Call& c) { return Column::constant(c.result.type, {}, c.a().size()); }},
    {"CONSTANT", String, {}, nullptr},
    {"COPY_FIELD", None, one, first_argument},
    {"NVL", None, {As::TypeOfA, As::Fallback}, [](Call& c) { return coalesce(c.a(), c.b()); }},

    {"ADD", Number, {As::TypeOfA, As::TypeOfA}, [](Call& c) { return plus(c, c.a(), c.b()); }},
    {"ADD3",
     Number,
     {As::TypeOfA, As::TypeOfA, As::TypeOfA},
     [](Call& c) { return plus(c, plus(c, c.a(), c.b()), c.c()); }},
    {"SUBTRACT", Number, {As::Term, As::Term}, of_a_and_b<subtract>},
    {"MULTIPLY", Number, {As::Factor, As::Factor}, multiply_or_repeat},
    {"DIVIDE", Number, two, [](Call& c) { return over(c, c.a(), c.b()); }},
    {"REMAINDER", Number, {As::TypeOfResult, As::TypeOfResult}, of_a_and_b<remainder>},
    {"SQUARE", Number, one, [](Call& c) { return times(c, c.a(), c.a()); }},
    {"SQUARE_ROOT", Number, one, of_a<square_root>},
    {"ABS", Integer, one, of_a<absolute>},
    {"PERCENT_1", Number, two, [](Call& c) { return over(c, times(c, c.a(), hundred(c)), c.b()); }},
    {"PERCENT_2", Number, two, [](Call& c) { return minus(c, c.a(), percentage(c)); }},
    {"PERCENT_3", Number, two, [](Call& c) { return plus(c, c.a(), percentage(c)); }},
    {"COMBINATION_1", Number, three, [](Call& c) { return plus(c, c.a(), times(c, c.b(), c.c())); }},
    {"COMBINATION_2", Number, two, of_a_and_b<hypotenuse>},

    {"ROUND_1", Integer, one, whole<Rounding::HalfCeiling>},
    {"ROUND_STD_1", Integer, one, whole<Rounding::HalfUp>},
    {"CEIL", Integer, one, whole<Rounding::Ceiling>},
    {"FLOOR", Integer, one, whole<Rounding::Floor>},
    {"ROUND_2", Number, counted, [](Call& c) { return round_to_b(c, c.around.round_2); }},
    {"ROUND_STD_2", Number, counted, [](Call& c) { return round_to_b(c, Rounding::HalfUp); }},
    {"ROUND_CUSTOM_1", Number, counted, round_custom},
    {"ROUND_CUSTOM_2", Number, {As::Itself, As::Integer, As::Integer}, round_custom},

    {"ADD_MONTHS", Date, shift, later<DateUnit::Month>},
    {"ADD_DAYS", Date, shift, later<DateUnit::Day>},
    {"ADD_HOURS", Date, shift, later<DateUnit::Hour>},
    {"ADD_MINUTES", Date, shift, later<DateUnit::Minute>},
    {"ADD_SECONDS", Date, shift, later<DateUnit::Second>},
    {"ADD_TIME_TO_DATE", Date, {As::Date, As::Formatted, As::MaybeFormatted}, add_time},
    {"REMOVE_TIME_FROM_DATE", Date, date, [](Call& c) { return truncate_dates(c.a(), DateUnit::Day, c.around.zone); }},
    {"YEAR_OF_DATE", Integer, date, part<DatePart::Year>},
    {"YEAR_OF_DATE_ISO8601", Integer, date, part<DatePart::WeekYear>},
    {"QUARTER_OF_DATE", Integer, date, part<DatePart::Quarter>},
    {"MONTH_OF_DATE", Integer, date, part<DatePart::Month>},
    {"WEEK_OF_YEAR", Integer, date, local_week},
    {"WEEK_OF_YEAR_ISO8601", Integer, date, part<DatePart::Week>},
    {"DAY_OF_YEAR", Integer, date, part<DatePart::DayOfYear>},
    {"DAY_OF_MONTH", Integer, date, part<DatePart::DayOfMonth>},
    {"DAY_OF_WEEK", Integer, date, part<DatePart::DayOfWeek>},
    {"HOUR_OF_DAY", Integer, date, hour},
    {"MINUTE_OF_HOUR", Integer, date, part<DatePart::Minute>},
    {"SECOND_OF_MINUTE", Integer, date, part<DatePart::Second>},
    {"DATE_DIFF", Integer, dates, difference<DateUnit::Day>},
    {"DATE_DIFF_HR", Integer, dates, difference<DateUnit::Hour>},
    {"DATE_DIFF_MN", Integer, dates, difference<DateUnit::Minute>},
    {"DATE_DIFF_SEC", Integer, dates, difference<DateUnit::Second>},
    {"DATE_DIFF_MSEC", Integer, dates, difference<DateUnit::Millisecond>},
    {"DATE_WORKING_DIFF", Integer, dates, [](Call& c) { return working_days(c.a(), c.b(), c.around.zone); }},

    {"UPPER_CASE", String, word, cased<upper_case>},
    {"LOWER_CASE", String, word, cased<lower_case>},
    {"INIT_CAP", String, word, cased<init_cap>},
    {"REMOVE_CR", String, word, [](Call& c) { return remove_characters(c.a(), "\r"); }},
    {"REMOVE_LF", String, word, [](Call& c) { return remove_characters(c.a(), "\n"); }},
    {"REMOVE_CRLF", String, word, [](Call& c) { return remove_characters(c.a(), "\r\n"); }},
    {"REMOVE_TAB", String, word, [](Call& c) { return remove_characters(c.a(), "\t"); }},
    {"GET_ONLY_DIGITS", String, word, [](Call& c) { return keep_digits(empty_to_null(c.a())); }},
    {"REMOVE_DIGITS", String, word, [](Call& c) { return remove_digits(empty_to_null(c.a())); }},
    {"STRING_LEN", Integer, word, text<text_length>},
    {"SUBSTITUTE_VARIABLE", String, word, substitute_variables},
    {"MASK_XML", String, word, text<escape_xml>},
    {"UNESCAPE_XML", String, word, text<unescape_xml>},
    {"ESCAPE_HTML", String, word, text<escape_html>},
    {"UNESCAPE_HTML", String, word, text<unescape_html>},
    {"ESCAPE_SQL", String, word, text<escape_sql>},
    {"USE_CDATA", String, word, [](Call& c) { return wrap_in_cdata(c.a()); }},
    {"CHECK_XML_WELL_FORMED", Boolean, word, text<is_well_formed_xml>},
    {"BYTE_TO_HEX_ENCODE", String, formatted, [](Call& c) { return hex_encode(c.a(), HexWidth::Byte); }},
    {"CHAR_TO_HEX_ENCODE", String, formatted, [](Call& c) { return hex_encode(c.a(), HexWidth::Character); }},
    {"HEX_TO_BYTE_DECODE", String, formatted, from_hex<HexWidth::Byte>},
    {"HEX_TO_CHAR_DECODE", String, formatted, from_hex<HexWidth::Character>},

    {"LEVENSHTEIN_DISTANCE", Integer, words, measure<levenshtein_distance>},
    {"DAMERAU_LEVENSHTEIN", Integer, words, measure<damerau_levenshtein_distance>},
    {"NEEDLEMAN_WUNSH", Integer, words, measure<needleman_wunsch_score>},
    {"JARO", Number, words, measure<jaro_similarity>},
    {"JARO_WINKLER", Number, words, measure<jaro_winkler_similarity>},
    {"SOUNDEX", String, word, sound<soundex>},
    {"REFINED_SOUNDEX", String, word, sound<refined_soundex>},
    {"METAPHONE", String, word, sound<metaphone>},
    {"DOUBLE_METAPHONE", String, word, sound<double_metaphone>},

    {"CRC32", Integer, word, digest<DigestKind::Crc32>},
    {"ADLER32", Integer, word, digest<DigestKind::Adler32>},
    {"MD5", String, word, digest<DigestKind::Md5>},
    {"SHA1", String, word, digest<DigestKind::Sha1>},
    {"LOAD_FILE_CONTENT_BINARY", Binary, word, load_files},
    {"CHECK_XML_FILE_WELL_FORMED", Boolean, word, check_xml_files},
    {"GET_FILE_ENCODING", String, formatted, guess_file_encodings},
};

}

Surroundings::Surroundings(Context& context, bool fail_if_no_file)
    : context(context),
      fail_if_no_file(fail_if_no_file),
      zone(context.conventions().zone),
      division(division_rule(context)),
      round_2(equals_ignoring_case(context.variables().get("ROUND_2_MODE"), "ROUND_HALF_EVEN")
                  ? Rounding::HalfEven
                  : Rounding::HalfCeiling) {}

std::span<const Function> functions() { return table; }

}
