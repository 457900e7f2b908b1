#pragma once

#include "steps/common.h"

namespace samovar::database {

/// A column of a bulk loader. Kettle saves the column as stream_name and the field as field_name.
struct BulkMapping {
  std::string column;
  std::string field;

  void declare(Options& options, Options::Key column_key, Options::Key field_key) {
    options.add("stream_name", column, "The column.", column_key);
    options.add("field_name", field, "The field that fills it, if it has another name.", field_key);
  }
  std::size_t index_in(const RowMeta& input) const { return input.index_of(field.empty() ? column : field); }
};

}
