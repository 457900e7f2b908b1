#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "samovar/api.h"

namespace SAMOVAR_API samovar {

/// Why one row of a batch failed. The members are the four fields of an error hop.
struct RowError {
  std::size_t row = 0;
  std::string field{};
  std::string message{};  ///< Whole in itself: it names the field, the value and what was expected.
  std::string code{};     ///< Empty for the step type's usual code.
  std::int64_t count = 1;
};

/// Kernels report failures here and go on, leaving null in the failed row, so that exactly the bad rows are rejected.
class RowErrors {
 public:
  void add(std::size_t row, std::string field, std::string message);
  void add(RowError error);

  bool empty() const { return errors_.empty(); }
  /// In the order of reporting.
  std::vector<RowError>& list() { return errors_; }
  const std::vector<RowError>& list() const { return errors_; }

  /// The first error of each failed row, in row order.
  std::vector<RowError> first_per_row() const;
  /// One error for each failed row, in row order, with counts added and texts joined.
  RowErrors merged(const std::string& separator) const;
  /// Throws a Data error for the earliest failed row, if there is one.
  void throw_first() const;

 private:
  std::vector<RowError> errors_;
};

}
