#include <unicode/calendar.h>
#include <unicode/casemap.h>
#include <unicode/dcfmtsym.h>
#include <unicode/dtfmtsym.h>
#include <unicode/tblcoll.h>
#include <unicode/tznames.h>
#include <unicode/ucurr.h>
#include <unicode/uniset.h>

#include <algorithm>

#include "java_names.h"
#include "samovar/error.h"
#include "samovar/sdk/locale.h"

namespace samovar {
namespace {

/// Java orders blanks and hyphens as accents, and punctuation in its own way (sort-rows-collator-strengths).
constexpr std::u16string_view java_collation =
    u"&[before 2]\u0301 << ' ' << '\u00A0' << '\r' << '\t' << '\n' &[last primary ignorable] << '-' << \u2013 << \u2014"
    uR"( &'_' < ',' < ';' < ':' < '!' < ¡ < '?' < ¿ < '/' < '.' < ´ < '`' < '^' < '~' < · < '' < '"' < « < » < '(' < ')')"
    uR"( < '[' < ']' < '{' < '}' < § < ¶ < © < ® < '@' < ¤ < ¢ < '$' < € < £ < ¥ < '*' < '\' < '&' < '#' < '%' < '+' < ±)"
    uR"( < ÷ < × < '<' < '=' < '>' < '|' < ° < µ)";

/// Java's English rules know a few letters beyond accented ASCII, and leave the rest and curly quotes after z in code
/// order.
icu::UnicodeString java_letters(UErrorCode& status) {
  icu::UnicodeString rules = u"&D < ð <<< Ð &SS <<< ß &TH <<< þ <<< Þ &AE <<< æ <<< Æ &OE <<< œ <<< Œ &Z";
  const icu::UnicodeSet others(
      uR"([[[\u00C0-\u017F]&[:NFD_Inert:]-[ÆæŒœßÐðÞþ][\u0386-\u045F]]&[:Letter:]\u2018-\u201E])", status);
  for (std::int32_t i = 0; i < others.size(); ++i) rules.append(u" < ").append(others.charAt(i));
  return rules;
}

void check(UErrorCode status, const std::string& locale) {
  if (status > U_ZERO_ERROR)
    fail(ErrorKind::Failure, "cannot use the locale {}: {}", quote(locale), u_errorName(status));
}

std::string utf8(const icu::UnicodeString& text) {
  std::string bytes;
  return text.toUTF8String(bytes);
}

icu::StringPiece piece(std::string_view text) { return {text.data(), static_cast<std::int32_t>(text.size())}; }

/// With Western digits and months, whatever the country prefers. A language that ICU lacks is English, as in Java.
icu::Locale open(const std::string& locale) {
  const icu::Locale named(locale.c_str());
  const bool known = *named.getISO3Language() != 0;
  return {known ? named.getLanguage() : "en", named.getCountry(), nullptr, "calendar=gregorian;numbers=latn"};
}

class IcuCollator : public Collator {
 public:
  IcuCollator(const std::string& locale, int strength) {
    UErrorCode status = U_ZERO_ERROR;
    const std::unique_ptr<icu::Collator> base(icu::Collator::createInstance(open(locale), status));
    check(status, locale);
    icu::UnicodeString rules = dynamic_cast<const icu::RuleBasedCollator&>(*base).getRules();
    if (locale.starts_with("en")) rules += java_letters(status);
    if (locale.starts_with("fr")) rules += u"[backwards 2]";
    rules.append(java_collation.data(), java_collation.size());
    const auto level =
        strength >= 3 ? icu::Collator::IDENTICAL : icu::Collator::ECollationStrength(std::max(strength, 0));
    collator_ = std::make_unique<icu::RuleBasedCollator>(rules, level, status);
    check(status, locale);
  }

  void append_key(std::string_view text, std::string& key) const override {
    const icu::UnicodeString units = icu::UnicodeString::fromUTF8(piece(text));
    const std::size_t start = key.size();
    const auto write = [&](std::int32_t room) {
      key.resize(start + static_cast<std::size_t>(room));
      return collator_->getSortKey(units, reinterpret_cast<std::uint8_t*>(&key[start]), room);
    };
    const std::int32_t guess = 2 * units.length() + 16;
    const std::int32_t size = write(guess);
    if (size > guess) write(size);
    key.resize(start + static_cast<std::size_t>(size));
  }

