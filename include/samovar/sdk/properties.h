#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "samovar/api.h"

namespace SAMOVAR_API samovar {

struct Property {
  std::string key;
  std::string value;

  bool operator==(const Property&) const = default;
};

/// Reads text in the syntax of java.util.Properties; the text is UTF-8 already. Entries keep the file's order, and a
/// repeated key has its last value. Throws an Invalid error with `source` and the line for a broken \u escape.
std::vector<Property> parse_properties(std::string_view text, const std::string& source);
/// The same for the bytes of a file as Java reads it: in ISO-8859-1.
std::vector<Property> parse_latin1_properties(std::string_view bytes, const std::string& source);

}
