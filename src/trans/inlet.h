#pragma once

#include <vector>

#include "samovar/sdk/streams.h"
#include "trans/port.h"
#include "trans/row_set.h"

namespace samovar {

/// Reads some of a step copy's incoming row sets as one stream.
class Inlet final : public Input {
 public:
  struct Rules {
    bool mixed_layouts = false;  ///< Batches keep the layout that they were sent in.
    bool safe_mode = false;      ///< Field names and types must agree, whatever the step.
    bool layout_is_used = true;  ///< If not, it is not worth waiting for rows to settle it.
    std::size_t batch_rows = 1;
  };

  Inlet(Port& port, LiveCounters& counters, Rules rules) : port_(&port), counters_(counters), rules_(rules) {}

  void add(RowSet& row_set);
  /// Its rows serve to look others up, and are not passed on themselves.
  void count_as_lookup() { is_lookup_ = true; }
  const std::vector<RowSet*>& row_sets() const { return row_sets_; }
  /// Moves the stream to another step copy's thread.
  void hand_over(Port& port);

  /// Waits for the senders' layouts. If they disagree, it is that of the first hop which has a row: as in Kettle, a
  /// branch that stays empty does not count.
  void settle_layout();
  const Layout& layout() const override { return layout_; }
  std::optional<Batch> take() override;
  bool is_ready() const override;

 private:
  void wait_for(const RowSet& row_set, const std::function<bool()>& is_ready);
  /// Waits until the first open row set has a batch or has ended, unless that would hold anything up.
  void keep_hop_order();
  /// Empty at the end.
  std::optional<Batch> await_batch();
  /// Empty if no row set has one now.
  std::optional<Batch> take_ready();
  void sleep_until_news();
  /// Adds those that are ready, and never waits.
  Batch join_small_batches(Batch first);
  Batch conform(Batch batch, const RowSet& from) const;

  Port* port_;
  LiveCounters& counters_;
  Rules rules_;
  std::vector<RowSet*> row_sets_;
  std::vector<RowSet*> open_;
  bool is_lookup_ = false;
  std::size_t turn_ = 0;
  /// Small inputs merge in the order of their hops, as they mostly do in Kettle, so that reruns give the same rows.
  bool is_in_hop_order_ = true;
  std::optional<std::chrono::steady_clock::time_point> hop_order_ends_;
  std::optional<Batch> held_;  ///< Taken from its row set, but not joined to those before it.
  Layout layout_;
};

}
