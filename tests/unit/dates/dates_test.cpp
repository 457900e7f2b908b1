#include "samovar/expr/dates.h"

#include <gtest/gtest.h>

#include <ctime>
#include <random>

#include "samovar/engine.h"
#include "samovar/registry.h"
#include "samovar/sdk/date_mask.h"
#include "samovar/sdk/locale.h"
#include "samovar/testing.h"

namespace samovar {
namespace {

constexpr std::int64_t millis_per_year = 365 * millis_per_day;

class NoServices : public Services {
  Service& service(std::string_view id) override { fail(ErrorKind::Unsupported, "{} was loaded", id); }
};

class Dates : public testing::Test {
 protected:
  Conventions in(const std::string& zone, const std::string& locale = "en_US") {
    Conventions conventions(engine_.variables(), engine_.registry());
    conventions.zone = zone;
    conventions.locale = locale;
    return conventions;
  }
  /// The instant as UTC text, or "bad".
  std::string read(const std::string& mask, const std::string& text, const std::string& zone = "UTC",
                   bool lenient = false) {
    const auto date = DateMask(mask, in(zone), {}, {}, lenient).parse_date(text);
    return date ? DateMask("yyyy-MM-dd HH:mm", in("UTC")).format(*date) : "bad";
  }
  std::int64_t at(const std::string& text, const std::string& zone = "UTC") {
    return DateMask("yyyy-MM-dd HH:mm", in(zone)).parse_date(text).value_or(0);
  }
  std::int64_t between(std::int64_t least, std::int64_t most) {
    return std::uniform_int_distribution<std::int64_t>(least, most)(random_);
  }

  /// Scalars take the general path, columns the fixed one.
  void expect_paths_agree(const DateMask& mask, Type type) {
    const bool nanos = type == Type::Timestamp;
    ColumnBuilder times(type);
    for (int i = 0; i < 300; ++i) {
      const std::int64_t instant = between(-380 * millis_per_year, 130 * millis_per_year) / (i % 2 == 0 ? 1 : 8);
      times.append(nanos ? Value(Timestamp{instant / 1000, between(0, 999'999'999)}) : Value::of_date(instant));
    }
    const Column values = times.finish();
    const Column written = mask.format(values);
    ColumnBuilder damaged(Type::String);
    for (std::size_t row = 0; row < values.size(); ++row) {
      const Value value = values.value(row);
      std::string text = written.value(row).text();
      ASSERT_EQ(text, nanos ? mask.format(value.timestamp()) : mask.format(value.date()));
      if (row % 3 != 0) text[random_() % text.size()] = "0123456789012 -/:a\x7f"[random_() % 19];
      damaged.append_text(row % 50 == 0 ? text + "7" : text);
    }
    expect_parsing_agrees(mask, type, damaged.finish());
  }

  static void expect_parsing_agrees(const DateMask& mask, Type type, const Column& texts) {
    std::vector<std::uint32_t> failed;
    std::vector<std::uint32_t> expected_failed;
    const Column parsed = mask.parse(texts, type, failed);
    for (std::uint32_t row = 0; row < texts.size(); ++row) {
      const std::string text = texts.value(row).text();
      Value expected;
      if (const auto time = mask.parse_timestamp(text); time && type == Type::Timestamp) expected = *time;
      if (const auto date = mask.parse_date(text); date && type == Type::Date) expected = Value::of_date(*date);
      if (expected.is_null()) expected_failed.push_back(row);
      ASSERT_EQ(parsed.value(row), expected) << text;
    }
    EXPECT_EQ(failed, expected_failed);
  }

