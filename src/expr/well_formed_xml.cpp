#include <algorithm>
#include <pugixml.hpp>

#include "samovar/expr/escape.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/regex.h"

namespace samovar {
namespace {

/// Applies the rules of XML that pugixml lets pass.
class StrictWalker : public pugi::xml_tree_walker {
 public:
  bool for_each(pugi::xml_node& node) override {
    const std::string_view value = node.value();
    switch (node.type()) {
      case pugi::node_doctype: declares_entities_ = true; return roots_ == 0;
      case pugi::node_declaration: return node.previous_sibling().empty() && !node.attribute("version").empty();
      case pugi::node_comment: return value.find("--") == std::string_view::npos;
      case pugi::node_cdata: return depth() > 0;
      case pugi::node_pcdata:
        if (depth() == 0) return value.find_first_not_of(" \t\r\n") == std::string_view::npos;
        return is_content(value) && value.find("]]>") == std::string_view::npos;
      case pugi::node_element: roots_ += depth() == 0 ? 1 : 0; return has_proper_attributes(node);
      default: return true;
    }
  }

  bool end(pugi::xml_node& /*document*/) override { return roots_ == 1; }

 private:
  bool is_content(std::string_view text) const {
    static const Regex plain(R"((?:[^&<\x00-\x08\x0b\x0c\x0e-\x1f]|&(?:#\d+|#x\p{XDigit}+|amp|lt|gt|quot|apos);)*+)");
    static const Regex declared(R"((?:[^&<\x00-\x08\x0b\x0c\x0e-\x1f]|&[^\s&<;]+;)*+)");
    return valid_utf8_size(text) == text.size() && Matcher(declares_entities_ ? declared : plain).matches(text);
  }

  bool has_proper_attributes(pugi::xml_node element) const {
    std::vector<std::string_view> names;
    for (const pugi::xml_attribute attribute : element.attributes()) {
      if (!is_content(attribute.value())) return false;
      names.emplace_back(attribute.name());
    }
    std::sort(names.begin(), names.end());
    return std::adjacent_find(names.begin(), names.end()) == names.end();
  }

  int roots_ = 0;
  bool declares_entities_ = false;
};

}

bool is_well_formed_xml(std::string_view bytes) {
  constexpr unsigned options = (pugi::parse_full | pugi::parse_fragment | pugi::parse_ws_pcdata) & ~pugi::parse_escapes;
  pugi::xml_document document;
  StrictWalker walker;
  return document.load_buffer(bytes.data(), bytes.size(), options) && document.traverse(walker);
}

Column is_well_formed_xml(const Column& texts) {
  const auto cells = texts.cells<Text>();
  ColumnBuilder result(Type::Boolean, cells.size());
  std::transform(cells.begin(), cells.end(), result.cells<bool>().begin(),
                 [](const Text& cell) { return is_well_formed_xml(cell.view()); });
  return result.finish();
}

}
