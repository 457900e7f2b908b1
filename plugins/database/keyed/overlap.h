#pragma once

#include "keyed/statements.h"
#include "samovar/sdk/calendar.h"

namespace samovar::database {

/// Tells which stream rows cannot concern the same row of a table, without knowing the server's comparison rules in
/// full: it sorts rows into groups that are at least as wide as the server's equality, also after a value was stored.
class Overlap {
 public:
  /// The group of a row that may concern any row of the table.
  static constexpr std::uint64_t any = 0;

  /// `keys` find the table's rows. A key counts if it is an equality and all `changes` keep to its field.
  Overlap(Table& table, const RowMeta& fields, const std::vector<Condition>& keys, const std::vector<Change>& changes);

  /// If not, every row's group is `any`.
  bool tells_apart() const { return !keys_.empty(); }
  /// Two rows of different groups, neither of them `any`, do not see each other's writes.
  std::vector<std::uint64_t> groups(const Batch& rows) const;

 private:
  struct Key {
    std::size_t field;
    ColumnShape::Kind kind;
    bool counter;
  };
  std::vector<Key> keys_;
  TimeZone zone_;
};

}