 private:
  Engine engine_;
  std::mt19937_64 random_{7};
};

TEST_F(Dates, FixedMasksAgreeWithTheGeneralPath) {
  for (const char* mask :
       {"yyyy-MM-dd", "yyyyMMdd", "dd/MM/yyyy", "yyyy/MM/dd HH:mm:ss.SSS", "yyyyMMddHHmmssSSS", "HH:mm", "yyyy",
        "MM-dd", "yyyy-MM-dd HH:mm:ss", "yyyy-dd-MM HH:mm:ss", "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
        "yyyy-MM-dd HH:mm:ss.SSSSSSSSS", "yyyy年MM月dd日", "dd.mm.yyyy"}) {
    for (const char* zone : {"", "America/Sao_Paulo", "Australia/Lord_Howe"}) {
      SCOPED_TRACE(std::string(mask) + " in " + zone);
      for (const bool lenient : {false, true}) {
        expect_paths_agree(DateMask(mask, in("UTC"), zone, {}, lenient), Type::Date);
        expect_paths_agree(DateMask(mask, in("UTC"), zone, {}, lenient), Type::Timestamp);
      }
    }
  }
}

TEST_F(Dates, TheCalendarAgreesWithTheCLibrary) {
  for (int i = 0; i < 20'000; ++i) {
    const std::int64_t day = between(-141'000, 3'000'000);
    const std::time_t seconds = day * 86'400;
    std::tm parts{};
    gmtime_r(&seconds, &parts);
    ASSERT_EQ(civil_date(day), (CivilDate{parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday}));
    std::string week(16, 0);
    week.resize(std::strftime(week.data(), week.size(), "%G %V %w", &parts));
    ASSERT_EQ(fmt::format("{} {:02} {}", iso_weeks.week_year(day), iso_weeks.week_of_year(day), weekday(day) - 1),
              week);

    const std::int64_t any_day = between(-100'000'000'000, 100'000'000'000);
    const CivilDate date = civil_date(any_day);
    ASSERT_EQ(day_of(date.year, date.month, date.day), any_day);
  }
}

TEST_F(Dates, ZoneIdsAreJavas) {
  EXPECT_EQ(TimeZone("GMT+5").id(), "GMT+05:00");
  EXPECT_EQ(TimeZone("GMT-0330").standard_offset(), -210 * millis_per_minute);
  EXPECT_EQ(TimeZone("PST").period_at(at("2024-07-01 00:00")).offset, -7 * millis_per_hour);
  EXPECT_EQ(TimeZone("Europe/Paris").period_at(at("2500-07-01 00:00")).saving, millis_per_hour);
  for (const char* id : {"Mars/Olympus", "GMT+24", "/etc/localtime", "../zoneinfo/UTC", "Europe", ""}) {
    EXPECT_FALSE(TimeZone::find(id)) << id;
    EXPECT_EQ(TimeZone(id).id(), "GMT");
  }
}

TEST_F(Dates, RarerFieldsPickTheDay) {
  EXPECT_EQ(read("yyyy-MM F E", "2024-05 2 Sun"), "2024-05-12 00:00");
  EXPECT_EQ(read("yyyy-MM W E", "2024-05 2 Sun"), "2024-05-05 00:00");
  EXPECT_EQ(read("yyyy w", "2024 10"), "2024-03-03 00:00");
  EXPECT_EQ(read("yyyy-MM-dd k", "2024-05-01 24"), "2024-05-01 00:00");
  EXPECT_EQ(read("yyyy-MM-dd HH:mm zzzz", "2024-01-01 12:00 china standard time"), "2024-01-01 04:00");
  EXPECT_EQ(read("yyyy-MM-dd HH:mm z", "2024-01-01 12:00 CST"), "2024-01-01 18:00");
  EXPECT_EQ(read("yyyy-MM-dd HH:mm z", "2024-01-01 12:00 CST", "Asia/Shanghai"), "2024-01-01 04:00");
}

TEST_F(Dates, HugeFieldsDoNotWrapRound) {
  EXPECT_EQ(read("yyyy-MM-dd", "4294969320-01-01"), "bad");
  EXPECT_EQ(read("yyyy-MM-dd", "2000000000-01-01", "UTC", true), "bad");
  const TimeZone zone("Asia/Tokyo");
  WallClock clock(zone);
  EXPECT_FALSE(add_to_date(0, INT64_MAX, DateUnit::Year, clock));
  EXPECT_FALSE(add_to_date(0, INT64_MIN, DateUnit::Second, clock));
  EXPECT_EQ(DateMask("yyyy", in("UTC")).format(INT64_MAX), "292278994");
}

TEST_F(Dates, ABadMaskIsNamed) {
  for (const auto& [mask, complaint] : {std::pair{"yyyy-MM-ddTHH", "unknown field 'T'"}, {"yyyy 'at", "not closed"}}) {
    try {
      ADD_FAILURE() << DateMask(mask, in("UTC")).format(0);
    } catch (const Error& error) {
      EXPECT_NE(error.cause().find(complaint), std::string::npos) << error.cause();
    }
  }
}

TEST_F(Dates, WorkingDaysAgreeWithCounting) {
  for (int i = 0; i < 500; ++i) {
    const std::int64_t start = between(-millis_per_year, millis_per_year);
    const std::int64_t end = start + between(-40 * millis_per_day, 40 * millis_per_day);
    std::int64_t count = 0;
    for (std::int64_t time = std::min(start, end); time <= std::max(start, end); time += millis_per_day) {
      count += weekday(floor_div(time, millis_per_day)) % 7 > 1 ? 1 : 0;
    }
    const auto column = [](std::int64_t date) { return Column::constant(Type::Date, Value::of_date(date), 1); };
    ASSERT_EQ(working_days(column(end), column(start), TimeZone()).value(0), Value(end < start ? -count : count));
  }
}

TEST_F(Dates, TruncationFollowsTheZone) {
  const TimeZone zone("America/Sao_Paulo");
  WallClock clock(zone);
  const std::int64_t date = at("2017-10-15 12:34", zone.id());
  EXPECT_EQ(truncate_date(date, DateUnit::Hour, clock), at("2017-10-15 12:00", zone.id()));
  EXPECT_EQ(truncate_date(date, DateUnit::Day, clock), at("2017-10-15 01:00", zone.id()));  // midnight was skipped
  EXPECT_EQ(truncate_date(date, DateUnit::Week, clock, iso_weeks), at("2017-10-09 00:00", zone.id()));
  EXPECT_EQ(truncate_date(date, DateUnit::Quarter, clock), at("2017-10-01 00:00", zone.id()));
  EXPECT_EQ(truncate_date(date, DateUnit::Year, clock), at("2017-01-01 00:00", zone.id()));
}

TEST_F(Dates, EverydayWorkLeavesIcuUnloaded) {
  NoServices none;
  Conventions conventions = in("America/Sao_Paulo");
  conventions.services = &none;
  EXPECT_EQ(DateMask("EEE d MMMM z", conventions).format(0), "Wed 31 December BRT");
  EXPECT_EQ(DateMask("dd/MM/yyyy", conventions, {}, "pt_BR").format(0), "31/12/1969");
  EXPECT_EQ(number_symbols(conventions, "en_GB").currency, "£");
  std::string text;
  append_upper("zoë ÿ жук 日", text, conventions);
  append_lower(" ÉÀΩ", text, conventions);
  EXPECT_EQ(text, "ZOË Ÿ ЖУК 日 éàω");
}

TEST_F(Dates, IcuAnswersForOtherLocales) {
  std::string text;
  append_upper("straße ﬁ", text, in("UTC"));
  append_lower(" ΟΔΟΣ", text, in("UTC"));
  append_upper(" i", text, in("UTC", "tr_TR"));
  EXPECT_EQ(text, "STRASSE FI οδος İ");
  const NumberSymbols french = number_symbols(in("UTC", "fr_FR"));
  EXPECT_EQ(french.decimal + french.grouping + french.currency + french.currency_code, ",\u00A0€EUR");
  EXPECT_EQ(DateMask("MMMM", in("UTC", "ru_RU")).format(0), "Январь");
  EXPECT_EQ(DateMask("d MMMM", in("UTC", "ru_RU")).format(0), "1 января");
  EXPECT_EQ(DateMask("YYYY-ww z", in("Europe/Berlin", "de_DE")).format(at("2021-01-03 12:00")), "2020-53 MEZ");
  EXPECT_EQ(DateMask("zzzz", in("Asia/Kathmandu")).format(0), "Nepal Time");
}

TEST_F(Dates, CollationKeysOrderAsJavas) {
  const auto collator = make_collator(in("UTC"), 2);
  std::string previous;
  for (const char* text : {" ", "-", "_", ",", "!", "/", ".",  "'",   "(",   "@", "\\",
                           "+", "|", "0", "a", "A", "á", "ab", "a b", "a-b", "ac"}) {
    std::string key;
    collator->append_key(text, key);
    EXPECT_LT(previous, key) << text;
    EXPECT_EQ(key.find('\0'), key.size() - 1);
    previous = key;
  }
}

}
}
