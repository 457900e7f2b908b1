#include "write/xlsx_parts.h"

#include <algorithm>

#include "samovar/sdk/strings.h"

namespace samovar::excel {
namespace {

/// The children of a style sheet, a workbook and a worksheet, each in the schema's order.
constexpr std::string_view section_order =
    " numFmts fonts fills borders cellStyleXfs cellXfs cellStyles dxfs tableStyles colors"
    " fileVersion fileSharing workbookPr workbookProtection bookViews sheets functionGroups externalReferences"
    " definedNames calcPr oleSize customWorkbookViews pivotCaches smartTagPr smartTagTypes webPublishing fileRecoveryPr"
    " webPublishObjects"
    " sheetPr dimension sheetViews sheetFormatPr cols sheetData sheetCalcPr sheetProtection protectedRanges scenarios"
    " autoFilter sortState dataConsolidate customSheetViews mergeCells phoneticPr conditionalFormatting dataValidations"
    " hyperlinks printOptions pageMargins pageSetup headerFooter rowBreaks colBreaks customProperties cellWatches"
    " ignoredErrors smartTags drawing legacyDrawing legacyDrawingHF drawingHF picture oleObjects controls"
    " webPublishItems tableParts extLst ";

std::size_t rank(std::string_view name) { return section_order.find(fmt::format(" {} ", name)); }

bool is_plain(char sign) {
  return static_cast<unsigned char>(sign) >= ' ' && sign != '&' && sign != '<' && sign != '>' && sign != '_' &&
         sign != '\xEF';
}

/// The number of the child that equals the last one, which goes if it is a repeat.
int intern_last(Node list) {
  std::string wanted;
  append_xml(wanted, list.last_child());
  int count = 0;
  for (const Node item : list) {
    if (item.type() != pugi::node_element) continue;
    std::string text;
    append_xml(text, item);
    if (text == wanted && item != list.last_child()) {
      list.remove_child(list.last_child());
      return count;
    }
    ++count;
  }
  put_attribute(list, "count") = count;
  return count - 1;
}

int add_format(Node formats, const std::string& code) {
  int id = 164;  // the first that is not built in
  for (const Node format : formats) {
    if (format.attribute("formatCode").value() == code) return format.attribute("numFmtId").as_int();
    id = std::max(id, std::min(format.attribute("numFmtId").as_int(), 1 << 20) + 1);
  }
  const Node format = add_child(formats, "numFmt");
  put_attribute(format, "numFmtId") = id;
  put_attribute(format, "formatCode") = code.c_str();
  intern_last(formats);
  return id;
}

int add_font(Node fonts, const Font& font) {
  const Node added = add_child(fonts, "font");
  if (font.is_bold) add_child(added, "b");
  if (font.is_italic) add_child(added, "i");
  if (font.underline != 0) {
    put_attribute(add_child(added, "u"), "val") =
        fmt::format("{}{}", font.underline % 2 != 0 ? "single" : "double", font.underline > 2 ? "Accounting" : "")
            .c_str();
  }
  put_attribute(add_child(added, "sz"), "val") = font.size;
  put_attribute(add_child(added, "color"), "indexed") = font.colour;
  put_attribute(add_child(added, "name"), "val") = font.name.c_str();
  return intern_last(fonts);
}

int add_fill(Node fills, int colour) {
  const Node pattern = add_child(add_child(fills, "fill"), "patternFill");
  put_attribute(pattern, "patternType") = "solid";
  put_attribute(add_child(pattern, "fgColor"), "indexed") = colour;
  return intern_last(fills);
}

}

pugi::xml_attribute put_attribute(Node element, const char* name) {
  const pugi::xml_attribute found = element.attribute(name);
  return found.empty() ? element.append_attribute(name) : found;
}

Node add_child(Node parent, std::string_view name) {
  return parent.append_child(std::string(parent.name(), local_name(parent.name()).data()).append(name).c_str());
}

Node section(Node root, std::string_view name) {
  if (const Node found = child(root, name)) return found;
  const Node later = root.find_child([name](Node one) {
    const std::size_t place = rank(local_name(one.name()));
    return place != std::string_view::npos && place > rank(name);
  });
  const Node added = add_child(root, name);
  return later.empty() ? added : root.insert_move_before(added, later);
}

void append_text(std::string& xml, std::string_view text) {
  while (true) {
    const auto plain = static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), is_plain) - text.begin());
    xml += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) return;
    const char sign = text.front();
    if (text.starts_with("\xEF\xBF\xBE") || text.starts_with("\xEF\xBF\xBF")) {
      xml += text[2] == '\xBE' ? "_xFFFE_" : "_xFFFF_";
      text.remove_prefix(2);
    } else if (sign == '&' || sign == '<' || sign == '>') {
      xml += sign == '&' ? "&amp;" : sign == '<' ? "&lt;" : "&gt;";  // NOLINT(*-nested-conditional-operator)
    } else if (sign == '\t' || sign == '\n' || sign == '\r') {
      xml += fmt::format("&#{};", int{sign});
    } else if (sign == '\xEF' || (sign == '_' && !(text.starts_with("_x") && text.size() > 6 && text[6] == '_'))) {
      xml += sign;
    } else {
      xml += fmt::format("_x{:04X}_", int{sign});
    }
    text.remove_prefix(1);
  }
}

