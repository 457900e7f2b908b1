#include "samovar/sdk/batch_store.h"

#include "samovar/sdk/gather.h"

namespace samovar {

Batch retainable(const Batch& batch) {
  constexpr std::size_t tolerated_excess = 6;
  std::size_t cell_bytes = 0;
  for (const Column& column : batch.columns()) cell_bytes += cell_size(column.stored().type()) * batch.rows();
  return batch.memory() > tolerated_excess * cell_bytes ? compact(batch) : batch;
}

std::size_t retained_bytes(const Batch& batch) {
  constexpr std::size_t bookkeeping = 320;
  return batch.memory() + (batch.columns().size() + 1) * bookkeeping;
}

void BatchStore::add(const Batch& batch) {
  if (batch.empty()) return;
  Entry entry;
  entry.batch = retainable(batch);
  entry.reserved = retained_bytes(entry.batch);
  if (!reservation_.try_grow(entry.reserved)) {
    if (!file_) file_.emplace(budget_);
    entry = {{}, 0, file_->write(entry.batch)};
  }
  entries_.push_back(std::move(entry));
  rows_ += batch.rows();
}

Batch BatchStore::at(std::size_t index) const {
  const Entry& entry = entries_[index];
  return file_ && entry.batch.empty() ? file_->read(entry.ticket) : entry.batch;
}

std::optional<Batch> BatchStore::take() {
  if (empty()) return std::nullopt;
  Batch oldest = at(0);
  drop_oldest();
  return oldest;
}

void BatchStore::clear() {
  while (!empty()) drop_oldest();
}

void BatchStore::drop_oldest() {
  const Entry& entry = entries_.front();
  reservation_.resize(reservation_.size() - entry.reserved);
  rows_ -= entry.batch.rows() + entry.ticket.rows;
  entries_.pop_front();
  if (empty()) file_.reset();
}

}
