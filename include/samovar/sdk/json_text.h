#pragma once

#include <string>
#include <string_view>

#include "samovar/api.h"

namespace SAMOVAR_API samovar {

/// The characters that a JSON string spells with a backslash. Each choice adds to the one before.
enum class JsonEscapes {
  Required,  ///< Quotes, backslashes and control characters.
  AsRead,    ///< U+007F to U+009F and U+2000 to U+20FF, as in the nested values of Kettle's JSON input.
  AsWritten  ///< The slash, as in Kettle's JSON output.
};

/// Appends UTF-8 text as a JSON string, with its quotes.
void append_json_string(std::string& out, std::string_view text, JsonEscapes escapes = JsonEscapes::Required);

}
