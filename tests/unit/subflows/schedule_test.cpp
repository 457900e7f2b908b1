#include "../../../plugins/subflows/schedule.h"

#include <gtest/gtest.h>

namespace samovar::subflows {
namespace {

using Kind = Schedule::Kind;

std::int64_t utc(int month, int day, int hour, int minute = 0) {
  return day_of(2024, month, day) * millis_per_day + hour * millis_per_hour + minute * millis_per_minute;
}

TEST(Schedule, GivesTheNextTimeAfterNow) {
  const TimeZone zone;
  const std::int64_t thursday = utc(2, 1, 12);
  EXPECT_EQ((Schedule{.kind = Kind::Interval, .interval_seconds = 60, .interval_minutes = 2}.next(thursday, zone)),
            utc(2, 1, 12, 3));
  EXPECT_EQ((Schedule{.kind = Kind::Daily, .hour = 12, .minute = 1}.next(thursday, zone)), utc(2, 1, 12, 1));
  EXPECT_EQ((Schedule{.kind = Kind::Daily, .hour = 12}.next(thursday, zone)), utc(2, 2, 12));
  EXPECT_EQ((Schedule{.kind = Kind::Weekly, .hour = 3, .week_day = 0}.next(thursday, zone)), utc(2, 4, 3));
  EXPECT_EQ((Schedule{.kind = Kind::Weekly, .hour = 3, .week_day = 4}.next(thursday, zone)), utc(2, 8, 3));
  EXPECT_EQ((Schedule{.kind = Kind::Monthly, .hour = 3, .month_day = 1}.next(thursday, zone)), utc(3, 1, 3));
  EXPECT_EQ((Schedule{.kind = Kind::Monthly, .hour = 3, .month_day = 31}.next(thursday, zone)), utc(2, 29, 3));
}

TEST(Schedule, RunsOnceOnTheDaysWhenClocksChange) {
  const TimeZone paris("Europe/Paris");
  const Schedule nightly{.kind = Kind::Daily, .hour = 2, .minute = 30};
  EXPECT_EQ(nightly.next(utc(3, 30, 12), paris), utc(3, 31, 1, 30));
  EXPECT_EQ(nightly.next(utc(10, 26, 12), paris), utc(10, 27, 1, 30));
  EXPECT_EQ(nightly.next(utc(10, 27, 1, 30), paris), utc(10, 28, 1, 30));
}

}
}
