#pragma once

#include <deque>
#include <optional>
#include <span>

#include "samovar/sdk/regex.h"
#include "tree.h"

/// JSONPath in the dialect of Jayway's library, which Kettle uses.
namespace samovar::json {

struct Filter;

struct Segment {
  enum class Type { Keys, Wildcard, Indexes, Slice, Filter };

  Type type = Type::Wildcard;
  bool is_deep = false;  ///< It follows "..".
  std::vector<std::string> keys{};
  std::vector<std::int64_t> indexes{};  ///< Of a slice, its two ends.
  std::shared_ptr<const Filter> filter{};
};

struct Path {
  std::vector<Segment> segments;
  bool refers_to_root = false;  ///< One of its filters does.
};

/// One side of a comparison.
struct Operand {
  enum class Type { Literal, Pattern, Current, Root };

  Type type = Type::Literal;
  std::vector<Segment> path{};
  bool takes_length = false;
  std::shared_ptr<Tree> tree{};
  const Node* literal = nullptr;
  std::optional<Regex> pattern{};
};

struct Filter {
  enum class Test {
    Any,
    All,
    Not,
    Exists,
    Equal,
    Unequal,
    Same,
    NotSame,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Matches,
    In,
    NotIn,
    SubsetOf,
    AnyOf,
    NoneOf,
    Contains,
    Size,
    Empty,
  };

  Test test = Test::Exists;
  std::vector<Filter> parts{};
  Operand left{};
  Operand right{};
};

/// Throws an Invalid error that shows the path and the place, or an Unsupported one for a function.
Path parse_path(std::string_view text);

/// What a path found.
struct Matches {
  std::vector<const Node*> nodes;
  std::deque<std::vector<Node>> made;  ///< Objects that hold several chosen members.
};

/// Appends the values that the segments lead to from `root`. With `leaf_to_null`, a missing last key gives a null.
void evaluate(std::span<const Segment> segments, const Node& root, bool leaf_to_null, Matches& matches);

}
