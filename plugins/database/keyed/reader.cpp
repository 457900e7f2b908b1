#include "keyed/reader.h"

#include <algorithm>

namespace samovar::database {

Reader::Reader(Table table, const Layout& fields, Select select, const Layout& result, Caching caching,
               StepContext& context)
    : context_(context),
      table_(std::move(table)),
      select_(std::move(select)),
      result_(result),
      load_all_(caching.load_all && LoadedTable::can_compare(select_.keys)),
      lookup_(table_, fields, select_, result, context.conventions()) {
  if (caching.size)
    cache_.emplace(exact_keys(*fields, fields_of(select_.keys), context.conventions()), *caching.size,
                   context.memory());
}

Matches Reader::find(const Batch& rows) {
  if (load_all_) {
    if (!loaded_) loaded_.emplace(table_, rows.fields(), select_, result_, context_);
    return loaded_->find(rows);
  }
  Matches matches = cache_ ? cache_->find(rows, lookup_) : lookup_.find(rows);
  context_.count(Counter::Input, std::count(matches.states.begin(), matches.states.end(), Match::Found));
  return matches;
}

}
