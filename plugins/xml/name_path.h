#pragma once

#include <optional>
#include <vector>

#include "library.h"

namespace samovar::xml {

/// An XPath of the plain kind that Spoon suggests, such as `../a/b[2]/@c` or `/*[name()='p:a']`. Following it by hand
/// is several times faster than the library, which also collects every match where only the first is wanted.
class NamePath {
 public:
  /// Empty for any other expression.
  static std::optional<NamePath> parse(std::string_view text);

  /// Where the names start, when the path is applied to `node`. Null above the document.
  xmlNode* start(xmlNode& node) const;
  /// The first match in document order, or null.
  xmlNode* first_below(xmlNode& start) const { return first_below(start, 0); }

  /// Whether it finds nothing but what lies within a node, or the attributes of its ancestors.
  bool stays_near() const { return !is_absolute_ && (ups_ == 0 || (names_.empty() && !attribute_.empty())); }
  /// Whether it leads from the document to elements, whatever their positions.
  bool is_loop() const;
  /// Whether such a loop finds the element.
  bool finds(const xmlNode& element) const;

 private:
  struct Name {
    std::string text;
    bool is_as_written = false;  ///< With its prefix and in any namespace; else it is in none.
    std::int64_t position = 0;   ///< Among its namesakes, from 1; 0 for any.

    bool fits(const xmlNode& node) const;
  };

  bool add(std::string_view part);
  xmlNode* first_below(xmlNode& node, std::size_t level) const;

  bool is_absolute_ = false;
  int ups_ = 0;
  std::vector<Name> names_;
  std::string attribute_;
};

}