 private:
  std::unique_ptr<icu::Collator> collator_;
};

class IcuLocales : public LocaleService {
 public:
  NumberSymbols number_symbols(const std::string& locale) const override {
    using Symbols = icu::DecimalFormatSymbols;
    const icu::Locale place = open(locale);
    UErrorCode status = U_ZERO_ERROR;
    const Symbols from(place, status);
    icu::UnicodeString code = from.getSymbol(Symbols::kIntlCurrencySymbol);
    NumberSymbols symbols{.decimal = utf8(from.getSymbol(Symbols::kDecimalSeparatorSymbol)),
                          .grouping = utf8(from.getSymbol(Symbols::kGroupingSeparatorSymbol)),
                          .currency = utf8(from.getSymbol(Symbols::kCurrencySymbol)),
                          .currency_code = utf8(code),
                          .currency_digits = ucurr_getDefaultFractionDigits(code.getTerminatedBuffer(), &status)};
    check(status, locale);
    follow_java(place.getLanguage(), place.getCountry(), symbols);
    return symbols;
  }

  DateSymbols date_symbols(const std::string& locale) const override {
    using Symbols = icu::DateFormatSymbols;
    const icu::Locale place = open(locale);
    UErrorCode status = U_ZERO_ERROR;
    const Symbols from(place, status);
    const std::unique_ptr<icu::Calendar> calendar(icu::Calendar::createInstance(place, status));
    check(status, locale);

    const auto fill = [](DateSymbols::Names& names, const icu::UnicodeString* next) {
      for (std::string& name : names) name = utf8(*next++);
    };
    std::int32_t count = 0;
    DateSymbols symbols;
    fill(symbols.months, from.getMonths(count));
    fill(symbols.short_months, from.getShortMonths(count));
    fill(symbols.standalone_months, from.getMonths(count, Symbols::STANDALONE, Symbols::WIDE));
    fill(symbols.short_standalone_months, from.getMonths(count, Symbols::STANDALONE, Symbols::ABBREVIATED));
    fill(symbols.weekdays, from.getWeekdays(count) + UCAL_SUNDAY);
    fill(symbols.short_weekdays, from.getShortWeekdays(count) + UCAL_SUNDAY);
    fill(symbols.eras, from.getEras(count));
    fill(symbols.half_days, from.getAmPmStrings(count));
    symbols.weeks = {calendar->getFirstDayOfWeek(status), calendar->getMinimalDaysInFirstWeek()};
    follow_java(place.getLanguage(), place.getCountry(), symbols);
    return symbols;
  }

  ZoneNames zone_names(const std::string& zone, const std::string& locale) const override {
    UErrorCode status = U_ZERO_ERROR;
    const std::unique_ptr<icu::TimeZoneNames> names(icu::TimeZoneNames::createInstance(open(locale), status));
    check(status, locale);
    icu::UnicodeString canonical;
    icu::TimeZone::getCanonicalID(icu::UnicodeString::fromUTF8(zone), canonical, status);
    const auto name = [&](UTimeZoneNameType type) {
      icu::UnicodeString found;
      return utf8(names->getDisplayName(canonical, type, icu::Calendar::getNow(), found));
    };
    return {{name(UTZNM_SHORT_STANDARD), name(UTZNM_SHORT_DAYLIGHT)},
            {name(UTZNM_LONG_STANDARD), name(UTZNM_LONG_DAYLIGHT)}};
  }

  std::shared_ptr<const Collator> collator(const std::string& locale, int strength) const override {
    return std::make_shared<IcuCollator>(locale, strength);
  }

  void append_case(std::string_view text, bool upper, const std::string& locale, std::string& out) const override {
    // Java does not drop Greek accents in upper case.
    const char* language = locale.starts_with("el") ? "" : locale.c_str();
    icu::StringByteSink<std::string> sink(&out);
    UErrorCode status = U_ZERO_ERROR;
    if (upper) {
      icu::CaseMap::utf8ToUpper(language, 0, piece(text), sink, nullptr, status);
    } else {
      icu::CaseMap::utf8ToLower(language, 0, piece(text), sink, nullptr, status);
    }
    check(status, locale);
  }
};

}
}

SAMOVAR_SERVICE("locale", samovar::IcuLocales);
