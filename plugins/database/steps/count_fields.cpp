#include "steps/count_fields.h"

#include "samovar/sdk/convert.h"

namespace samovar::database {

RowMeta CountFields::added_to(RowMeta fields, const Conventions& conventions) const {
  const std::string mask = default_mask(Type::Integer, conventions);
  for (const std::string& name : names_) {
    if (!name.empty()) fields.add({.name = name, .type = Type::Integer, .length = 10, .precision = 0, .mask = mask});
  }
  return fields;
}

std::vector<Column> CountFields::columns(const std::vector<ScriptCounts>& counts) const {
  constexpr std::array members{&ScriptCounts::updated, &ScriptCounts::inserted, &ScriptCounts::deleted,
                               &ScriptCounts::read};
  std::vector<Column> columns;
  for (std::size_t index = 0; index < names_.size(); ++index) {
    if (names_[index].empty()) continue;
    ColumnBuilder column(Type::Integer);
    for (const ScriptCounts& one : counts) column.append_cell(one.*members[index]);
    columns.push_back(column.finish());
  }
  return columns;
}

}
