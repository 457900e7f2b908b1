#include <algorithm>

#include "expr/java_pattern.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

struct Property {
  std::string_view name;
  std::string_view members;
  std::string_view ascii_members{};  ///< A POSIX class has these unless Unicode classes are asked for.
};

constexpr Property properties[] = {
    {"lower", R"(\p{Lowercase})", "a-z"},
    {"upper", R"(\p{Uppercase})", "A-Z"},
    {"alpha", R"(\p{Alphabetic})", "a-zA-Z"},
    {"digit", R"(\p{Nd})", "0-9"},
    {"alnum", R"(\p{Alphabetic}\p{Nd})", "a-zA-Z0-9"},
    {"punct", R"(\p{P})", "[:punct:]"},
    {"graph", R"(\p{L}\p{M}\p{N}\p{P}\p{S}\p{Cf}\p{Co})", "[:graph:]"},
    {"print", R"(\p{L}\p{M}\p{N}\p{P}\p{S}\p{Cf}\p{Co}\p{Zs})", "[:print:]"},
    {"blank", R"(\t\p{Zs})", R"(\x20\t)"},
    {"cntrl", R"(\p{Cc})", "[:cntrl:]"},
    {"xdigit", R"(\p{Nd}\p{Hex_Digit})", "0-9a-fA-F"},
    {"space", R"(\p{White_Space})", R"(\s)"},
    {"word", R"(\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control})"},
    {"ascii", R"(\x00-\x7f)"},
    {"l1", R"(\x00-\xff)"},
    {"ld", R"(\p{L}\p{Nd})"},
    {"all", R"(\s\S)"},
    {"letter", R"(\p{L})"},
    {"titlecase", R"(\p{Lt})"},
    {"punctuation", R"(\p{P})"},
    {"control", R"(\p{Cc})"},
    {"assigned", R"(\P{Cn})"},
    {"javalowercase", R"(\p{Lowercase})"},
    {"javauppercase", R"(\p{Uppercase})"},
    {"javatitlecase", R"(\p{Lt})"},
    {"javaalphabetic", R"(\p{Alphabetic})"},
    {"javaideographic", R"(\p{Ideographic})"},
    {"javadigit", R"(\p{Nd})"},
    {"javadefined", R"(\P{Cn})"},
    {"javaletter", R"(\p{L})"},
    {"javaletterordigit", R"(\p{L}\p{Nd})"},
    {"javaspacechar", R"(\p{Z})"},
    {"javaisocontrol", R"(\p{Cc})"},
    {"javamirrored", R"(\p{Bidi_Mirrored})"},
    {"javajavaidentifierstart", R"(\p{L}\p{Nl}\p{Sc}\p{Pc})"},
    {"javajavaidentifierpart", R"(\p{L}\p{Nl}\p{Sc}\p{Pc}\p{Nd}\p{Mc}\p{Mn}\p{Cf})"},
    {"javawhitespace", R"(\s\x1c-\x1f\x{1680}\x{2000}-\x{2006}\x{2008}-\x{200a}\x{2028}\x{2029}\x{205f}\x{3000})"},
    {"inbasiclatin", R"(\x00-\x7f)"},
    {"inlatin1supplement", R"(\x80-\xff)"},
    {"inlatinextendeda", R"(\x{100}-\x{17f})"},
    {"inlatinextendedb", R"(\x{180}-\x{24f})"},
    {"incombiningdiacriticalmarks", R"(\x{300}-\x{36f})"},
    {"ingreek", R"(\x{370}-\x{3ff})"},
    {"incyrillic", R"(\x{400}-\x{4ff})"},
    {"inhebrew", R"(\x{590}-\x{5ff})"},
    {"inarabic", R"(\x{600}-\x{6ff})"},
    {"indevanagari", R"(\x{900}-\x{97f})"},
    {"inthai", R"(\x{e00}-\x{e7f})"},
    {"inlatinextendedadditional", R"(\x{1e00}-\x{1eff})"},
    {"ingeneralpunctuation", R"(\x{2000}-\x{206f})"},
    {"incurrencysymbols", R"(\x{20a0}-\x{20cf})"},
    {"incjksymbolsandpunctuation", R"(\x{3000}-\x{303f})"},
    {"inhiragana", R"(\x{3040}-\x{309f})"},
    {"inkatakana", R"(\x{30a0}-\x{30ff})"},
    {"incjkunifiedideographs", R"(\x{4e00}-\x{9fff})"},
    {"inhangulsyllables", R"(\x{ac00}-\x{d7af})"},
    {"inhalfwidthandfullwidthforms", R"(\x{ff00}-\x{ffef})"},
    {"inemoticons", R"(\x{1f600}-\x{1f64f})"},
};

}

std::string java_property_members(std::string_view name, bool unicode_classes) {
  std::string key = lower_ascii(name);
  std::erase_if(key, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  if (const std::size_t equals = key.find('='); equals != std::string::npos) {
    key.replace(0, equals + 1, key.starts_with("b") ? "in" : "is");
  }
  if (key.starts_with("is")) {
    key.erase(0, 2);
    unicode_classes = true;
  }
  const auto* known = std::find_if(std::begin(properties), std::end(properties),
                                   [&](const Property& property) { return property.name == key; });
  if (known != std::end(properties)) {
    return std::string(unicode_classes || known->ascii_members.empty() ? known->members : known->ascii_members);
  }
  return key.starts_with("in") ? "" : "\\p{" + key + "}";
}

}
