#pragma once

#include <optional>
#include <vector>

#include "samovar/sdk/streams.h"
#include "samovar/trans.h"
#include "trans/port.h"
#include "trans/row_set.h"

namespace samovar {

/// One hop as a sending copy sees it.
struct OutgoingHop {
  std::size_t target = 0;
  std::vector<RowSet*> row_sets;               ///< By the target's copy; just one if the hop stays in its lane.
  const Partitioning* partitioning = nullptr;  ///< Set if this hop partitions its rows.
  bool has_own_layout = false;                 ///< The step's main layout is not announced on it.
};

/// Routes a step copy's rows over some of its hops.
class Outlet final : public Output {
 public:
  /// How rows go to hops that do not partition: in turn, to all, or to a named target's first copy.
  enum class Spread { Distribute, Copy, First };

  /// What all of a copy's outlets share.
  struct Sender {
    std::size_t copy;
    std::size_t batch_rows;
    const Conventions& conventions;
  };

  /// With `counters`, counts each row as written once for each row set that gets it, and once if there is none.
  Outlet(Port& port, Sender sender, std::vector<OutgoingHop*> hops, Spread spread,
         std::span<const RowListener> listeners, LiveCounters* counters);

  void put(const Batch& batch) override;
  /// The two halves of `put`: telling the listeners, and routing.
  void show(const Batch& batch) const;
  void put_unseen(const Batch& batch);
  void put_row(const Row& row) override;
  void announce(const Layout& layout) override;
  /// Sends the rows that `put_row` has collected.
  void flush();

  /// Moves the stream to another step copy's thread.
  void hand_over(Port& port);
  const std::vector<OutgoingHop*>& hops() const { return hops_; }

 private:
  void send(const Batch& batch);
  void route(const Batch& batch);
  void partition(const Batch& batch, const OutgoingHop& hop);
  void distribute(const Batch& batch);
  void deliver(const Batch& batch, std::span<RowSet* const> row_sets);

  Port* port_;
  Sender sender_;
  std::vector<OutgoingHop*> hops_;
  Spread spread_;
  std::span<const RowListener> listeners_;
  LiveCounters* counters_;
  std::vector<RowSet*> plain_;  ///< Of the hops that do not partition, in the order of their turns.
  std::size_t turn_ = 0;
  Layout layout_;
  std::optional<BatchBuilder> collected_;
  std::int64_t last_flush_ms_ = 0;
};

}