std::string new_part(Package& package, std::string_view pattern, std::string_view content_type) {
  std::string part;
  for (int number = 1; part.empty() || package.has(part); ++number) part = fmt::format(fmt::runtime(pattern), number);
  const Node entry = add_child(package.root("[Content_Types].xml"), "Override");
  put_attribute(entry, "PartName") = ("/" + part).c_str();
  put_attribute(entry, "ContentType") =
      fmt::format("application/vnd.openxmlformats-officedocument.{}", content_type).c_str();
  package.put(part, {});
  return part;
}

std::string relate(Package& package, const std::string& source, std::string_view kind, const std::string& target) {
  if (package.relationships(source).empty()) {
    package.put(Package::relationships_part(source),
                R"(<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>)");
  }
  const Node list = package.relationships(source);
  // Ids of this form are only ever appended, so the last one is the highest.
  constexpr std::string_view prefix = "added";
  const std::string_view last = list.last_child().attribute("Id").value();
  std::int64_t number = last.starts_with(prefix) ? parse_integer(last.substr(prefix.size())).value_or(0) : -1;
  for (Node link = number < 0 ? list.first_child() : Node(); !link.empty(); link = link.next_sibling()) {
    const std::string_view id = link.attribute("Id").value();
    if (id.starts_with(prefix)) number = std::max(number, parse_integer(id.substr(prefix.size())).value_or(0));
  }
  std::string id = fmt::format("{}{}", prefix, number + 1);
  const Node link = add_child(list, "Relationship");
  put_attribute(link, "Id") = id.c_str();
  put_attribute(link, "Type") = fmt::format("{}/{}", link_namespace, kind).c_str();
  put_attribute(link, "Target") = target.c_str();
  if (kind == "hyperlink") put_attribute(link, "TargetMode") = "External";
  return id;
}

void set_link(Node element, const std::string& id) {
  put_attribute(element, "xmlns:r") = link_namespace;
  put_attribute(element, "r:id") = id.c_str();
}

int add_style(Node styles, int base, const Look& look) {
  Node list = section(styles, "cellXfs");
  const Node model = list.find_child([&](Node one) { return one.type() == pugi::node_element && base-- == 0; });
  Node style = model.empty() ? add_child(list, "xf") : list.append_copy(model);
  const auto apply = [&](const char* flag, const char* name, int id) {
    put_attribute(style, name) = id;
    put_attribute(style, flag) = 1;
  };
  if (!look.format.empty()) apply("applyNumberFormat", "numFmtId", add_format(section(styles, "numFmts"), look.format));
  if (look.font) apply("applyFont", "fontId", add_font(section(styles, "fonts"), *look.font));
  if (look.fill != 0) apply("applyFill", "fillId", add_fill(section(styles, "fills"), look.fill));
  if (look.alignment != 0 || look.rotation != 0) {
    constexpr std::array names{"general", "left", "center", "right", "fill", "justify"};
    style.remove_children();
    const Node alignment = add_child(style, "alignment");
    put_attribute(alignment, "horizontal") = names.at(static_cast<std::size_t>(look.alignment));
    put_attribute(alignment, "textRotation") = look.rotation;
    put_attribute(style, "applyAlignment") = 1;
  }
  return intern_last(list);
}

}
