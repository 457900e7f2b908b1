#pragma once

#include <algorithm>

#include "samovar/error.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/strings.h"

namespace SAMOVAR_API samovar {

/// The comparison of a number or a date that job entries save as <successnumbercondition>.
struct OrderTest {
  enum class Kind { Equal, Different, Less, AtMost, Greater, AtLeast, Between, Listed, Unlisted };

  Kind kind = Kind::Equal;
  VarText other{};
  VarText least{};
  VarText greatest{};

  void declare(Options& options);

  /// `read` turns each text that is needed into something that compares with `value`, or throws.
  template <class Ordered, class Read>
  bool holds(Ordered value, const Read& read, const Context& context) const {
    const std::string text = context.expand(other);
    switch (kind) {
      case Kind::Equal: return value == read(text);
      case Kind::Different: return value != read(text);
      case Kind::Less: return value < read(text);
      case Kind::AtMost: return value <= read(text);
      case Kind::Greater: return value > read(text);
      case Kind::AtLeast: return value >= read(text);
      case Kind::Between: return value >= read(context.expand(least)) && value <= read(context.expand(greatest));
      case Kind::Listed:
      case Kind::Unlisted: break;
    }
    const std::vector<std::string_view> items = list_items(text);
    const bool listed = std::any_of(items.begin(), items.end(), [&](auto item) { return read(item) == value; });
    return listed == (kind == Kind::Listed);
  }

  /// A comma-separated list. As in Java, empty items at the end do not count.
  static std::vector<std::string_view> list_items(std::string_view list);
  /// Throws a Data error if the text is not a number.
  static double read_number(std::string_view text);
};

}
