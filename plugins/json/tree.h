#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "samovar/cells.h"

namespace samovar::json {

enum class Kind : std::uint8_t { Null, Boolean, Integer, Fraction, String, Array, Object };

/// A value. Those inside it follow it in memory, in document order.
struct Node {
  Text key{};               ///< In its object.
  std::string_view text{};  ///< Of a string, unescaped; of a number or a Boolean, as written.
  std::uint32_t span = 1;   ///< How many nodes it takes up, itself included.
  Kind kind = Kind::Null;
  bool repeats_keys = false;
  std::uint16_t depth = 0;

  bool is_number() const { return kind == Kind::Integer || kind == Kind::Fraction; }
  bool is_container() const { return kind >= Kind::Array; }

  /// The last member of an object with that key, or null.
  const Node* find(std::string_view name) const {
    std::uint32_t unknown = 0;
    return find(Text(name), unknown);
  }
  /// Looks first at `place`, counted in nodes from here, and leaves there where the member is. Objects of one list tend
  /// to have the same keys in the same places.
  const Node* find(const Text& name, std::uint32_t& place) const {
    if (place < span && !repeats_keys && this[place].depth == depth + 1 && this[place].key == name) return this + place;
    const Node* found = nullptr;
    for (const Node* child = this + 1; child != this + span; child += child->span) {
      if (child->key != name) continue;
      found = child;
      place = static_cast<std::uint32_t>(child - this);
      if (!repeats_keys) break;
    }
    return found;
  }

  /// A repeated key has its first place and its last value.
  std::vector<const Node*> children() const;
  template <class Visit>
  void for_each_child(const Visit& visit) const {
    if (repeats_keys) {
      for (const Node* child : children()) visit(*child);
    } else {
      for (const Node* child = this + 1; child != this + span; child += child->span) visit(*child);
    }
  }
};

/// Parses documents, one at a time, reusing its memory.
class Tree {
 public:
  static constexpr int deepest = 400;

  Tree();
  ~Tree();

  /// Where the caller puts the document.
  std::string& text() { return text_; }
  /// The result lives until the text changes. Accepts what Kettle's lenient parser does: single quotes, bare words and
  /// spare commas. Throws a Data error that gives `name` and the line, counted from `first_line`.
  const Node& parse(std::string_view name, std::int64_t first_line = 1);

 private:
  struct State;
  std::string text_;
  std::unique_ptr<State> state_;
};

/// Integer or Fraction if the text is a number, else String.
Kind kind_of_number(std::string_view text);
/// A number, a Boolean or null.
bool is_bare_value(std::string_view word);
/// The text in strict JSON, with its lines kept, inside one more pair of brackets.
std::string to_strict_list(std::string_view lenient);

/// Kettle holds a fraction as a double unless it is written longer than this.
inline constexpr std::size_t longest_double = 18;

/// Compact JSON, with numbers as Java shows them.
void append_json(std::string& out, const Node& node);

}
