#pragma once

#include <string>
#include <string_view>

#include "value/scaled.h"

/// Internet addresses, held as their 4 or 16 bytes.
namespace samovar {

/// Throws a Data error unless the text is a numeric address. A host name is not looked up.
std::string parse_address(std::string_view text);
/// As Java writes it: IPv6 in eight groups.
std::string format_address(std::string_view bytes);

UInt128 address_number(std::string_view bytes);
/// IPv4 if the number fits 32 bits.
std::string address_of(std::int64_t number);

}
