#include <cctz/time_zone.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <vector>

#include "samovar/error.h"
#include "samovar/sdk/calendar.h"

namespace samovar {
namespace {

using Seconds = cctz::time_point<cctz::seconds>;

constexpr std::int64_t earliest = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t latest = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t start_of_1900 = -2'208'988'800'000;
/// Periods are listed up to here; cctz answers for the rare later instants.
constexpr std::int64_t start_of_2040 = 2'208'988'800'000;
/// Some 25 days, so that few slots hold a change of offset.
constexpr std::int64_t slot_length = std::int64_t{1} << 31;
constexpr auto usual_saving = static_cast<std::int32_t>(millis_per_hour);

constexpr std::pair<std::string_view, std::string_view> java_ids[] = {{"ACT", "Australia/Darwin"},
                                                                      {"AET", "Australia/Sydney"},
                                                                      {"AGT", "America/Argentina/Buenos_Aires"},
                                                                      {"ART", "Africa/Cairo"},
                                                                      {"AST", "America/Anchorage"},
                                                                      {"BET", "America/Sao_Paulo"},
                                                                      {"BST", "Asia/Dhaka"},
                                                                      {"CAT", "Africa/Harare"},
                                                                      {"CNT", "America/St_Johns"},
                                                                      {"CST", "America/Chicago"},
                                                                      {"CTT", "Asia/Shanghai"},
                                                                      {"EAT", "Africa/Addis_Ababa"},
                                                                      {"ECT", "Europe/Paris"},
                                                                      {"IET", "America/Indiana/Indianapolis"},
                                                                      {"IST", "Asia/Kolkata"},
                                                                      {"JST", "Asia/Tokyo"},
                                                                      {"MIT", "Pacific/Apia"},
                                                                      {"NET", "Asia/Yerevan"},
                                                                      {"NST", "Pacific/Auckland"},
                                                                      {"PLT", "Asia/Karachi"},
                                                                      {"PNT", "America/Phoenix"},
                                                                      {"PRT", "America/Puerto_Rico"},
                                                                      {"PST", "America/Los_Angeles"},
                                                                      {"SST", "Pacific/Guadalcanal"},
                                                                      {"VST", "Asia/Ho_Chi_Minh"}};

Seconds seconds_at(std::int64_t instant) { return Seconds(cctz::seconds(floor_div(instant, millis_per_second))); }

/// The minutes of "GMT+5", "GMT-0330" or "GMT+05:45".
std::optional<int> custom_offset(std::string_view id) {
  if (!id.starts_with("GMT+") && !id.starts_with("GMT-")) return {};
  std::string digits(id.substr(4));
  if (digits.size() >= 4 && digits[digits.size() - 3] == ':') digits.erase(digits.size() - 3, 1);
  if (digits.empty() || digits.size() > 4 || digits.find_first_not_of("0123456789") != std::string::npos) return {};
  const int packed = std::stoi(digits) * (digits.size() <= 2 ? 100 : 1);
  if (packed / 100 > 23 || packed % 100 > 59) return {};
  return (id[3] == '-' ? -1 : 1) * (packed / 100 * 60 + packed % 100);
}

}

struct TimeZone::Rules {
  Rules(std::string name, std::string short_name, int minutes)
      : id(std::move(name)),
        abbreviation(std::move(short_name)),
        periods{{earliest, latest, static_cast<std::int32_t>(minutes * millis_per_minute), 0}} {}

  Rules(std::string name, const cctz::time_zone& source) : id(std::move(name)), zone(source) {
    periods.push_back({earliest, start_of_1900 - 1, 0, 0});
    std::int32_t standard = 0;
    for (std::int64_t begin = start_of_1900; begin < start_of_2040; begin = periods.back().last + 1) {
      Period& period = periods.emplace_back(second_at(begin, standard));
      if (period.saving == 0) {
        standard = period.offset;
        abbreviation = zone.lookup(seconds_at(begin)).abbr;
      }
      period.last = latest;
      cctz::time_zone::civil_transition next;
      if (!zone.next_transition(seconds_at(begin), &next)) break;
      period.last = ((next.from - cctz::civil_second()) * millis_per_second - period.offset) - 1;
    }
    periods.front().offset = standard;
    std::uint16_t index = 0;
    for (std::int64_t begin = start_of_1900; begin < start_of_2040; begin += slot_length) {
      while (begin > periods[index].last) ++index;
      by_slot.push_back(index);
    }
  }

