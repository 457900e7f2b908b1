#include "cli/markup.h"

#include <fmt/core.h>

#include "samovar/sdk/calendar.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/strings.h"

namespace samovar::cli {
namespace {

constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

/// `escape(byte)` gives the empty text for a byte that may stay.
template <class Escape>
std::string escaped(std::string_view text, const Escape& escape) {
  std::string out;
  while (true) {
    const std::size_t valid = valid_utf8_size(text);
    for (const char byte : text.substr(0, valid)) {
      const std::string other = escape(static_cast<unsigned char>(byte));
      other.empty() ? out += byte : out += other;
    }
    if (valid == text.size()) return out;
    out += replacement_character;
    text.remove_prefix(valid + 1);
  }
}

}

std::string json_string(std::string_view text) {
  return '"' +
         escaped(text,
                 [](unsigned char byte) -> std::string {
                   if (byte == '"' || byte == '\\') return {'\\', static_cast<char>(byte)};
                   return byte < ' ' ? fmt::format("\\u{:04x}", byte) : "";
                 }) +
         '"';
}

std::string json_array(const std::vector<std::string>& items) { return fmt::format("[{}]", join(items, ", ")); }

JsonObject& JsonObject::number(std::string_view key, double value) { return json(key, fmt::format("{:.6f}", value)); }

JsonObject& JsonObject::json(std::string_view key, std::string_view value) {
  members_ += fmt::format("{}{}: {}", members_.empty() ? "" : ", ", json_string(key), value);
  return *this;
}

std::string escape_markup(std::string_view text) {
  return escaped(text, [](unsigned char byte) -> std::string {
    if (byte == '<' || byte == '>' || byte == '&' || byte == '"' || byte == '\'') return fmt::format("&#{};", byte);
    return byte < ' ' && byte != '\n' && byte != '\t' && byte != '\r' ? std::string(replacement_character) : "";
  });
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
