#pragma once

#include <array>
#include <utility>

#include "connection/script.h"

namespace samovar::database {

/// The fields in which the two steps that execute SQL report what it touched.
class CountFields {
 public:
  /// The injection keys end in `key_suffix`.
  void declare(Options& options, const std::string& key_suffix) {
    options.add("update_field", names_[0], "A new field for the rows updated.", "UPDATE_STATS" + key_suffix);
    options.add("insert_field", names_[1], "A new field for the rows inserted.", "INSERT_STATS" + key_suffix);
    options.add("delete_field", names_[2], "A new field for the rows deleted.", "DELETE_STATS" + key_suffix);
    options.add("read_field", names_[3], "A new field for the rows read.", "READ_STATS" + key_suffix);
  }

  RowMeta added_to(RowMeta fields, const Conventions& conventions) const;
  std::vector<Column> columns(const std::vector<ScriptCounts>& counts) const;

 private:
  std::array<std::string, 4> names_;
};

}
