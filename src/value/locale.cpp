#include "samovar/sdk/locale.h"

#include "value/zone_names.h"

namespace samovar {
namespace {

struct Currency {
  std::string_view locale;
  const char* symbol;
  const char* code;
};

constexpr Currency english_currencies[] = {{"en_US", "$", "USD"}, {"en", "¤", "XXX"},    {"en_GB", "£", "GBP"},
                                           {"en_IE", "€", "EUR"}, {"en_CA", "$", "CAD"}, {"en_AU", "$", "AUD"},
                                           {"en_NZ", "$", "NZD"}, {"en_ZA", "R", "ZAR"}, {"en_IN", "Rs.", "INR"}};

LocaleService& service(const Conventions& conventions) { return conventions.services->get<LocaleService>(); }

}

NumberSymbols number_symbols(const Conventions& conventions, std::string_view locale) {
  if (locale.empty()) locale = conventions.locale;
  for (const Currency& currency : english_currencies) {
    if (currency.locale == locale) return {.currency = currency.symbol, .currency_code = currency.code};
  }
  return service(conventions).number_symbols(std::string(locale));
}

DateSymbols date_symbols(const Conventions& conventions, std::string_view locale) {
  if (locale.empty()) locale = conventions.locale;
  if (!is_english(locale)) return service(conventions).date_symbols(std::string(locale));
  DateSymbols symbols;
  if (locale == "en_GB" || locale == "en_IE") symbols.weeks = iso_weeks;
  return symbols;
}

std::shared_ptr<const Collator> make_collator(const Conventions& conventions, int strength) {
  return service(conventions).collator(conventions.locale, strength);
}

}
