#include "samovar/row_errors.h"

#include <algorithm>

#include "samovar/error.h"

namespace samovar {
namespace {

bool is_earlier(const RowError& a, const RowError& b) { return a.row < b.row; }

std::vector<RowError> in_row_order(std::vector<RowError> errors) {
  std::stable_sort(errors.begin(), errors.end(), is_earlier);
  return errors;
}

}

void RowErrors::add(std::size_t row, std::string field, std::string message) {
  add({.row = row, .field = std::move(field), .message = std::move(message)});
}

void RowErrors::add(RowError error) { errors_.push_back(std::move(error)); }

std::vector<RowError> RowErrors::first_per_row() const {
  std::vector<RowError> errors = in_row_order(errors_);
  const auto same_row = [](const RowError& a, const RowError& b) { return a.row == b.row; };
  errors.erase(std::unique(errors.begin(), errors.end(), same_row), errors.end());
  return errors;
}

RowErrors RowErrors::merged(const std::string& separator) const {
  RowErrors result;
  for (RowError& error : in_row_order(errors_)) {
    if (result.empty() || result.errors_.back().row != error.row) {
      result.add(std::move(error));
      continue;
    }
    RowError& first = result.errors_.back();
    first.field += separator + error.field;
    first.message += separator + error.message;
    if (!error.code.empty()) first.code += separator + error.code;
    first.count += error.count;
  }
  return result;
}

void RowErrors::throw_first() const {
  if (!empty()) throw Error(ErrorKind::Data, std::min_element(errors_.begin(), errors_.end(), is_earlier)->message);
}

}
