#include "trans/outlet.h"

#include <algorithm>
#include <ctime>

#include "trans/partition.h"

namespace samovar {
namespace {

/// Rows that come further apart than this are sent on singly.
constexpr std::int64_t longest_delay_ms = 10;

std::int64_t coarse_milliseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

}

Outlet::Outlet(Port& port, Sender sender, std::vector<OutgoingHop*> hops, Spread spread,
               std::span<const RowListener> listeners, LiveCounters* counters)
    : port_(&port),
      sender_(sender),
      hops_(std::move(hops)),
      spread_(spread),
      listeners_(listeners),
      counters_(counters) {
  for (const OutgoingHop* hop : hops_) {
    if (hop->partitioning == nullptr) plain_.insert(plain_.end(), hop->row_sets.begin(), hop->row_sets.end());
  }
  if (spread == Spread::First && !plain_.empty()) plain_.resize(1);
}

void Outlet::hand_over(Port& port) {
  port_ = &port;
  for (const OutgoingHop* hop : hops_) {
    for (RowSet* row_set : hop->row_sets) row_set->set_producer(port.waiter);
  }
}

void Outlet::announce(const Layout& layout) {
  if (layout_) return;
  layout_ = layout;
  for (const OutgoingHop* hop : hops_) {
    if (hop->has_own_layout && spread_ != Spread::First) continue;
    for (RowSet* row_set : hop->row_sets) row_set->announce(layout);
  }
}

void Outlet::put(const Batch& batch) {
  port_->stop.check();
  flush();
  show(batch);
  send(batch);
}

void Outlet::put_unseen(const Batch& batch) {
  port_->stop.check();
  flush();
  send(batch);
}

void Outlet::show(const Batch& batch) const {
  if (batch.empty()) return;
  for (const RowListener& listener : listeners_) listener(sender_.copy, batch);
}

void Outlet::put_row(const Row& row) {
  port_->stop.check();
  if (!layout_) fail(ErrorKind::Failure, "a row was put before its layout was announced");
  if (!collected_) collected_.emplace(layout_);
  collected_->append(row);
  if (collected_->rows() >= sender_.batch_rows || coarse_milliseconds() - last_flush_ms_ > longest_delay_ms) flush();
}

void Outlet::flush() {
  if (!collected_ || collected_->rows() == 0) return;
  const Batch batch = collected_->finish();
  show(batch);
  send(batch);
  last_flush_ms_ = coarse_milliseconds();
}

void Outlet::send(const Batch& batch) {
  if (batch.layout()) announce(batch.layout());
  if (batch.rows() <= sender_.batch_rows) {
    if (!batch.empty()) route(batch);
    return;
  }
  const std::size_t parts = (batch.rows() + sender_.batch_rows - 1) / sender_.batch_rows;
  for (std::size_t part = 0; part < parts; ++part) {
    const std::size_t first = batch.rows() * part / parts;
    route(batch.slice(first, batch.rows() * (part + 1) / parts - first));
  }
}

void Outlet::route(const Batch& batch) {
  if (counters_ != nullptr) counters_->passed_on += static_cast<std::int64_t>(batch.rows());
  if (hops_.empty() && counters_ != nullptr) counters_->written += static_cast<std::int64_t>(batch.rows());
  for (const OutgoingHop* hop : hops_) {
    if (hop->partitioning != nullptr) partition(batch, *hop);
  }
  if (spread_ == Spread::Distribute && plain_.size() > 1) {
    distribute(batch);
  } else {
    deliver(batch, plain_);
  }
}

void Outlet::partition(const Batch& batch, const OutgoingHop& hop) {
  if (hop.partitioning->method == Partitioning::Method::Mirror) return deliver(batch, hop.row_sets);
  const Column& key = batch.column(batch.fields().index_of(hop.partitioning->field));
  const std::vector<Selection> rows = partition_rows(key, hop.row_sets.size(), sender_.conventions);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (!rows[index].empty()) deliver(filter(batch, rows[index]), {&hop.row_sets[index], 1});
  }
}

void Outlet::distribute(const Batch& batch) {
  Selection rows;
  for (std::size_t first = 0; first < std::min(plain_.size(), batch.rows()); ++first) {
    rows.clear();
    for (std::size_t row = first; row < batch.rows(); row += plain_.size())
      rows.push_back(static_cast<std::uint32_t>(row));
    // All targets pin the same buffers, so compacting their shares would free nothing.
    deliver(gather(batch, rows), {&plain_[(turn_ + first) % plain_.size()], 1});
  }
  turn_ = (turn_ + batch.rows()) % plain_.size();
}

void Outlet::deliver(const Batch& batch, std::span<RowSet* const> row_sets) {
  if (row_sets.empty()) return;
  const std::size_t bytes = batch.memory();
  for (RowSet* row_set : row_sets) {
    row_set->announce(batch.layout());
    row_set->put(batch, bytes);
    if (counters_ != nullptr) counters_->written += static_cast<std::int64_t>(batch.rows());
  }
}

}
