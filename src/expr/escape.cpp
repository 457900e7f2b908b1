#include "samovar/expr/escape.h"

#include <algorithm>
#include <charconv>

#include "expr/html_entities.h"
#include "samovar/error.h"
#include "samovar/expr/map_text.h"
#include "samovar/expr/unicode.h"

namespace samovar {
namespace {

using Entities = std::span<const Entity>;

constexpr Entity xml_entities[] = {{'"', u"quot"}, {'&', u"amp"}, {'<', u"lt"}, {'>', u"gt"}, {'\'', u"apos"}};

struct Markup {
  Entities ascii;
  Entities others;
};
constexpr Markup xml{xml_entities, {}};
constexpr Markup html{Entities(xml_entities).first(4), html_entities};

template <class Test>
const Entity* find_entity(Entities entities, Test test) {
  const auto found = std::find_if(entities.begin(), entities.end(), test);
  return found == entities.end() ? nullptr : &*found;
}

bool may_need_escape(char byte) {
  return static_cast<unsigned char>(byte) >= 0x80 || byte == '"' || byte == '&' || byte == '<' || byte == '>' ||
         byte == '\'';
}

Column escape(const Column& texts, const Markup& markup) {
  return map_text(texts, [&](std::string_view text, std::string& out) {
    if (std::none_of(text.begin(), text.end(), may_need_escape)) return false;
    for (const char16_t unit : to_utf16(text)) {
      const auto stands_for_unit = [&](const Entity& entity) { return entity.unit == unit; };
      if (const Entity* named = find_entity(unit < 0x80 ? markup.ascii : markup.others, stands_for_unit)) {
        out.append("&").append(to_utf8(named->name)).append(";");
      } else if (unit < 0x80) {
        out += static_cast<char>(unit);
      } else {
        out.append("&#").append(std::to_string(unit)).append(";");
      }
    }
    return true;
  });
}

std::optional<char16_t> parse_unit(std::string_view digits, int base) {
  std::uint16_t unit = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), unit, base);
  return error == std::errc() && end == digits.data() + digits.size() ? std::optional<char16_t>(unit) : std::nullopt;
}

std::optional<char16_t> entity_value(std::u16string_view name, const Markup& markup) {
  if (name.starts_with(u"#x") || name.starts_with(u"#X")) return parse_unit(to_utf8(name.substr(2)), 16);
  if (name.starts_with(u'#')) return parse_unit(to_utf8(name.substr(1)), 10);
  for (const Entities entities : {markup.ascii, markup.others}) {
    if (const Entity* named = find_entity(entities, [&](const Entity& entity) { return entity.name == name; })) {
      return named->unit;
    }
  }
  return std::nullopt;
}

Column unescape(const Column& texts, const Markup& markup) {
  return map_text(texts, [&](std::string_view text, std::string& out) {
    if (text.find('&') == std::string_view::npos) return false;
    const std::u16string units = to_utf16(text);
    std::u16string plain;
    for (std::size_t at = 0; at < units.size(); ++at) {
      const std::size_t end = units[at] == '&' ? units.find_first_of(u"&;", at + 1) : std::u16string::npos;
      const bool closed = end != std::u16string::npos && units[end] == ';';
      const auto value = closed ? entity_value(units.substr(at + 1, end - at - 1), markup) : std::nullopt;
      plain += value.value_or(units[at]);
      if (value) at = end;
    }
    out = to_utf8(plain);
    return true;
  });
}

void append_replacing(std::string_view text, std::string_view old, std::string_view replacement, std::string& out) {
  for (std::size_t at = text.find(old); at != std::string_view::npos; at = text.find(old)) {
    out.append(text.substr(0, at)).append(replacement);
    text.remove_prefix(at + old.size());
  }
  out += text;
}

}

Column escape_xml(const Column& texts) { return escape(texts, xml); }
Column escape_html(const Column& texts) { return escape(texts, html); }
Column unescape_xml(const Column& texts) { return unescape(texts, xml); }
Column unescape_html(const Column& texts) { return unescape(texts, html); }

Column escape_sql(const Column& texts) {
  return map_text(texts, [](std::string_view text, std::string& out) {
    if (text.find('\'') != std::string_view::npos) append_replacing(text, "'", "''", out);
    return !out.empty();
  });
}

Column wrap_in_cdata(const Column& texts, bool even_empty) {
  return map_text(texts, [&](std::string_view text, std::string& out) {
    out = "<![CDATA[";
    append_replacing(text, "]]>", "]]]]><![CDATA[>", out);
    out += "]]>";
    return even_empty || !text.empty();
  });
}

Column hex_encode(const Column& texts, HexWidth width) {
  return map_text(texts, [&](std::string_view text, std::string& out) {
    for (const char16_t unit : to_utf16(text)) {
      for (int digit = static_cast<int>(width) - 1; digit >= 0; --digit)
        out += "0123456789ABCDEF"[unit >> 4 * digit & 0xF];
    }
    return true;
  });
}

Column hex_decode(const Column& texts, HexWidth width, const std::string& field, RowErrors& errors) {
  const auto digits = static_cast<std::size_t>(width);
  return map_cells(texts, [&](const Text& cell, std::size_t row, ColumnBuilder& result) {
    std::u16string units;
    for (std::string_view rest = cell.view(); !rest.empty();) {
      const std::size_t size = (rest.size() - 1) % digits + 1;
      const auto unit = parse_unit(rest.substr(0, size), 16);
      if (!unit) {
        errors.add(row, field, fmt::format("field {}: expected hex digits, not {}", quote(field), quote(cell.view())));
        result.set_null(row);
        return Text{};
      }
      units += *unit;
      rest.remove_prefix(size);
    }
    return result.arena().text(to_utf8(units));
  });
}

}
