#include "keyed/row_cache.h"

#include <array>

namespace samovar::database {

KeyEncoder exact_keys(const RowMeta& fields, const std::vector<std::size_t>& indexes, const Conventions& conventions) {
  std::vector<ValueMeta> rules;
  rules.reserve(indexes.size());
  for (const std::size_t index : indexes) rules.push_back({.type = fields[index].type});
  return {fields, indexes, rules, conventions};
}

/// Appends the remembered values to `parts`, and notes where among all their rows each is.
void RowCache::collect(const Selection& ids, std::vector<Batch>& parts, Selection& positions) const {
  std::uint32_t position = parts.empty() ? 0 : parts.front().rows();
  std::uint32_t first = 0;
  for (const Batch& chunk : chunks_) {
    Selection rows;
    for (std::size_t row = 0; row < ids.size(); ++row) {
      if (ids[row] < first || ids[row] - first >= chunk.rows()) continue;
      rows.push_back(ids[row] - first);
      positions[row] = position++;
    }
    if (!rows.empty()) parts.push_back(gather(chunk, rows));
    first += chunk.rows();
  }
}

Matches RowCache::find(const Batch& rows, Lookup& lookup) {
  const Column keys = encoder_.encode(rows);
  const Selection ids = keys_.find(keys.cells<Text>());
  Selection positions(rows.rows());
  Selection asked;
  KeyTable unknown;
  for (std::uint32_t row = 0; row < ids.size(); ++row) {
    if (ids[row] != no_row) continue;
    positions[row] = unknown.insert(keys.cells<Text>()[row]);
    if (positions[row] == asked.size()) asked.push_back(row);
  }
  const Matches fresh = asked.empty() ? Matches() : lookup.find(gather(rows, asked));
  std::vector<Batch> parts(asked.empty() ? 0 : 1, fresh.values);
  collect(ids, parts, positions);

  Matches matches{
      gather(parts.size() == 1 ? parts[0] : concat(parts), positions), std::vector(rows.rows(), Match::Remembered), {}};
  std::vector<const RowError*> errors(asked.size());
  for (const RowError& error : fresh.errors.list()) errors[error.row] = &error;
  Selection found;
  for (std::uint32_t row = 0; row < ids.size(); ++row) {
    if (ids[row] != no_row) continue;
    const std::uint32_t at = positions[row];
    if (errors[at] != nullptr) matches.errors.add(row, errors[at]->field, errors[at]->message);
    if (asked[at] == row || !fresh.has(at)) matches.states[row] = fresh.states[at];
    if (matches.states[row] == Match::Found && errors[at] == nullptr) found.push_back(row);
  }
  add_keys(keys, matches.values, found);
  return matches;
}

void RowCache::add(const Batch& rows, const Batch& values, const Selection& which) {
  if (!which.empty()) add_keys(encoder_.encode(rows), values, which);
}

void RowCache::add_keys(const Column& keys, const Batch& values, const Selection& which) {
  if (which.empty()) return;
  // Merging chunks copies them. Whatever the budget, a little is kept.
  constexpr std::size_t least_bytes = std::size_t{4} << 20;
  const std::size_t bytes = 2 * (keys_.memory() + chunk_bytes_);
  if ((size_ > 0 && keys_.size() >= 2 * size_) || (bytes > least_bytes && !reservation_.try_resize(bytes))) {
    keys_ = {};
    chunks_.clear();
    chunk_bytes_ = 0;
    reservation_.resize(0);
  }
  Selection added;
  for (const std::uint32_t row : which) {
    const std::size_t known = keys_.size();
    if (keys_.insert(keys.cells<Text>()[row]) == known) added.push_back(row);
  }
  Batch chunk = compact(gather(values, added));
  for (; !chunks_.empty() && chunks_.back().rows() <= 2 * chunk.rows(); chunks_.pop_back()) {
    chunk_bytes_ -= std::min(chunk_bytes_, chunks_.back().memory());
    chunk = concat(std::array{chunks_.back(), chunk});
  }
  chunk_bytes_ += chunk.memory();
  chunks_.push_back(std::move(chunk));
}

}
