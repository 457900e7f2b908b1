#include "name_path.h"

#include <algorithm>

#include "samovar/sdk/strings.h"

namespace samovar::xml {
namespace {

bool is_plain_name(std::string_view text) { return xmlValidateNCName(chars(std::string(text)), 0) == 0; }

/// Removes both ends if the text has them.
bool unwrap(std::string_view& text, std::string_view before, std::string_view after) {
  if (text.size() < before.size() + after.size() || !text.starts_with(before) || !text.ends_with(after)) return false;
  text = text.substr(before.size(), text.size() - before.size() - after.size());
  return true;
}

}

std::optional<NamePath> NamePath::parse(std::string_view text) {
  NamePath path;
  path.is_absolute_ = unwrap(text, "/", "");
  for (const std::string_view part : split(text, '/')) {
    if (!path.attribute_.empty() || !path.add(part)) return {};
  }
  return path;
}

bool NamePath::add(std::string_view part) {
  if (part == ".") return true;
  if (part == "..") {
    ++ups_;
    return names_.empty();
  }
  if (unwrap(part, "@", "")) return is_plain_name(attribute_ = part);
  Name& name = names_.emplace_back();
  const std::size_t bracket = std::min(part.rfind('['), part.size());
  if (std::string_view digits = part.substr(bracket); unwrap(digits, "[", "]") && parse_integer(digits) > 0) {
    name.position = *parse_integer(digits);
    part = part.substr(0, bracket);
  }
  name.is_as_written = unwrap(part, "*[name()='", "']");
  name.text = part;
  return name.is_as_written ? xmlValidateQName(chars(name.text), 0) == 0 : is_plain_name(part);
}

bool NamePath::Name::fits(const xmlNode& node) const {
  if (node.type != XML_ELEMENT_NODE || (node.ns != nullptr && !is_as_written)) return false;
  std::string_view local = text;
  const bool has_prefix = node.ns != nullptr && node.ns->prefix != nullptr;
  if (has_prefix && !(unwrap(local, view(node.ns->prefix), "") && unwrap(local, ":", ""))) return false;
  return local == view(node.name);
}

xmlNode* NamePath::start(xmlNode& node) const {
  xmlNode* found = is_absolute_ ? &as_node(*node.doc) : &node;
  for (int up = 0; up < ups_ && found != nullptr; ++up) found = found->parent;
  return found;
}

xmlNode* NamePath::first_below(xmlNode& node, std::size_t level) const {
  if (level == names_.size()) {
    if (attribute_.empty()) return &node;
    xmlAttr* found = node.type == XML_ELEMENT_NODE ? node.properties : nullptr;
    while (found != nullptr && (found->ns != nullptr || view(found->name) != attribute_)) found = found->next;
    return reinterpret_cast<xmlNode*>(found);
  }
  const Name& name = names_[level];
  std::int64_t position = 0;
  for (xmlNode* child = node.children; child != nullptr; child = child->next) {
    if (!name.fits(*child) || ++position < name.position) continue;
    if (xmlNode* found = first_below(*child, level + 1); found != nullptr || name.position != 0) return found;
  }
  return nullptr;
}

bool NamePath::is_loop() const {
  return is_absolute_ && ups_ == 0 && attribute_.empty() &&
         std::all_of(names_.begin(), names_.end(), [](const Name& name) { return name.position == 0; });
}

bool NamePath::finds(const xmlNode& element) const {
  const xmlNode* node = &element;
  for (auto name = names_.rbegin(); name != names_.rend(); ++name, node = node->parent) {
    if (!name->fits(*node)) return false;
  }
  return node->type == XML_DOCUMENT_NODE;
}

}
