#include "java_names.h"

#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

/// The names are joined by "|".
struct Correction {
  std::string_view language;
  DateSymbols::Names DateSymbols::*member;
  std::string_view names;
};

constexpr auto months = &DateSymbols::months;
constexpr auto short_months = &DateSymbols::short_months;
constexpr auto weekdays = &DateSymbols::weekdays;
constexpr auto short_weekdays = &DateSymbols::short_weekdays;
constexpr auto eras = &DateSymbols::eras;
constexpr std::string_view chinese_months = "一月|二月|三月|四月|五月|六月|七月|八月|九月|十月|十一月|十二月";

constexpr Correction corrections[] = {
    {"de", short_months, "Jan|Feb|Mär|Apr|Mai|Jun|Jul|Aug|Sep|Okt|Nov|Dez"},
    {"de", short_weekdays, "So|Mo|Di|Mi|Do|Fr|Sa"},
    {"es", short_months, "ene|feb|mar|abr|may|jun|jul|ago|sep|oct|nov|dic"},
    {"es", short_weekdays, "dom|lun|mar|mié|jue|vie|sáb"},
    {"es", eras, "a.C.|d.C."},
    {"fr", eras, "BC|ap. J.-C."},
    {"it", eras, "aC|dC"},
    {"it", &DateSymbols::standalone_months,
     "Gennaio|Febbraio|Marzo|Aprile|Maggio|Giugno|Luglio|Agosto|Settembre|Ottobre|Novembre|Dicembre"},
    {"ja", short_months, "1|2|3|4|5|6|7|8|9|10|11|12"},
    {"nl", short_months, "jan|feb|mrt|apr|mei|jun|jul|aug|sep|okt|nov|dec"},
    {"pl", short_weekdays, "N|Pn|Wt|Śr|Cz|Pt|So"},
    {"pt", months, "Janeiro|Fevereiro|Março|Abril|Maio|Junho|Julho|Agosto|Setembro|Outubro|Novembro|Dezembro"},
    {"pt", short_months, "jan|fev|mar|abr|mai|jun|jul|ago|set|out|nov|dez"},
    {"pt", weekdays, "Domingo|Segunda-feira|Terça-feira|Quarta-feira|Quinta-feira|Sexta-feira|Sábado"},
    {"pt", short_weekdays, "Dom|Seg|Ter|Qua|Qui|Sex|Sáb"},
    {"ru", short_months, "янв|фев|мар|апр|мая|июн|июл|авг|сен|окт|ноя|дек"},
    {"ru", &DateSymbols::standalone_months,
     "Январь|Февраль|Март|Апрель|Май|Июнь|Июль|Август|Сентябрь|Октябрь|Ноябрь|Декабрь"},
    {"ru", short_weekdays, "Вс|Пн|Вт|Ср|Чт|Пт|Сб"},
    {"sv", short_months, "jan|feb|mar|apr|maj|jun|jul|aug|sep|okt|nov|dec"},
    {"sv", short_weekdays, "sö|må|ti|on|to|fr|lö"},
    {"zh", months, chinese_months},
    {"zh", short_months, chinese_months},
    {"zh", short_weekdays, "星期日|星期一|星期二|星期三|星期四|星期五|星期六"},
};

bool is_among(std::string_view code, std::string_view codes) {
  return code.size() == 2 && codes.find(code) != std::string_view::npos;
}

}

void follow_java(std::string_view language, std::string_view country, DateSymbols& symbols) {
  if (is_among(language, "de es fr it nl pl pt ru tr")) symbols.half_days = {"AM", "PM"};
  if (is_among(language, "nl pt ru")) symbols.eras = {"BC", "AD"};
  for (const Correction& correction : corrections) {
    if (correction.language != language) continue;
    const std::vector<std::string_view> names = split(correction.names, '|');
    (symbols.*correction.member).assign(names.begin(), names.end());
    if (correction.member == months) symbols.standalone_months = symbols.months;
    if (correction.member == short_months) symbols.short_standalone_months = symbols.short_months;
  }
  if (language == "zh") symbols.weeks = {};
  if (language == "ru" || (language == "es" && !is_among(country, "ES US"))) symbols.weeks = {2, 1};
  if (language == "pt" && country == "PT") symbols.weeks = iso_weeks;
}

void follow_java(std::string_view language, std::string_view country, NumberSymbols& symbols) {
  symbols.minus = "-";
  if (symbols.grouping == "\u202F") symbols.grouping = "\u00A0";
  if (is_among(language, "de pt")) symbols.grouping = ".";
  if (language == "en" || country == "CH") {
    symbols.decimal = ".";
    symbols.grouping = language == "en" ? "," : "'";
  }
  if (country == "CH") symbols.currency = "SFr.";
  if (country == "RU") symbols.currency = "руб.";
  if (country == "CN") symbols.currency = "￥";
  if (country.empty()) {
    symbols.currency = "¤";
    symbols.currency_code = "XXX";
  }
}

}
