#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "samovar/sdk/regex.h"

namespace samovar {

/// A Java pattern, spelt so that PCRE2 in UTF mode matches the same texts.
struct TranslatedPattern {
  std::string text;
  /// PCRE2 looks behind by fixed lengths only. Any other look-behind is callout n in `text`, with its body here at n-1.
  struct LookBehind {
    std::string body;
    bool negative;
    double reach;  ///< The body matches at most this many bytes; it may be infinite.
  };
  std::vector<LookBehind> look_behinds;
};

/// Throws for what Java refuses and PCRE2 would take; other faults show when the result is compiled.
TranslatedPattern translate_java_pattern(std::string_view pattern, const RegexFlags& flags, bool call_out_behind);

/// The members of a PCRE2 character class for Java's `\p{name}`. Empty if the name is unknown.
std::string java_property_members(std::string_view name, bool unicode_classes);

[[noreturn]] void fail_pattern(std::string_view pattern, std::string_view reason);

}
