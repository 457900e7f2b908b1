#pragma once

#include <pugixml.hpp>

#include "containers/zip.h"

/// The XML parts of a workbook. No entity is ever expanded or fetched, and prefixes of names are ignored.
namespace samovar::excel {

using Node = pugi::xml_node;

std::string_view local_name(const char* name);
Node child(Node parent, std::string_view name);
pugi::xml_attribute attribute(Node element, std::string_view name);

void parse_xml(std::string_view text, const std::string& part, pugi::xml_document& document);
/// A whole part, which may have up to 256 MiB.
void load_part(const ZipReader& zip, const std::string& part, pugi::xml_document& document);
void append_xml(std::string& text, Node node);

/// Reads a part that is one long list, a few items at a time.
class ItemStream {
 public:
  /// `list` and `item` are element names.
  ItemStream(std::unique_ptr<ByteSource> source, std::string part, std::string_view list, std::string_view item);

  /// Valid until the next call, and false at the end.
  Node next();
  /// After the last item: the part with an empty list.
  std::string frame() const { return head_ + pending_; }
  double progress() const { return source_->progress().value_or(0); }

 private:
  bool read_more();
  std::size_t end_of_whole_items();

  std::unique_ptr<ByteSource> source_;
  std::string part_;
  std::string item_start_;
  std::string list_end_;
  std::string head_;
  std::string pending_;
  std::string parsed_;
  pugi::xml_document items_;
  Node current_;
  bool has_ended_ = false;
};

}
