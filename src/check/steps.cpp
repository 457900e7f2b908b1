#include <algorithm>
#include <map>

#include "check/findings.h"
#include "samovar/sdk/strings.h"
#include "value/no_fields.h"

namespace samovar {
namespace {

using Kind = Problem::Kind;

/// What is known of the rows on a hop.
struct Stream {
  Layout layout{};           ///< Null if only a run can tell.
  bool may_be_dead = false;  ///< It is a branch that no row need take.
};

/// Their listed fields describe what a caller is expected to pass, but the caller's own fields come through.
bool takes_callers_fields(const StepMeta& step) { return step.type == "MappingInput" || step.type == "RowsFromResult"; }

/// Such a step does without a target that it cannot reach.
bool is_executor(const StepMeta& step) { return step.type.ends_with("Executor"); }

bool have_same_names(const RowMeta& a, const RowMeta& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](const ValueMeta& x, const ValueMeta& y) { return equals_ignoring_case(x.name, y.name); });
}

/// Constructs and binds one step. Where a layout is unknown it offers one without fields, and remembers that it did.
class StepCheck final : private Binding {
 public:
  /// `streams` has one for each hop; those that lead here are settled.
  StepCheck(const TransMeta& trans, const StepPlan& plan, std::vector<Stream>& streams, Findings& findings)
      : trans_(trans), plan_(plan), streams_(streams), findings_(findings) {}

  void run(IdleRun& run) {
    gather_inputs();
    IdleContext context(run, plan_.name(),
                        {.trans = &trans_,
                         .copies = plan_.copies,
                         .partition_id = plan_.partition_ids.empty() ? "" : plan_.partition_ids.front(),
                         .has_input = first_sender_ != nullptr,
                         .has_error_hop = plan_.error_handling != nullptr});
    check_common_options(plan_.meta->xml, context, findings_);
    check_placement(trans_, plan_, findings_);
    check_targets();
    std::unique_ptr<Step> step;
    if (findings_.attempt(true, Kind::Option, [&] { step = plan_.type->create(plan_.settings.get(), context); })) {
      may_be_dead_ |= first_sender_ == nullptr && dynamic_cast<const BatchStep*>(step.get()) != nullptr;
      findings_.attempt(!may_be_dead_, Kind::Field, [&] { bind(*step); });
    }
    settle_outputs(context);
  }

 private:
  void gather_inputs() {
    for (std::size_t index = 0; index < streams_.size(); ++index) {
      const Hop& hop = trans_.hops()[index];
      if (hop.to != plan_.index) continue;
      if (std::find(plan_.info_steps.begin(), plan_.info_steps.end(), hop.from) != plan_.info_steps.end()) {
        infos_[hop.from] = streams_[index].layout;
      } else {
        add_input(trans_.steps()[hop.from], streams_[index]);
      }
    }
  }

  void add_input(const StepMeta& sender, const Stream& stream) {
    if (first_sender_ == nullptr) {
      first_sender_ = &sender;
      input_ = stream.layout;
      may_be_dead_ = stream.may_be_dead;
      return;
    }
    may_be_dead_ &= stream.may_be_dead;
    if (input_ && stream.layout && have_same_names(*input_, *stream.layout)) return;
    if (input_ && stream.layout && !plan_.type->traits.mixed_layouts) {
      findings_.warn(Kind::Mistake, fmt::format("rows are merged by position, but {} sends ({}) and {} sends ({})",
                                                quote(first_sender_->name), input_->describe(), quote(sender.name),
                                                stream.layout->describe()));
    }
    input_ = nullptr;  // that of whichever has rows first
  }

  void check_targets() {
    for (const std::size_t target : plan_.target_steps) {
      const auto leads_there = [&](const Hop& hop) { return hop.from == plan_.index && hop.to == target; };
      if (std::any_of(trans_.hops().begin(), trans_.hops().end(), leads_there)) continue;
      findings_.add(!may_be_dead_ && !is_executor(*plan_.meta), Kind::Graph,
                    fmt::format("it sends rows to the step {}, but no enabled hop leads there",
                                quote(trans_.steps()[target].name)));
    }
  }

