#include <cmath>

#include "read/workbook.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/strings.h"

namespace samovar::excel {

Cell iso_date(std::string_view text) {
  const auto part = [text](std::size_t at, std::size_t size) {
    const std::string_view digits = text.substr(std::min(at, text.size()), size);
    const std::optional<double> number = digits.empty() && at > 10 ? 0 : parse_double(digits);
    if (!number || !(*number >= 0 && *number < 10'000)) fail(ErrorKind::Io, "the date {} is damaged", quote(text));
    return *number;
  };
  const auto whole = [&](std::size_t at, std::size_t size) { return static_cast<std::int64_t>(part(at, size)); };
  const std::int64_t minute = (day_of(whole(0, 4), whole(5, 2), whole(8, 2)) * 24 + whole(11, 2)) * 60 + whole(14, 2);
  const double seconds = part(17, text.find_first_of("Z+-", 17) - 17);
  return {Cell::Kind::Date, static_cast<double>(minute * millis_per_minute) + std::round(seconds * 1000)};
}

Cell stored_number(std::string_view text) {
  const std::optional<double> number = parse_double(strip(text));
  if (!number) fail(ErrorKind::Io, "the number {} is damaged", quote(text));
  return {Cell::Kind::Number, *number};
}

Cell stored_text(std::string_view text) {
  if (valid_utf8_size(text) != text.size()) fail(ErrorKind::Io, "a text is damaged: it is not UTF-8");
  return {Cell::Kind::Text, 0, text};
}

}
