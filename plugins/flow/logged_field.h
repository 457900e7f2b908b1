#pragma once

#include "samovar/batch.h"
#include "samovar/sdk/convert.h"

namespace samovar {

/// A field whose values are shown in the log.
class LoggedField {
 public:
  LoggedField(const RowMeta& fields, std::size_t index, const Conventions& conventions)
      : index_(index), formatter_(fields[index], conventions) {}

  std::size_t index() const { return index_; }
  std::string text(const Batch& batch, std::size_t row) const {
    const Value value = batch.column(index_).slice(row, 1).value(0);
    return value.is_null() ? "null" : formatter_.format(value);
  }

 private:
  std::size_t index_;
  Formatter formatter_;
};

inline std::vector<LoggedField> all_logged_fields(const RowMeta& fields, const Conventions& conventions) {
  std::vector<LoggedField> logged;
  for (std::size_t index = 0; index < fields.size(); ++index) logged.emplace_back(fields, index, conventions);
  return logged;
}

}
