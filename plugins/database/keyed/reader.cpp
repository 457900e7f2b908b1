#include "keyed/reader.h"

#include <algorithm>

#include "connection/results.h"

namespace samovar::database {

Reader::Reader(Table table, const Layout& fields, Select select, const Layout& result, Caching caching,
               StepContext& context)
    : context_(context),
      table_(std::move(table)),
      select_(std::move(select)),
      result_(result),
      load_all_(caching.load_all && LoadedTable::can_compare(select_.keys)),
      lookup_(table_, fields, select_, result, context.conventions()),
      keys_(exact_keys(*fields, fields_of(select_.keys), context.conventions())) {
  if (caching.size) cache_.emplace(keys_, *caching.size, context.memory());
}

/// Asks once for the rows that have the same keys, unless a function in the order might choose anew for each, or the
/// keys hold microseconds that their encoding lacks.
Matches Reader::find_distinct(const Batch& rows) {
  const std::vector<std::size_t> fields = fields_of(select_.keys);
  const auto is_precise = [&](std::size_t field) { return precise_dates(rows.column(field).slice(0, 0)).has_value(); };
  if (fields.empty() || select_.order_by.find('(') != std::string::npos ||
      std::any_of(fields.begin(), fields.end(), is_precise)) {
    return lookup_.find(rows);
  }
  Selection distinct;
  const Column keys = keys_.encode(rows);
  const Selection ids = KeyTable().insert(keys.cells<Text>(), &distinct);
  if (distinct.size() == rows.rows()) return lookup_.find(rows);
  const Matches found = lookup_.find(gather(rows, distinct));
  if (!found.errors.empty()) return lookup_.find(rows);
  Matches matches{gather(found.values, ids), {}, {}};
  for (const std::uint32_t id : ids) matches.states.push_back(found.states[id]);
  return matches;
}

Matches Reader::find(const Batch& rows) {
  if (load_all_) {
    if (!loaded_) loaded_.emplace(table_, rows.fields(), select_, result_, context_);
    return loaded_->find(rows);
  }
  Matches matches = cache_ ? cache_->find(rows, lookup_) : find_distinct(rows);
  context_.count(Counter::Input, std::count(matches.states.begin(), matches.states.end(), Match::Found));
  return matches;
}

}
