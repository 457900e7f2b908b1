#pragma once

#include "samovar/expr/condition.h"

namespace samovar {

/// One byte, 0 or 1, for each row of a batch.
using Marks = std::vector<std::uint8_t>;

/// The leaf of a bound condition, before any negation.
class FieldTest {
 public:
  virtual ~FieldTest() = default;
  /// Sets the marks of at least the `wanted` rows. It may report errors for other rows too.
  virtual void evaluate(const Batch& batch, const Marks& wanted, Marks& marks, RowErrors& errors) = 0;
};

std::unique_ptr<FieldTest> bind_field_test(const Condition& test, const RowMeta& fields,
                                           const Conventions& conventions);

}
