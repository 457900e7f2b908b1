#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "samovar/sdk/calendar.h"
#include "samovar/sdk/conventions.h"
#include "samovar/sdk/services.h"

/// What depends on a language or country. A locale is written "en_US"; the empty one is that of the conventions. The
/// functions here answer for English and for everyday letters by themselves, and load ICU only for the rest.
namespace SAMOVAR_API samovar {

/// The members' defaults are those of en_US, here and below.
struct NumberSymbols {
  std::string decimal = ".";
  std::string grouping = ",";
  std::string minus = "-";
  std::string currency = "$";
  std::string currency_code = "USD";
  int currency_digits = 2;
};

struct DateSymbols {
  using Names = std::vector<std::string>;
  Names months{"January", "February", "March",     "April",   "May",      "June",
               "July",    "August",   "September", "October", "November", "December"};
  Names short_months{"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
  /// For a month without a date around it.
  Names standalone_months = months;
  Names short_standalone_months = short_months;
  Names weekdays{"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};
  Names short_weekdays{"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
  Names eras{"BC", "AD"};
  Names half_days{"AM", "PM"};
  WeekRules weeks;
};

/// Each pair is for standard time, then for daylight saving time. A name may be empty.
struct ZoneNames {
  std::array<std::string, 2> short_names;
  std::array<std::string, 2> long_names;
};

/// Safe to share between threads.
class Collator {
 public:
  virtual ~Collator() = default;
  /// Appends bytes that order, under memcmp, as the text does. The last byte is 0, and no other is.
  virtual void append_key(std::string_view text, std::string& key) const = 0;
};

NumberSymbols number_symbols(const Conventions& conventions, std::string_view locale = {});
DateSymbols date_symbols(const Conventions& conventions, std::string_view locale = {});
/// For the default locale. `strength` is numbered as in Java: 0 primary to 3 identical.
std::shared_ptr<const Collator> make_collator(const Conventions& conventions, int strength);

/// One character to one, as Java's Character.toUpperCase and toLowerCase. A table look-up.
char32_t simple_upper(char32_t letter);
char32_t simple_lower(char32_t letter);
/// Append the text as Java's String.toUpperCase and toLowerCase give it in the default locale: "ß" becomes "SS".
void append_upper(std::string_view text, std::string& out, const Conventions& conventions);
void append_lower(std::string_view text, std::string& out, const Conventions& conventions);

/// What stands behind the functions above. Call them instead.
class LocaleService : public Service {
 public:
  static constexpr std::string_view id = "locale";

  virtual NumberSymbols number_symbols(const std::string& locale) const = 0;
  virtual DateSymbols date_symbols(const std::string& locale) const = 0;
  virtual ZoneNames zone_names(const std::string& zone, const std::string& locale) const = 0;
  virtual std::shared_ptr<const Collator> collator(const std::string& locale, int strength) const = 0;
  virtual void append_case(std::string_view text, bool upper, const std::string& locale, std::string& out) const = 0;
};

}
