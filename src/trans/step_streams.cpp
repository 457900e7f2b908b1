#include "trans/step_streams.h"

#include <algorithm>
#include <numeric>

namespace samovar {

StepStreams::StepStreams(const Owner& owner)
    : owner_(owner),
      main_input_(make_inlet(!owner.plan.type->traits.mixed_layouts || owner.safe_mode ||
                             std::any_of(owner.trans.hops().begin(), owner.trans.hops().end(),
                                         [&](const Hop& hop) { return hop.from == owner.plan.index; }))) {
  owner_.port.flush = [this] { flush(); };
}

Inlet StepStreams::make_inlet(bool layout_is_used) const {
  return {owner_.port,
          owner_.counters,
          {owner_.plan.type->traits.mixed_layouts, owner_.safe_mode, layout_is_used, owner_.context.batch_rows()}};
}

Outlet StepStreams::make_outlet(std::vector<OutgoingHop*> hops, Outlet::Spread spread, bool for_errors) const {
  const StepContext& context = owner_.context;
  return {owner_.port,
          {context.copy(), context.batch_rows(), context.conventions()},
          std::move(hops),
          spread,
          for_errors ? std::span<const RowListener>() : owner_.listeners.rows,
          for_errors ? nullptr : &owner_.counters};
}

void StepStreams::add_input(std::size_t source, RowSet& row_set) {
  const std::vector<std::size_t>& info_steps = owner_.plan.info_steps;
  const bool is_info = std::find(info_steps.begin(), info_steps.end(), source) != info_steps.end();
  (is_info ? info_inputs_.try_emplace(source, make_inlet()).first->second : main_input_).add(row_set);
  incoming_.push_back(&row_set);
}

void StepStreams::add_hop(OutgoingHop hop) { hops_.push_back(std::move(hop)); }

void StepStreams::finish_wiring() {
  const StepPlan& plan = owner_.plan;
  for (auto& [source, inlet] : info_inputs_) {
    if (has_input()) inlet.count_as_lookup();
  }
  std::vector<OutgoingHop*> ordinary;
  std::vector<OutgoingHop*> for_errors;
  for (OutgoingHop& hop : hops_) (hop.target == plan.error_target ? for_errors : ordinary).push_back(&hop);
  main_output_.emplace(
      make_outlet(ordinary, plan.meta->distributes ? Outlet::Spread::Distribute : Outlet::Spread::Copy));
  if (plan.error_handling == nullptr) return;
  error_output_.emplace(make_outlet(for_errors, Outlet::Spread::Distribute, true));
  ErrorHandling handling = *plan.error_handling;
  // Kettle's limits count only the rows that take the hop, and none takes a disabled one.
  if (for_errors.empty()) handling.max_errors = handling.max_percent = "";
  error_hop_.emplace(handling, plan.type->traits.error_code, owner_.context, owner_.counters, *error_output_,
                     owner_.listeners.error_rows);
}

void StepStreams::settle_layouts() {
  main_input_.settle_layout();
  for (auto& [source, inlet] : info_inputs_) inlet.settle_layout();
}

void StepStreams::announce_bound(const Layout& output) {
  if (output) announce(output);
  const Layout& usual = has_input() ? layout() : output;
  const Layout& rejected = rejected_layout_ ? rejected_layout_ : usual;
  if (error_hop_ && rejected) error_hop_->announce(rejected);
}

void StepStreams::announce(const Layout& layout) {
  if (output_layout_) return;
  output_layout_ = layout;
  for (const LayoutListener& listener : owner_.listeners.layouts) listener(layout);
  main_output_->announce(layout);
  for (auto& [step, outlet] : target_outputs_) {
    if (!outlet.hops().front()->has_own_layout) outlet.announce(layout);
  }
}

bool StepStreams::gets_a_row() {
  if (is_source()) return true;
  if (!has_input()) {
    return std::any_of(info_inputs_.begin(), info_inputs_.end(),
                       [](auto& info) { return info.second.take().has_value(); });
  }
  for (auto& [source, inlet] : info_inputs_) {
    for (RowSet* row_set : inlet.row_sets()) row_set->abandon();
  }
  return take().has_value();
}

void StepStreams::flush() {
  if (has_lent_outputs_) return;
  main_output_->flush();
  for (auto& [step, outlet] : target_outputs_) outlet.flush();
  for (Outlet* outlet : adopted_outputs_) outlet->flush();
}

void StepStreams::finish() {
  for (const OutgoingHop& hop : hops_) {
    for (RowSet* row_set : hop.row_sets) row_set->close();
  }
  for (const Outlet* outlet : adopted_outputs_) {
    for (const OutgoingHop* hop : outlet->hops()) {
      for (RowSet* row_set : hop->row_sets) row_set->close();
    }
  }
  for (RowSet* row_set : incoming_) row_set->abandon();
}

void StepStreams::adopt(Input& input) {
  auto* streams = dynamic_cast<StepStreams*>(&input);
  Inlet& inlet = streams != nullptr ? streams->main_input_ : dynamic_cast<Inlet&>(input);
  inlet.hand_over(owner_.port);
  incoming_.insert(incoming_.end(), inlet.row_sets().begin(), inlet.row_sets().end());
}

void StepStreams::adopt(Output& output) {
  auto* streams = dynamic_cast<StepStreams*>(&output);
  adopted_outputs_.push_back(streams != nullptr ? &*streams->main_output_ : &dynamic_cast<Outlet&>(output));
  adopted_outputs_.back()->hand_over(owner_.port);
}

std::optional<Batch> StepStreams::take() {
  if (const auto breach = error_hop_ ? error_hop_->check_rows_read(nullptr) : std::nullopt) {
    throw Error(ErrorKind::Failure, breach->message);
  }
  return main_input_.take();
}

std::size_t StepStreams::info_source(const InfoStep& step) const {
  const auto source = owner_.trans.find_step(step.name);
  if (!source || !info_inputs_.contains(*source)) {
    fail(ErrorKind::Invalid, "it reads from the step {}, but no enabled hop comes from there", quote(step.name));
  }
  return *source;
}

std::vector<Input*> StepStreams::inputs() {
  std::vector<Input*> all;
  for (RowSet* row_set : main_input_.row_sets()) {
    Inlet& inlet = single_inputs_.emplace_back(make_inlet());
    inlet.add(*row_set);
    inlet.settle_layout();
    all.push_back(&inlet);
  }
  return all;
}

Outlet* StepStreams::outlet_to(std::size_t step) {
  const auto hop = std::find_if(hops_.begin(), hops_.end(), [&](const OutgoingHop& one) { return one.target == step; });
  if (hop == hops_.end()) return nullptr;
  return &target_outputs_.try_emplace(step, make_outlet({&*hop}, Outlet::Spread::First)).first->second;
}

Output* StepStreams::target(const TargetStep& step) {
  const auto index = step.name.empty() ? std::nullopt : owner_.trans.find_step(step.name);
  if (!index) return nullptr;
  Outlet* outlet = outlet_to(*index);
  if (outlet == nullptr) {
    fail(ErrorKind::Invalid, "it sends rows to the step {}, but no enabled hop leads there", quote(step.name));
  }
  if (output_layout_ && !outlet->hops().front()->has_own_layout) outlet->announce(output_layout_);
  return outlet;
}

void StepStreams::put_routed(const Batch& batch, const std::vector<Route>& routes) {
  if (!owner_.listeners.rows.empty()) {
    Selection all;
    for (const Route& route : routes) all.insert(all.end(), route.rows.begin(), route.rows.end());
    std::sort(all.begin(), all.end());
    if (!all.empty()) main_output_->show(gather(batch, all));
  }
  for (const Route& route : routes) {
    Outlet& outlet = route.to == this ? *main_output_ : dynamic_cast<Outlet&>(*route.to);
    if (!route.rows.empty()) outlet.put_unseen(filter(batch, route.rows));
  }
}

void StepStreams::set_target_layout(const TargetStep& step, Layout layout) {
  const auto index = owner_.trans.find_step(step.name);
  Outlet* outlet = index ? outlet_to(*index) : nullptr;
  if (outlet == nullptr) return;
  outlet->hops().front()->has_own_layout = true;
  if (layout) outlet->announce(layout);
}

void StepStreams::screen_out(const Batch& input, std::span<const RowError> failed,
                             const std::function<void(const Selection&)>& act) {
  std::optional<ErrorHop::Breach> breach;
  if (error_hop_) {
    breach = error_hop_->reject(input, failed);
    if (!breach) breach = error_hop_->check_rows_read(&input);
  } else if (!failed.empty()) {
    breach = {failed.front().row, failed.front().message};
  }

  Selection good(breach ? breach->row : input.rows());
  std::iota(good.begin(), good.end(), 0);
  if (!failed.empty()) {
    for (const RowError& error : failed) {
      if (error.row < good.size()) good[error.row] = no_row;
    }
    std::erase(good, no_row);
  }
  act(good);
  if (breach) throw Error(error_hop_ ? ErrorKind::Failure : ErrorKind::Data, breach->message);
}

void StepStreams::reject(const Batch& input, const RowError& error) {
  if (!error_hop_) throw Error(ErrorKind::Data, error.message);
  if (const auto breach = error_hop_->reject(input, {&error, 1})) throw Error(ErrorKind::Failure, breach->message);
}

}
