#include "samovar/xml.h"

#include <algorithm>
#include <pugixml.hpp>

#include "samovar/error.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

pugi::xml_node wrap(void* node) { return pugi::xml_node(static_cast<pugi::xml_node_struct*>(node)); }

bool is_named(pugi::xml_node node, std::string_view tag) {
  const char* name = node.name();
  return !tag.empty() && (name[0] | 0x20) == (tag[0] | 0x20) && equals_ignoring_case(name, tag);
}

/// Splits "a/b/c" into "a/b" and "c".
std::pair<std::string_view, std::string_view> split_last(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return {{}, path};
  return {path.substr(0, slash), path.substr(slash + 1)};
}

pugi::xml_node walk(pugi::xml_node from, std::string_view path, bool create = false) {
  if (path.empty()) return from;
  const auto [parents, tag] = split_last(path);
  pugi::xml_node parent = walk(from, parents, create);
  for (const pugi::xml_node child : parent.children()) {
    if (is_named(child, tag)) return child;
  }
  return create ? parent.append_child(std::string(tag).c_str()) : pugi::xml_node();
}

struct TextWriter : pugi::xml_writer {
  void write(const void* data, std::size_t size) override { text.append(static_cast<const char*>(data), size); }
  std::string text;
};

struct DepthCheck : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& /*node*/) override { return depth() < XmlDocument::max_depth; }
};

/// pugixml itself knows only the Unicode encodings and Latin-1, and checks none.
std::string declared_encoding(std::string_view bytes) {
  pugi::xml_document prolog;
  const std::size_t end = bytes.starts_with("<?xml") ? bytes.find("?>") : std::string_view::npos;
  if (end != std::string_view::npos) prolog.load_buffer(bytes.data(), end + 2, pugi::parse_declaration);
  return prolog.first_child().attribute("encoding").as_string("UTF-8");
}

}

std::string_view XmlNode::name() const { return wrap(node_).name(); }

XmlNode XmlNode::child(std::string_view path) const { return XmlNode(walk(wrap(node_), path).internal_object()); }

std::vector<XmlNode> XmlNode::children(std::string_view path) const {
  const auto [parents, tag] = split_last(path);
  std::vector<XmlNode> found;
  for (const pugi::xml_node child : walk(wrap(node_), parents).children()) {
    if (is_named(child, tag)) found.push_back(XmlNode(child.internal_object()));
  }
  return found;
}

std::vector<XmlNode> XmlNode::children() const {
  std::vector<XmlNode> found;
  for (const pugi::xml_node child : wrap(node_).children()) {
    if (child.type() == pugi::node_element) found.push_back(XmlNode(child.internal_object()));
  }
  return found;
}

std::string_view XmlNode::text(std::string_view path) const {
  const auto [parents, tag] = split_last(path);
  if (tag.starts_with('@')) return walk(wrap(node_), parents).attribute(std::string(tag.substr(1)).c_str()).value();
  return walk(wrap(node_), path).text().get();
}

bool XmlNode::flag(std::string_view path, bool fallback) const {
  const std::string_view value = strip(text(path));
  return value.empty() ? fallback : is_yes(value);
}

std::string XmlNode::to_string() const {
  TextWriter writer;
  wrap(node_).print(writer, "  ");
  return writer.text;
}

void XmlNode::set_text(std::string_view path, std::string_view text) const {
  walk(wrap(node_), path, true).text().set(text.data(), text.size());
}

XmlNode XmlNode::append_child(std::string_view path) const {
  const auto [parents, tag] = split_last(path);
  return XmlNode(walk(wrap(node_), parents, true).append_child(std::string(tag).c_str()).internal_object());
}

void XmlNode::remove_children(std::string_view path) const {
  for (const XmlNode child : children(path)) wrap(child.node_).parent().remove_child(wrap(child.node_));
}

struct XmlDocument::Tree : pugi::xml_document {};

XmlDocument XmlDocument::parse(std::string_view bytes, const std::string& source) {
  if (bytes.size() > max_bytes)
    fail(ErrorKind::Invalid, "{} is larger than the limit of {} MB", source, max_bytes >> 20);
  const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  const std::string text = Charset(is_utf16 ? "UTF-16" : declared_encoding(bytes)).decode(bytes, source);

  XmlDocument document;
  document.tree_ = std::make_shared<Tree>();
  // A lone blank is a value: it may be a separator.
  const pugi::xml_parse_result parsed = document.tree_->load_buffer(
      text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata_single, pugi::encoding_utf8);
  if (!parsed) {
    const std::string_view before = std::string_view(text).substr(0, static_cast<std::size_t>(parsed.offset));
    fail(ErrorKind::Invalid, "{}, line {}, column {}: the XML is malformed: {}", source,
         std::count(before.begin(), before.end(), '\n') + 1, before.size() - before.rfind('\n'), parsed.description());
  }
  DepthCheck depth_check;
  if (!document.tree_->traverse(depth_check)) {
    fail(ErrorKind::Invalid, "{} nests its elements deeper than the limit of {}", source, max_depth);
  }
  return document;
}

XmlDocument XmlDocument::clone() const {
  XmlDocument copy;
  copy.tree_ = std::make_shared<Tree>();
  copy.tree_->reset(*tree_);
  return copy;
}

XmlNode XmlDocument::root() const { return tree_ ? XmlNode(tree_->document_element().internal_object()) : XmlNode(); }

}
