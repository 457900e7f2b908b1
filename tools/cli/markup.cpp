#include "cli/markup.h"

#include <fmt/core.h>

#include "samovar/sdk/calendar.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/json_text.h"
#include "samovar/sdk/strings.h"

namespace samovar::cli {
namespace {

constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

std::string as_valid_utf8(std::string_view text) {
  std::string out;
  for (std::size_t valid = 0; (valid = valid_utf8_size(text)) < text.size(); text.remove_prefix(valid + 1)) {
    (out += text.substr(0, valid)) += replacement_character;
  }
  return out += text;
}

}

std::string json_string(std::string_view text) {
  std::string json;
  append_json_string(json, as_valid_utf8(text));
  return json;
}

std::string json_array(const std::vector<std::string>& items) { return fmt::format("[{}]", join(items, ", ")); }

JsonObject& JsonObject::number(std::string_view key, double value) { return json(key, fmt::format("{:.6f}", value)); }

JsonObject& JsonObject::json(std::string_view key, std::string_view value) {
  members_ += fmt::format("{}{}: {}", members_.empty() ? "" : ", ", json_string(key), value);
  return *this;
}

std::string escape_markup(std::string_view text) {
  std::string markup;
  for (const char sign : as_valid_utf8(text)) {
    if (sign == '<' || sign == '>' || sign == '&' || sign == '"' || sign == '\'') {
      markup += fmt::format("&#{};", int{sign});
    } else if (static_cast<unsigned char>(sign) < ' ' && sign != '\n' && sign != '\t' && sign != '\r') {
      markup += replacement_character;
    } else {
      markup += sign;
    }
  }
  return markup;
}

std::string iso_time(std::int64_t milliseconds) {
  const CivilDate date = civil_date(floor_div(milliseconds, millis_per_day));
  const std::int64_t time = floor_mod(milliseconds, millis_per_day);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", date.year, date.month, date.day,
                     time / millis_per_hour, time / millis_per_minute % 60, time / millis_per_second % 60,
                     time % millis_per_second);
}

std::string with_commas(std::int64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > (number < 0 ? 4U : 3U); end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

}
