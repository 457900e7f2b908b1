#pragma once

#include "containers/package.h"
#include "write/editor.h"

/// What the files that edit an xlsx workbook share.
namespace samovar::excel {

inline constexpr const char* main_namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
inline constexpr const char* link_namespace = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// Makes the attribute if it is missing.
pugi::xml_attribute put_attribute(Node element, const char* name);
/// A new last child, with its parent's prefix.
Node add_child(Node parent, std::string_view name);
/// The child of a worksheet, a workbook or a style sheet, made where the schema wants it if it is missing.
Node section(Node root, std::string_view name);
/// Escapes what XML cannot hold or would change.
void append_text(std::string& xml, std::string_view text);

/// The first name of the form `pattern`, with a number for its {}, that is free. It is entered as `content_type`.
std::string new_part(Package& package, std::string_view pattern, std::string_view content_type);
/// Adds a relationship from `source`, and returns its id. `kind` is the last word of its type.
std::string relate(Package& package, const std::string& source, std::string_view kind, const std::string& target);
void set_link(Node element, const std::string& id);

/// Adds the style to the style sheet unless it has it already, and returns its number.
int add_style(Node styles, int base, const Look& look);

/// What the cells of a block have besides their values.
class CellExtras {
 public:
  /// `frame` is the root of the sheet's part.
  CellExtras(Package& package, std::string part, Node frame, bool has_comments);

  void add(Place place, const NewCell& cell);
  void finish();

 private:
  void add_link(const std::string& place, const std::string& link);

  Package& package_;
  std::string part_;
  Node frame_;
  std::size_t links_ = 0;
  std::map<std::string, Node> old_links_;
  std::string comments_part_;
  std::string shapes_part_;
  std::map<std::string, std::size_t> author_numbers_;
  std::string authors_;
  std::string comments_;
  std::string shapes_;
};

class ReferenceMover;

/// Writes the rows of `old`, moved and overwritten as the block says, and those of the block. `mover` may be null.
void write_rows(ItemStream& old, const Block& block, ReferenceMover* mover, CellExtras& extras, ByteSink& sink);

}
