#include "trans/partition.h"

#include <cstdlib>

#include "samovar/expr/java_hash.h"

namespace samovar {

std::vector<Selection> partition_rows(const Column& key, std::size_t partitions, const Conventions& conventions) {
  std::vector<Selection> rows(partitions);
  for (std::uint32_t row = 0; row < key.size(); ++row) {
    const bool is_own_hash = key.type() == Type::Integer && !key.is_null(row);
    const std::int64_t hash = is_own_hash ? key.cells<std::int64_t>()[row] : java_hash(key, row, conventions);
    rows[static_cast<std::size_t>(std::abs(hash % static_cast<std::int64_t>(partitions)))].push_back(row);
  }
  return rows;
}

}