  Period second_at(std::int64_t instant, std::int32_t standard) const {
    const cctz::time_zone::absolute_lookup found = zone.lookup(seconds_at(instant));
    const auto offset = static_cast<std::int32_t>(found.offset * millis_per_second);
    const std::int32_t saving = offset > standard ? offset - standard : usual_saving;
    return {instant, instant, offset, found.is_dst ? saving : 0};
  }

  std::string id;
  std::string abbreviation;
  cctz::time_zone zone;
  std::vector<Period> periods;         ///< The first holds the present standard offset (dates-before-1900-in-a-zone).
  std::vector<std::uint16_t> by_slot;  ///< The period at the start of each slot since 1900; empty for a fixed offset.
};

TimeZone::TimeZone(std::string_view id) {
  const std::optional<TimeZone> found = find(id);
  rules_ = found ? found->rules_ : std::make_shared<Rules>("GMT", "GMT", 0);
}

std::optional<TimeZone> TimeZone::find(std::string_view id) {
  const std::string name(id);
  if (id == "UTC" || id == "Etc/UTC") return TimeZone(std::make_shared<Rules>(name, "UTC", 0));
  if (const std::optional<int> minutes = custom_offset(id)) {
    const std::string normal = fmt::format("GMT{}{:02}:{:02}", id[3], std::abs(*minutes) / 60, std::abs(*minutes) % 60);
    return TimeZone(std::make_shared<Rules>(normal, normal, *minutes));
  }
  for (const auto& [alias, full] : java_ids) {
    if (id == alias) id = full;
  }
  // cctz would take a path for an id.
  if (id.empty() || id.front() == '/' || id.find_first_of(".:") != std::string_view::npos) return {};
  cctz::time_zone zone;
  if (!cctz::load_time_zone(std::string(id), &zone)) return {};
  return TimeZone(std::make_shared<Rules>(name, zone));
}

std::string TimeZone::system_id() {
  const char* variable = std::getenv("TZ");  // NOLINT(concurrency-mt-unsafe): the library never changes the environment
  std::string id = variable != nullptr ? variable : "";
  if (id.starts_with(':')) id.erase(0, 1);
  if (id.empty() || id == "/etc/localtime") {
    std::error_code not_a_link;
    id = std::filesystem::read_symlink("/etc/localtime", not_a_link);
    if (not_a_link) return not_a_link == std::errc::no_such_file_or_directory ? "UTC" : "localtime";
  }
  constexpr std::string_view folder = "zoneinfo/";
  const std::size_t at = id.find(folder);
  return at == std::string::npos ? id : id.substr(at + folder.size());
}

const std::string& TimeZone::id() const { return rules_->id; }
std::int32_t TimeZone::standard_offset() const { return rules_->periods.front().offset; }
const std::string& TimeZone::abbreviation() const { return rules_->abbreviation; }

TimeZone::Period TimeZone::period_at(std::int64_t instant) const {
  if (instant > rules_->periods.back().last) return rules_->second_at(instant, standard_offset());
  if (instant < start_of_1900 || rules_->by_slot.empty()) return rules_->periods.front();
  const std::size_t slot = static_cast<std::size_t>(std::min(instant, start_of_2040 - 1) - start_of_1900) / slot_length;
  const Period* period = &rules_->periods[rules_->by_slot[slot]];
  while (instant > period->last) ++period;
  return *period;
}

TimeZone::Period TimeZone::period_at_wall(std::int64_t wall) const {
  wall = std::clamp(wall, earliest + millis_per_day, latest - millis_per_day);
  const Period later = period_at(wall + millis_per_day);
  return wall - later.offset >= later.begin ? later : period_at(wall - later.offset);
}

}
