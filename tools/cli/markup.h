#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// Writing JSON, HTML and XML so that users' text stays text. Bytes that are not UTF-8 become U+FFFD.
namespace samovar::cli {

/// With its quotes.
std::string json_string(std::string_view text);
/// Of items that are JSON already.
std::string json_array(const std::vector<std::string>& items);

class JsonObject {
 public:
  JsonObject& text(std::string_view key, std::string_view value) { return json(key, json_string(value)); }
  JsonObject& count(std::string_view key, std::int64_t value) { return json(key, std::to_string(value)); }
  JsonObject& number(std::string_view key, double value);
  JsonObject& flag(std::string_view key, bool value) { return json(key, value ? "true" : "false"); }
  JsonObject& json(std::string_view key, std::string_view value);
  std::string finish() const { return "{" + members_ + "}"; }

 private:
  std::string members_;
};

/// For an element's content or a quoted attribute.
std::string escape_markup(std::string_view text);

/// "2024-06-01T08:30:00.000Z".
std::string iso_time(std::int64_t milliseconds);
/// "1,234,567".
std::string with_commas(std::int64_t number);

}
