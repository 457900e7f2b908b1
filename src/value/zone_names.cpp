#include "value/zone_names.h"

#include <algorithm>

#include "value/letter_case.h"

namespace samovar {
namespace {

/// Java's English names. A zone has them if its id ends in `city`, or if its offset and abbreviation are the same.
struct KnownZone {
  std::string_view city;
  int minutes;
  std::array<std::string_view, 4> names;  ///< Short, then long; each for standard and for daylight saving time.
};

// Where two share an abbreviation, the first is what a text means.
constexpr KnownZone known_zones[] = {
    {"UTC", 0, {"UTC", "UTC", "Coordinated Universal Time", "Coordinated Universal Time"}},
    {"London", 0, {"GMT", "BST", "Greenwich Mean Time", "British Summer Time"}},
    {"New_York", -300, {"EST", "EDT", "Eastern Standard Time", "Eastern Daylight Time"}},
    {"Chicago", -360, {"CST", "CDT", "Central Standard Time", "Central Daylight Time"}},
    {"Denver", -420, {"MST", "MDT", "Mountain Standard Time", "Mountain Daylight Time"}},
    {"Los_Angeles", -480, {"PST", "PDT", "Pacific Standard Time", "Pacific Daylight Time"}},
    {"Halifax", -240, {"AST", "ADT", "Atlantic Standard Time", "Atlantic Daylight Time"}},
    {"St_Johns", -210, {"NST", "NDT", "Newfoundland Standard Time", "Newfoundland Daylight Time"}},
    {"Anchorage", -540, {"AKST", "AKDT", "Alaska Standard Time", "Alaska Daylight Time"}},
    {"Honolulu", -600, {"HST", "HDT", "Hawaii Standard Time", "Hawaii Daylight Time"}},
    {"Sao_Paulo", -180, {"BRT", "BRST", "Brasilia Time", "Brasilia Summer Time"}},
    {"Manaus", -240, {"AMT", "AMST", "Amazon Time", "Amazon Summer Time"}},
    {"Bogota", -300, {"COT", "COST", "Colombia Time", "Colombia Summer Time"}},
    {"Buenos_Aires", -180, {"ART", "ARST", "Argentine Time", "Argentine Summer Time"}},
    {"Santiago", -240, {"CLT", "CLST", "Chile Time", "Chile Summer Time"}},
    {"Lima", -300, {"PET", "PEST", "Peru Time", "Peru Summer Time"}},
    {"Caracas", -240, {"VET", "VEST", "Venezuela Time", "Venezuela Summer Time"}},
    {"Montevideo", -180, {"UYT", "UYST", "Uruguay Time", "Uruguay Summer Time"}},
    {"Lisbon", 0, {"WET", "WEST", "Western European Time", "Western European Summer Time"}},
    {"Paris", 60, {"CET", "CEST", "Central European Time", "Central European Summer Time"}},
    {"Athens", 120, {"EET", "EEST", "Eastern European Time", "Eastern European Summer Time"}},
    {"Moscow", 180, {"MSK", "MSD", "Moscow Standard Time", "Moscow Daylight Time"}},
    {"Istanbul", 180, {"TRT", "TRST", "Turkey Time", "Turkey Summer Time"}},
    {"Lagos", 60, {"WAT", "WAST", "Western African Time", "Western African Summer Time"}},
    {"Johannesburg", 120, {"SAST", "SAST", "South Africa Standard Time", "South Africa Summer Time"}},
    {"Nairobi", 180, {"EAT", "EAST", "Eastern African Time", "Eastern African Summer Time"}},
    {"Dubai", 240, {"GST", "GDT", "Gulf Standard Time", "Gulf Daylight Time"}},
    {"Karachi", 300, {"PKT", "PKST", "Pakistan Time", "Pakistan Summer Time"}},
    {"Kolkata", 330, {"IST", "IDT", "India Standard Time", "India Daylight Time"}},
    {"Bangkok", 420, {"ICT", "ICST", "Indochina Time", "Indochina Summer Time"}},
    {"Jakarta", 420, {"WIB", "WIST", "West Indonesia Time", "West Indonesia Summer Time"}},
    {"Shanghai", 480, {"CST", "CDT", "China Standard Time", "China Daylight Time"}},
    {"Singapore", 480, {"SGT", "SGST", "Singapore Time", "Singapore Summer Time"}},
    {"Hong_Kong", 480, {"HKT", "HKST", "Hong Kong Time", "Hong Kong Summer Time"}},
    {"Tokyo", 540, {"JST", "JDT", "Japan Standard Time", "Japan Daylight Time"}},
    {"Seoul", 540, {"KST", "KDT", "Korea Standard Time", "Korea Daylight Time"}},
    {"Perth", 480, {"AWST", "AWDT", "Australian Western Standard Time", "Australian Western Daylight Time"}},
    {"Adelaide", 570, {"ACST", "ACDT", "Australian Central Standard Time", "Australian Central Daylight Time"}},
    {"Sydney", 600, {"AEST", "AEDT", "Australian Eastern Standard Time", "Australian Eastern Daylight Time"}},
    {"Auckland", 720, {"NZST", "NZDT", "New Zealand Standard Time", "New Zealand Daylight Time"}},
};

const KnownZone* find_known(const TimeZone& zone) {
  const auto* found = std::find_if(std::begin(known_zones), std::end(known_zones), [&](const KnownZone& known) {
    return known.minutes * millis_per_minute == zone.standard_offset() &&
           (zone.abbreviation() == known.names[0] || zone.id().ends_with(known.city));
  });
  return found != std::end(known_zones) ? found : nullptr;
}

}

ZoneNames names_of(const TimeZone& zone, const Conventions& conventions, std::string_view locale) {
  if (locale.empty()) locale = conventions.locale;
  const KnownZone* known = find_known(zone);
  ZoneNames names;
  if (!is_english(locale) || (known == nullptr && !zone.id().starts_with("GMT"))) {
    names = conventions.services->get<LocaleService>().zone_names(zone.id(), std::string(locale));
  }
  for (std::size_t i = 0; known != nullptr && i < 2; ++i) {
    if (names.short_names[i].empty()) names.short_names[i] = known->names[i];
    if (names.long_names[i].empty()) names.long_names[i] = known->names[i + 2];
  }
  // The database abbreviates some zones as "-03".
  if (names.short_names[0].empty() && zone.abbreviation() >= "A") names.short_names[0] = zone.abbreviation();
  return names;
}

std::optional<NamedZone> read_zone_name(std::string_view& text, const TimeZone& zone, const ZoneNames& own) {
  std::size_t longest = 0;
  std::optional<NamedZone> found;
  const auto consider = [&](const std::array<std::string_view, 4>& names, std::int64_t standard, bool is_own) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::size_t size = match_ignoring_case(text, names[i]);
      if (size <= longest) continue;
      longest = size;
      found = {is_own, standard, i % 2 == 1};
    }
  };
  consider({own.short_names[0], own.short_names[1], own.long_names[0], own.long_names[1]}, zone.standard_offset(),
           true);
  for (const KnownZone& known : known_zones) consider(known.names, known.minutes * millis_per_minute, false);
  text.remove_prefix(longest);
  return found;
}

}
