#include "writing.h"

#include <libxml/chvalid.h>

#include "library.h"
#include "samovar/sdk/field_options.h"

namespace samovar::xml {
namespace {

std::string_view entity_at(std::string_view text, std::size_t at, bool in_attribute, Style style) {
  switch (text[at]) {
    case '<': return "&lt;";
    case '&': return "&amp;";
    case '"': return in_attribute ? "&quot;" : "";
    case '>': return style == Style::Tree || (!in_attribute && (at == 0 || text[at - 1] == ']')) ? "&gt;" : "";
    default: return {};
  }
}

/// Whatever the encoding.
bool is_spelled_as_number(int code, bool in_attribute, Style style) {
  if (code < ' ') return code == '\r' || in_attribute;
  return style == Style::Tree && (code > 0xFFFF || (!in_attribute && code >= 0x7F && code <= 0x9F));
}

}

void Escaper::append_attribute(std::string& out, std::string_view name, std::string_view value,
                               std::string_view field) {
  out.append(" ").append(name).append("=\"");
  append(out, value, true, field);
  out += '"';
}

void Escaper::append(std::string& out, std::string_view text, bool in_attribute, std::string_view field) {
  const bool checks_encoding = !charset_.is_utf8();
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const bool is_odd_start = byte == 0x7F || byte == 0xC2 || byte >= 0xEF;
    if (byte > '>' && !is_odd_start && (byte < 0xC0 || !checks_encoding)) continue;
    int size = byte < 0x80 ? 1 : static_cast<int>(std::min<std::size_t>(text.size() - at, 4));
    const int code = byte < 0x80 ? byte : xmlGetUTF8Char(chars(text.data() + at), &size);
    if (!xmlIsCharQ(code)) {
      fail(ErrorKind::Data, "the value {} of the field {} has the character U+{:04X}, which XML cannot hold",
           quote(text), quote(field), code);
    }
    const std::string_view entity = entity_at(text, at, in_attribute, style_);
    const bool needs_reference = is_spelled_as_number(code, in_attribute, style_) ||
                                 (size > 1 && checks_encoding && !can_encode(text.substr(at, size)));
    if (entity.empty() && !needs_reference) continue;
    out.append(text.substr(copied, at - copied)).append(entity);
    if (needs_reference) out += style_ == Style::Stream ? fmt::format("&#x{:x};", code) : fmt::format("&#{};", code);
    copied = at + size;
  }
  out += text.substr(copied);
}

bool Escaper::can_encode(std::string_view character) {
  const auto [known, is_new] = encodable_.try_emplace(std::string(character), true);
  try {
    if (is_new) charset_.encode(character);
  } catch (const Error&) {
    known->second = false;
  }
  return known->second;
}

const std::string& valid_name(const std::string& name) {
  const Session session;
  if (xmlValidateNameValue(chars(name)) == 0) fail(ErrorKind::Invalid, "{} is not a valid name in XML", quote(name));
  return name;
}

std::string declaration(std::string_view encoding) {
  return fmt::format(R"(<?xml version="1.0" encoding="{}" standalone="no"?>)", encoding);
}

void WrittenField::declare(Options& options, bool has_long_keys) {
  const auto key = [&](Options::Key brief, Options::Key full) { return has_long_keys ? full : brief; };
  declare_field(options, meta,
                {key("OUTPUT_FIELDNAME", "OUTPUT_FIELD_NAME"), "OUTPUT_TYPE", "OUTPUT_FORMAT", "OUTPUT_LENGTH",
                 "OUTPUT_PRECISION", key("OUTPUT_DECIMAL", "OUTPUT_DECIMAL_SYMBOL"),
                 key("OUTPUT_GROUP", "OUTPUT_GROUPING_SYMBOL"), key("OUTPUT_CURRENCY", "OUTPUT_CURRENCY_SYMBOL")});
  options.add("element", element, "Its name in the XML, if not the field's.",
              key("OUTPUT_ELEMENTNAME", "OUTPUT_ELEMENT_NAME"));
}

}
