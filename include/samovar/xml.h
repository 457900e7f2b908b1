#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "samovar/api.h"

namespace SAMOVAR_API samovar {

/// An element of a Kettle file, valid while its document lives. A path is tag names joined by "/", matched ignoring
/// case as in Kettle; the empty path is the element itself. A missing element is false and reads as empty.
class XmlNode {
 public:
  XmlNode() = default;

  explicit operator bool() const { return node_ != nullptr; }
  std::string_view name() const;
  XmlNode child(std::string_view path) const;
  /// All the elements that the last tag of the path names.
  std::vector<XmlNode> children(std::string_view path) const;
  /// All child elements.
  std::vector<XmlNode> children() const;
  /// Blanks are kept. A last part such as "@id" reads an attribute.
  std::string_view text(std::string_view path = {}) const;
  /// Y, yes or true in any case; `fallback` if the text is empty.
  bool flag(std::string_view path, bool fallback = false) const;
  /// The element as XML text.
  std::string to_string() const;

  /// For a document that is still being put together. Both make the missing elements on the way.
  void set_text(std::string_view path, std::string_view text) const;
  XmlNode append_child(std::string_view path) const;
  void remove_children(std::string_view path) const;

 private:
  friend class XmlDocument;
  explicit XmlNode(void* node) : node_(node) {}
  void* node_ = nullptr;
};

/// A parsed Kettle file. Copies share the tree.
class XmlDocument {
 public:
  static constexpr std::size_t max_bytes = std::size_t{64} << 20;
  static constexpr int max_depth = 200;

  XmlDocument() = default;
  /// Throws an Invalid error with `source`, line and column if the XML is malformed or past a limit.
  static XmlDocument parse(std::string_view bytes, const std::string& source);
  /// A tree of its own, to be changed.
  XmlDocument clone() const;
  XmlNode root() const;

 private:
  struct Tree;
  std::shared_ptr<Tree> tree_;
};

}
