#pragma once

#include "keyed/loaded_table.h"

namespace samovar::database {

/// Finds rows in a table that the step does not change: on the server, through a cache, or in memory.
class Reader {
 public:
  struct Caching {
    std::optional<std::size_t> size;  ///< See RowCache. Empty for no cache.
    bool load_all = false;
  };

  /// Nothing is read before the first row.
  Reader(Table table, const Layout& fields, Select select, const Layout& result, Caching caching, StepContext& context);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  /// Counts the rows that the server gave as input.
  Matches find(const Batch& rows);
  const Lookup& lookup() const { return lookup_; }

 private:
  Matches find_distinct(const Batch& rows);

  StepContext& context_;
  Table table_;
  Select select_;
  Layout result_;
  bool load_all_;
  Lookup lookup_;
  KeyEncoder keys_;
  std::optional<RowCache> cache_;
  std::optional<LoadedTable> loaded_;
};

}
