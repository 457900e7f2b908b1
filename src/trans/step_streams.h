#pragma once

#include <list>
#include <map>

#include "trans/error_hop.h"
#include "trans/inlet.h"
#include "trans/plan.h"

namespace samovar {

/// Who watches a step's rows.
struct Listeners {
  std::vector<RowListener> rows;
  std::vector<ErrorListener> error_rows;
  std::vector<LayoutListener> layouts;
};

/// All the hops of one step copy, as its step sees them.
class StepStreams final : public Streams, public Binding {
 public:
  struct Owner {
    const TransMeta& trans;
    const StepPlan& plan;
    StepContext& context;
    Port& port;
    LiveCounters& counters;
    const Listeners& listeners;
    bool safe_mode;
  };

  explicit StepStreams(const Owner& owner);

  // For the engine, in this order.

  void add_input(std::size_t source, RowSet& row_set);
  void add_hop(OutgoingHop hop);
  /// When all hops have been added.
  void finish_wiring();
  bool has_input() const { return !main_input_.row_sets().empty(); }
  const std::list<OutgoingHop>& hops() const { return hops_; }
  bool is_source() const { return !has_input() && info_inputs_.empty(); }
  void settle_layouts();
  /// After binding. Null leaves it to the step.
  void announce_bound(const Layout& output);
  /// For a step that could not bind: whether it was asked to handle a row, or is a source.
  bool gets_a_row();
  void flush();
  /// Steps of an embedded run will write to this step's hops, so it no longer flushes them.
  void lend_outputs() { has_lent_outputs_ = true; }
  /// Closes the outgoing hops and abandons the incoming ones.
  void finish();

  /// Takes over an end of a hop from a step of the parent run, and finishes it with this step.
  void adopt(Input& input);
  void adopt(Output& output);

  const Layout& layout() const override { return main_input_.layout(); }
  std::optional<Batch> take() override;
  bool is_ready() const override { return main_input_.is_ready(); }
  void put(const Batch& batch) override { main_output_->put(batch); }
  void put_row(const Row& row) override { main_output_->put_row(row); }
  void announce(const Layout& layout) override;
  Input& info(const InfoStep& step) override { return info_inputs_.at(info_source(step)); }
  std::vector<Input*> inputs() override;
  Output* target(const TargetStep& step) override;
  void put_routed(const Batch& batch, const std::vector<Route>& routes) override;
  void screen(const Batch& input, const RowErrors& errors, const std::function<void(const Selection&)>& act) override {
    screen_out(input, errors.first_per_row(), act);
  }
  /// `failed` is in row order, and each of its entries is one rejection.
  void screen_out(const Batch& input, std::span<const RowError> failed,
                  const std::function<void(const Selection&)>& act);
  void reject(const Batch& input, const RowError& error) override;

  const RowMeta& input() const override { return *layout(); }
  const RowMeta& info(const InfoStep& step) const override { return *info_inputs_.at(info_source(step)).layout(); }
  void set_target_layout(const TargetStep& step, Layout layout) override;
  void set_rejected_layout(Layout layout) override { rejected_layout_ = std::move(layout); }

 private:
  Inlet make_inlet(bool layout_is_used = true) const;
  Outlet make_outlet(std::vector<OutgoingHop*> hops, Outlet::Spread spread, bool for_errors = false) const;
  std::size_t info_source(const InfoStep& step) const;
  /// Null if no hop leads there.
  Outlet* outlet_to(std::size_t step);

  Owner owner_;
  Inlet main_input_;
  std::map<std::size_t, Inlet> info_inputs_;
  std::list<Inlet> single_inputs_;
  std::vector<RowSet*> incoming_;
  std::list<OutgoingHop> hops_;
  std::optional<Outlet> main_output_;
  std::optional<Outlet> error_output_;
  std::map<std::size_t, Outlet> target_outputs_;
  std::vector<Outlet*> adopted_outputs_;
  std::optional<ErrorHop> error_hop_;
  bool has_lent_outputs_ = false;
  Layout output_layout_;
  Layout rejected_layout_;
};

}
