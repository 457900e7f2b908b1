#include "samovar/expr/condition.h"

#include <algorithm>
#include <functional>

#include "expr/field_test.h"

namespace samovar {
namespace {

/// Raw pointers let the compiler use vector instructions: a byte written through a vector might be its size.
template <class Operation>
void combine(Marks& marks, const Marks& other, Operation operation) {
  std::transform(marks.data(), marks.data() + marks.size(), other.data(), marks.data(), operation);
}

}

class RowTest::Node {
 public:
  Node(const Condition& condition, const RowMeta& fields, const Conventions& conventions)
      : join_(condition.join), negated_(condition.negated && !condition.empty()), fixed_mark_(!condition.empty()) {
    for (const Condition& term : condition.terms) terms_.emplace_back(term, fields, conventions);
    if (terms_.empty() && !condition.empty() && condition.function != Condition::Function::True) {
      test_ = bind_field_test(condition, fields, conventions);
    }
  }

  Marks evaluate(const Batch& batch, const Marks& wanted, RowErrors& errors) {
    Marks marks = terms_.empty() ? evaluate_test(batch, wanted, errors) : evaluate_terms(batch, wanted, errors);
    if (negated_) combine(marks, marks, [](std::uint8_t mark, std::uint8_t) { return mark ^ 1; });
    return marks;
  }

 private:
  Marks evaluate_test(const Batch& batch, const Marks& wanted, RowErrors& errors) {
    Marks marks(batch.rows(), fixed_mark_ ? 1 : 0);
    if (!test_) return marks;
    RowErrors found;
    test_->evaluate(batch, wanted, marks, found);
    for (RowError& error : found.list()) {
      if (wanted[error.row] != 0) errors.add(std::move(error));
    }
    return marks;
  }

  Marks evaluate_terms(const Batch& batch, const Marks& wanted, RowErrors& errors) {
    using Join = Condition::Join;
    Marks marks = terms_.front().evaluate(batch, wanted, errors);
    for (Node& term : std::span(terms_).subspan(1)) {
      Marks undecided = wanted;
      switch (term.join_) {
        case Join::And:
          combine(undecided, marks, std::bit_and<>());
          combine(marks, term.evaluate(batch, undecided, errors), std::bit_and<>());
          break;
        case Join::Or:
          combine(undecided, marks, std::greater<>());
          combine(marks, term.evaluate(batch, undecided, errors), std::bit_or<>());
          break;
        case Join::Xor: combine(marks, term.evaluate(batch, wanted, errors), std::bit_xor<>()); break;
        case Join::Ignored: break;
      }
    }
    return marks;
  }

  Condition::Join join_;
  bool negated_;
  bool fixed_mark_;  ///< For a node with neither terms nor a test.
  std::vector<Node> terms_;
  std::unique_ptr<FieldTest> test_;
};

RowTest::RowTest(const Condition& condition, const RowMeta& fields, const Conventions& conventions)
    : root_(std::make_unique<Node>(condition, fields, conventions)) {}
RowTest::RowTest(RowTest&&) noexcept = default;
RowTest& RowTest::operator=(RowTest&&) noexcept = default;
RowTest::~RowTest() = default;

Marks RowTest::evaluate(const Batch& batch, RowErrors& errors) {
  return root_->evaluate(batch, Marks(batch.rows(), 1), errors);
}

Selection RowTest::select(const Batch& batch, RowErrors& errors) { return rows_marked(evaluate(batch, errors), 1); }

Selection rows_marked(std::span<const std::uint8_t> marks, std::uint8_t wanted) {
  Selection rows(marks.size());
  std::size_t count = 0;
  for (std::uint32_t row = 0; row < marks.size(); ++row) {
    rows[count] = row;
    count += static_cast<std::size_t>(marks[row] == wanted);
  }
  rows.resize(count);
  return rows;
}

}
