#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "samovar/value.h"

namespace samovar::yaml {

struct Node;
using NodePtr = std::shared_ptr<const Node>;

/// An alias shares the node of its anchor.
struct Node {
  enum class Kind { Null, Plain, Quoted, List, Map };

  Kind kind = Kind::Null;
  std::string text{};
  std::vector<NodePtr> items{};  ///< Of a map, its keys and values in turn, with merge keys applied.
  std::size_t weight = 1;        ///< About its size with all aliases written out.
  int height = 0;

  /// The value of a map's key, or null.
  const Node* find(std::string_view key) const;
};

/// Calls `take` with each document. Throws a Data error, with `name` and the line, for bad syntax, for nesting deeper
/// than 200 levels, and for aliases that add more than 10 MB and ten times the size of the text.
void read_documents(const std::string& text, const std::string& name, const std::function<void(const Node&)>& take);

/// A scalar by the rules of YAML 1.1, which Kettle follows: a Boolean, a BigNumber for a whole number, a Number, a Date
/// or a String. A list or a map gives its text.
Value value_of(const Node& node);
/// As Kettle puts it in a String field, from which another YAML input step can read it (yaml-read-file).
std::string text_of(const Node& node);

}
