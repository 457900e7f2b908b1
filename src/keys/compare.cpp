#include "samovar/sdk/compare.h"

#include "keys/comparand.h"
#include "value/letter_case.h"

namespace samovar {
namespace {

using Order = std::span<std::int8_t>;

template <class Cell, class Compare>
void compare_each(const Column& left, const Column& right, Order order, Compare compare) {
  const auto lefts = left.cells<Cell>();
  const auto rights = right.cells<Cell>();
  if (rights.size() == 1) {
    const Cell constant = rights[0];
    for (std::size_t row = 0; row < lefts.size(); ++row) order[row] = compare(lefts[row], constant);
  } else {
    for (std::size_t row = 0; row < lefts.size(); ++row) order[row] = compare(lefts[row], rights[row]);
  }
}

void put_nulls_first(const Column& left, const Column& right, Order order) {
  const std::uint64_t* lefts = left.validity();
  const std::uint64_t* rights = right.validity();
  if (lefts == nullptr && rights == nullptr) return;
  const bool constant = right.size() == 1;
  const std::uint64_t uniform = constant && right.is_null(0) ? 0 : UINT64_MAX;
  for (std::size_t first = 0; first < left.size(); first += 64) {
    const std::uint64_t a = lefts != nullptr ? lefts[first / 64] : UINT64_MAX;
    const std::uint64_t b = rights != nullptr && !constant ? rights[first / 64] : uniform;
    for (std::uint64_t nulls = ~(a & b); nulls != 0; nulls &= nulls - 1) {
      const int bit = std::countr_zero(nulls);
      if (first + bit < left.size()) order[first + bit] = static_cast<std::int8_t>((a >> bit & 1) - (b >> bit & 1));
    }
  }
}

int compare_bytes(std::string_view a, std::string_view b) { return compare_cells(a.compare(b), 0); }

ValueMeta rule_for(ValueMeta left, const ValueMeta& right) {
  left.type = comparison_type(left.type, right.type);
  return left;
}

}

int compare_ignoring_case(std::string_view a, std::string_view b) {
  std::string left;
  std::string right;
  append_folded(a, left);
  append_folded(b, right);
  return compare_strings(left, right);
}

int compare_binaries(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return compare_cells(a.size(), b.size());
  const auto [left, right] = std::mismatch(a.begin(), a.end(), b.begin());
  return left == a.end() ? 0 : compare_cells(static_cast<std::int8_t>(*left), static_cast<std::int8_t>(*right));
}

int compare_addresses(std::string_view a, std::string_view b) {
  for (std::string_view* address : {&a, &b}) {
    address->remove_prefix(std::min(address->find_first_not_of('\0'), address->size()));
  }
  return a.size() != b.size() ? compare_cells(a.size(), b.size()) : compare_bytes(a, b);
}

struct Comparator::Compiled {
  Comparand left;
  Comparand right;
  Type left_type;
  Type right_type;

  void compare_values(const Column& a, const Column& b, Order order, bool equality_only) const {
    const auto by_bytes = [&](auto* compare) {
      compare_each<Text>(a, b, order, [=](const Text& x, const Text& y) { return compare(x.view(), y.view()); });
    };
    const Type type = left.type();
    if (type == Type::InternetAddress) return by_bytes(compare_addresses);
    if (type == Type::Binary) return by_bytes(compare_binaries);
    if (left.is_collated()) return by_bytes(compare_bytes);
    if (type == Type::String && equality_only) return compare_each<Text>(a, b, order, std::not_equal_to<>());
    with_cell(type, [&]<class Cell>(Cell) {
      compare_each<Cell>(a, b, order, [](const Cell& x, const Cell& y) { return compare_cells(x, y); });
    });
  }

  void compare(const Column& lefts, const Column& rights, Order order, RowErrors& errors, bool equality_only) const {
    if (lefts.size() == 0) return;
    const Column a = left.prepare(lefts, errors);
    const std::size_t reported = errors.list().size();
    const Column b = right.prepare(rights, errors);
    if (rights.size() == 1 && errors.list().size() > reported) {  // a bad constant fails every row that it meets
      RowError error = errors.list().back();
      for (error.row = 1; error.row < lefts.size(); ++error.row) errors.add(error);
    }
    compare_values(a, b, order, equality_only);
    if (!left.empty_means_null()) put_nulls_first(a, b, order);
    if (!left.descending()) return;
    for (std::int8_t& one : order) one = static_cast<std::int8_t>(-one);
  }
};

Comparator::Comparator(const ValueMeta& left, const ValueMeta& right, const Conventions& conventions) {
  const ValueMeta rule = rule_for(left, right);
  compiled_ = std::make_shared<const Compiled>(
      Compiled{{left, rule, conventions}, {right, rule, conventions}, left.type, right.type});
}

void Comparator::compare(const Column& left, const Column& right, Order order, RowErrors& errors) const {
  compiled_->compare(left, right, order, errors, false);
}

void Comparator::differ(const Column& left, const Column& right, Order order, RowErrors& errors) const {
  compiled_->compare(left, right, order, errors, true);
}

int Comparator::compare(const Value& left, const Value& right) const {
  std::int8_t order = 0;
  RowErrors errors;
  compare(Column::constant(compiled_->left_type, left, 1), Column::constant(compiled_->right_type, right, 1),
          {&order, 1}, errors);
  errors.throw_first();
  return order;
}

}
