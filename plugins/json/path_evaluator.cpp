#include <algorithm>
#include <array>

#include "path.h"
#include "samovar/decimal.h"

namespace samovar::json {
namespace {

using Test = Filter::Test;
using Segments = std::span<const Segment>;

constexpr Node null_node;

/// What an operand stands for: nothing, one value, or the list that a path with several matches gives.
struct Term {
  const Node* node = nullptr;
  std::vector<Node> made{};
  std::unique_ptr<std::string> digits{};
};

std::partial_ordering compare(const Node& a, const Node& b) {
  if (a.kind == Kind::String && b.kind == Kind::String) return a.text <=> b.text;
  const auto x = Decimal::parse(a.text);
  const auto y = Decimal::parse(b.text);
  return x && y ? std::partial_ordering(*x <=> *y) : std::partial_ordering::unordered;
}

/// A text equals the number that it spells.
bool equal(const Node& a, const Node& b) {
  if (a.is_number() || b.is_number()) return std::is_eq(compare(a, b));
  if (a.kind != b.kind) return false;
  if (!a.is_container()) return a.kind == Kind::Null || a.text == b.text;
  const auto these = a.children();
  const auto those = b.children();
  return std::equal(these.begin(), these.end(), those.begin(), those.end(), [&](const Node* one, const Node* other) {
    if (a.kind == Kind::Object) other = b.find(one->key.view());
    return other != nullptr && equal(*one, *other);
  });
}

bool holds(const Node& list, const Node& value) {
  bool found = false;
  if (list.kind == Kind::Array) list.for_each_child([&](const Node& item) { found = found || equal(item, value); });
  return found;
}

std::optional<std::size_t> length_of(const Node& node) {
  if (node.is_container()) return node.children().size();
  if (node.kind != Kind::String) return {};
  return std::count_if(node.text.begin(), node.text.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
}

bool relates_as_sets(Test test, const Node& left, const Node& right) {
  if (left.kind != Kind::Array || right.kind != Kind::Array) return false;
  const auto items = left.children();
  const auto shared = std::count_if(items.begin(), items.end(), [&](const Node* item) { return holds(right, *item); });
  return test == Test::SubsetOf ? shared == std::ssize(items) : (shared > 0) == (test == Test::AnyOf);
}

bool relates(Test test, const Node& left, const Node& right) {
  const bool is_alike = left.kind == right.kind || (left.is_number() && right.is_number());
  const auto order = [&] { return is_alike ? compare(left, right) : std::partial_ordering::unordered; };
  switch (test) {
    case Test::Equal: return equal(left, right);
    case Test::Unequal: return !equal(left, right);
    case Test::Same: return is_alike && equal(left, right);
    case Test::NotSame: return !is_alike || !equal(left, right);
    case Test::Less: return std::is_lt(order());
    case Test::AtMost: return std::is_lteq(order());
    case Test::Greater: return std::is_gt(order());
    case Test::AtLeast: return std::is_gteq(order());
    case Test::In: return holds(right, left);
    case Test::NotIn: return !holds(right, left);
    case Test::Contains:
      return left.kind == Kind::String && is_alike ? left.text.find(right.text) != std::string_view::npos
                                                   : holds(left, right);
    case Test::Size: return length_of(left) && std::to_string(*length_of(left)) == right.text;
    case Test::Empty: return length_of(left) && (length_of(left) == 0U) == (right.text == "true");
    default: return relates_as_sets(test, left, right);
  }
}

/// Copies a value to the end of a container that is being put together.
Node& adopt(std::vector<Node>& container, const Node& value) {
  const std::size_t place = container.size();
  container.insert(container.end(), &value, &value + value.span);
  container.front().span += value.span;
  return container[place];
}

class Walk {
 public:
  Walk(const Node& root, bool leaf_to_null, Matches& matches)
      : root_(root), leaf_to_null_(leaf_to_null), matches_(matches) {}

  [[gnu::always_inline]] void follow(Segments path, const Node& start) {
    const Node* node = &start;
    // The usual run of plain keys needs no recursion.
    for (; !path.empty() && path[0].keys.size() == 1 && !path[0].is_deep; path = path.subspan(1)) {
      if (node->kind != Kind::Object) return;
      node = node->find(Text(path[0].keys[0]), last_places_[path.size() % last_places_.size()]);
      if (node != nullptr) continue;
      if (path.size() > 1 || !leaf_to_null_) return;
      node = &null_node;
    }
    if (path.empty()) return matches_.nodes.push_back(node);
    if (node->is_container()) path[0].is_deep ? scan(path, *node) : apply(path, *node);
  }

 private:
  void scan(Segments path, const Node& node) {
    // The scan itself reaches the members of an array, so a filter would see them twice.
    if (path[0].type != Segment::Type::Filter || node.kind == Kind::Object) apply(path, node);
    node.for_each_child([&](const Node& child) {
      if (child.is_container()) scan(path, child);
    });
  }

  void apply(Segments path, const Node& node) {
    const Segment& segment = path[0];
    const Segments rest = path.subspan(1);
    const auto follow_if_accepted = [&](const Node& item) {
      if (accepts(*segment.filter, item)) follow(rest, item);
    };
    switch (segment.type) {
      case Segment::Type::Keys: return node.kind == Kind::Object ? apply_keys(segment.keys, rest, node) : void();
      case Segment::Type::Wildcard: return node.for_each_child([&](const Node& child) { follow(rest, child); });
      case Segment::Type::Filter:
        return node.kind == Kind::Object ? follow_if_accepted(node) : node.for_each_child(follow_if_accepted);
      default: return node.kind == Kind::Array ? apply_indexes(segment, rest, node.children()) : void();
    }
  }

  void apply_keys(const std::vector<std::string>& keys, Segments rest, const Node& object) {
    std::vector<Node>* merged = nullptr;
    if (rest.empty() && keys.size() > 1) merged = &matches_.made.emplace_back(1, Node{.kind = Kind::Object});
    for (const std::string& key : keys) {
      const Node* member = object.find(Text(key), last_places_[0]);
      if (member == nullptr && rest.empty() && leaf_to_null_) member = &null_node;
      if (member == nullptr) continue;
      if (merged == nullptr) {
        follow(rest, *member);
      } else {
        adopt(*merged, *member).key = Text(key);
      }
    }
    if (merged != nullptr) matches_.nodes.push_back(merged->data());
  }

  void apply_indexes(const Segment& segment, Segments rest, const std::vector<const Node*>& items) {
    const std::int64_t size = std::ssize(items);
    const auto from_start = [&](std::int64_t index) { return index < 0 ? index + size : index; };
    if (segment.type == Segment::Type::Slice) {
      const std::int64_t end = std::min(from_start(segment.indexes[1]), size);
      for (auto at = std::max<std::int64_t>(from_start(segment.indexes[0]), 0); at < end; ++at)
        follow(rest, *items[at]);
      return;
    }
    for (const std::int64_t index : segment.indexes) {
      if (const std::int64_t at = from_start(index); at >= 0 && at < size) follow(rest, *items[at]);
    }
  }

  Term resolve(const Operand& operand, const Node& current, bool leaf_to_null) const {
    if (operand.type == Operand::Type::Literal || operand.pattern) return {operand.literal};
    Matches found;
    Walk(root_, leaf_to_null, found).follow(operand.path, operand.type == Operand::Type::Root ? root_ : current);
    Term term{found.nodes.empty() ? nullptr : found.nodes[0]};
    if (std::any_of(operand.path.begin(), operand.path.end(), [](const Segment& segment) {
          return segment.is_deep || segment.keys.size() + segment.indexes.size() != 1;
        })) {
      term.made = {{.kind = Kind::Array}};
      for (const Node* node : found.nodes) adopt(term.made, *node);
      term.node = term.made.data();
    }
    if (!operand.takes_length) return term;
    if (term.node == nullptr || !term.node->is_container()) return {};
    term.digits = std::make_unique<std::string>(std::to_string(*length_of(*term.node)));
    term.made = {{.text = *term.digits, .kind = Kind::Integer}};
    term.node = term.made.data();
    return term;
  }

  bool accepts(const Filter& filter, const Node& item) const {
    const auto accepted = [&](const Filter& part) { return accepts(part, item); };
    if (filter.test == Test::Any) return std::any_of(filter.parts.begin(), filter.parts.end(), accepted);
    if (filter.test == Test::All) return std::all_of(filter.parts.begin(), filter.parts.end(), accepted);
    if (filter.test == Test::Not) return !accepted(filter.parts[0]);
    const Term left = resolve(filter.left, item, leaf_to_null_ && filter.test != Test::Exists);
    if (filter.test == Test::Exists) return left.node != nullptr;
    if (filter.test == Test::Matches) {
      return left.node != nullptr && left.node->kind != Kind::Null && filter.right.pattern->matches(left.node->text);
    }
    const Term right = resolve(filter.right, item, leaf_to_null_);
    if (left.node != nullptr && right.node != nullptr) return relates(filter.test, *left.node, *right.node);
    return filter.test == Test::Unequal || filter.test == Test::NotSame || filter.test == Test::NotIn;
  }

  const Node& root_;
  bool leaf_to_null_;
  Matches& matches_;
  std::array<std::uint32_t, 8> last_places_{};  ///< Hints for Node::find, by how many segments are left.
};

}

void evaluate(std::span<const Segment> segments, const Node& root, bool leaf_to_null, Matches& matches) {
  Walk(root, leaf_to_null, matches).follow(segments, root);
}

}