  void bind(Step& step) {
    std::optional<RowMeta> fields;
    try {
      fields = step.bind(*this);
    } catch (const Error& error) {
      target_layouts_.clear();
      if (is_guessing_ && error.kind() != ErrorKind::Unsupported) return;
      if (dynamic_cast<const NoFieldsError*>(&error) != nullptr) findings_.warn(Kind::Field, error.cause());
      throw;
    }
    if (is_guessing_ || takes_callers_fields(*plan_.meta)) return target_layouts_.clear();
    const auto has_open_name = [](const ValueMeta& field) { return has_unset_variable(field.name); };
    if (fields && std::none_of(fields->begin(), fields->end(), has_open_name))
      output_ = make_layout(std::move(*fields));
  }

  void settle_outputs(const StepContext& context) {
    for (std::size_t index = 0; index < streams_.size(); ++index) {
      const Hop& hop = trans_.hops()[index];
      if (hop.from != plan_.index) continue;
      const auto own = target_layouts_.find(hop.to);
      const bool is_chosen = std::count(plan_.target_steps.begin(), plan_.target_steps.end(), hop.to) > 0;
      streams_[index] = hop.to == plan_.error_target
                            ? Stream{error_layout(context), true}
                            : Stream{own != target_layouts_.end() ? own->second : output_, may_be_dead_ || is_chosen};
    }
  }

  Layout error_layout(const StepContext& context) const {
    const Layout& usual = first_sender_ != nullptr ? input_ : output_;
    if (!output_ || !usual) return {};
    RowMeta fields = rejected_ ? *rejected_ : *usual;
    const ErrorHandling& handling = *plan_.error_handling;
    for (const std::string* name :
         {&handling.count_field, &handling.description_field, &handling.fields_field, &handling.codes_field}) {
      if (name->empty()) continue;
      fields.add(
          {.name = context.expand({*name}), .type = name == &handling.count_field ? Type::Integer : Type::String});
    }
    return make_layout(std::move(fields));
  }

  const RowMeta& known_or_empty(const Layout& layout) const {
    is_guessing_ |= !layout;
    return layout ? *layout : no_fields_;
  }

  const RowMeta& input() const override { return first_sender_ != nullptr ? known_or_empty(input_) : no_fields_; }

  const RowMeta& info(const InfoStep& step) const override {
    const auto found = infos_.find(trans_.find_step(step.name).value_or(trans_.steps().size()));
    if (found != infos_.end()) return known_or_empty(found->second);
    const std::string message =
        fmt::format("it reads from the step {}, but no enabled hop comes from there", quote(step.name));
    findings_.add(!may_be_dead_, Kind::Graph, message);
    throw Error(ErrorKind::Invalid, message);
  }

  void set_target_layout(const TargetStep& step, Layout layout) override {
    if (const auto target = trans_.find_step(step.name)) target_layouts_[*target] = std::move(layout);
  }
  void set_rejected_layout(Layout layout) override { rejected_ = std::move(layout); }

  const TransMeta& trans_;
  const StepPlan& plan_;
  std::vector<Stream>& streams_;
  Findings& findings_;

  RowMeta no_fields_;
  const StepMeta* first_sender_ = nullptr;
  Layout input_, output_, rejected_;
  std::map<std::size_t, Layout> infos_, target_layouts_;
  bool may_be_dead_ = false;
  mutable bool is_guessing_ = false;
};

/// The steps that run, each after all that lead to it.
std::vector<std::size_t> upstream_first(const TransMeta& trans) {
  std::vector<std::size_t> waiting_for(trans.steps().size());
  for (const Hop& hop : trans.hops()) ++waiting_for[hop.to];
  std::vector<std::size_t> order;
  for (std::size_t step = 0; step < waiting_for.size(); ++step) {
    if (trans.steps()[step].runs && waiting_for[step] == 0) order.push_back(step);
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const Hop& hop : trans.hops()) {
      if (hop.from == order[next] && --waiting_for[hop.to] == 0) order.push_back(hop.to);
    }
  }
  return order;
}

}

void check_steps(IdleRun& run, const TransMeta& trans, std::vector<Problem>& problems) {
  std::vector<Stream> streams(trans.hops().size());
  for (const std::size_t index : upstream_first(trans)) {
    Findings findings(problems, trans.steps()[index].name);
    findings.attempt(true, Kind::Option, [&] {
      const StepPlan plan = plan_step(trans, index, run.engine().registry(), run.variables());
      StepCheck(trans, plan, streams, findings).run(run);
    });
  }
}

}
