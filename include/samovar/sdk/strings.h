#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "samovar/api.h"

/// Small helpers for names and option texts. Case means ASCII case here; kernels for row data are in expr/.
namespace SAMOVAR_API samovar {

bool equals_ignoring_case(std::string_view a, std::string_view b);
std::string lower_ascii(std::string_view text);
/// Without blanks and control characters at either end, as Java's String.trim.
std::string_view strip(std::string_view text);
/// Keeps empty parts, so the result is never empty.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// Y, yes or true, in any case.
bool is_yes(std::string_view text);
/// The whole text as decimal digits with an optional sign.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_double(std::string_view text);

}
