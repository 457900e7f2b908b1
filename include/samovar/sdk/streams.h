#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "samovar/batch.h"
#include "samovar/sdk/gather.h"
#include "samovar/sdk/options.h"

namespace SAMOVAR_API samovar {

/// Rows coming in. For the step's own thread; it throws Interrupted when the run stops.
class Input {
 public:
  virtual ~Input() = default;

  /// Known before any row, and even if none comes. Without a hop it has no fields.
  virtual const Layout& layout() const = 0;
  /// Waits for the next batch, which has rows and this layout. Empty at the end.
  virtual std::optional<Batch> take() = 0;
  /// Whether `take` would return without waiting. A step that holds back finished work sends it on when this is false.
  virtual bool is_ready() const = 0;
};

/// Rows going out. For the step's own thread; it blocks while the hop is full, and throws Interrupted on a stop.
class Output {
 public:
  virtual ~Output() = default;

  /// Takes a batch of any size, also an empty one.
  virtual void put(const Batch& batch) = 0;
  /// Collects rows in the announced layout. They go on when a batch is full, the step is about to wait, or rows are
  /// slow to come.
  virtual void put_row(const Row& row) = 0;
  /// Tells the next steps the layout, if `Step::bind` could not. The first `put` does that too.
  virtual void announce(const Layout& layout) = 0;
};

/// A step copy's hops. As an Input it merges all incoming hops but the info streams, by position and in no fixed
/// order. As an Output it distributes, copies or partitions over all outgoing hops but the error hop.
class Streams : public Input, public Output {
 public:
  /// The rows of all copies of that step. Throws if no enabled hop comes from it.
  virtual Input& info(const InfoStep& step) = 0;
  /// The hops that `take` merges, one Input for each sending copy, for steps that read them apart.
  virtual std::vector<Input*> inputs() = 0;
  /// Null if the name is empty or no step has it. Throws if the step exists but no enabled hop leads to it.
  virtual Output* target(const TargetStep& step) = 0;

  struct Route {
    Output* to;      ///< A target, or these streams.
    Selection rows;  ///< Ascending.
  };
  /// Puts each route's rows of the batch. Listeners see them in the batch's order, not route by route.
  virtual void put_routed(const Batch& batch, const std::vector<Route>& routes) = 0;

  /// Sends the failed rows of `input`, the batch last taken, down the error hop, and calls `act` with the other rows.
  /// With no error hop, or past one of its limits, `act` gets only the rows before that point, and this then throws.
  virtual void screen(const Batch& input, const RowErrors& errors,
                      const std::function<void(const Selection& good)>& act) = 0;
  /// `screen` for a step with one output row for each input row: puts the good rows of `output`.
  void put_screened(const Batch& output, const Batch& input, const RowErrors& errors);
  /// Sends one row of `input`, the batch last taken, down the error hop. Throws if there is none or a limit is passed.
  virtual void reject(const Batch& input, const RowError& error) = 0;
};

/// The layouts that a step binds to.
class Binding {
 public:
  virtual ~Binding() = default;

  /// Without a hop it has no fields.
  virtual const RowMeta& input() const = 0;
  /// Throws if no enabled hop comes from that step.
  virtual const RowMeta& info(const InfoStep& step) const = 0;

  /// For a target that gets other fields than `bind` returns. Null leaves it to Output::announce.
  virtual void set_target_layout(const TargetStep& step, Layout layout) = 0;
  /// The fields of rejected rows, if not the input's (or, in a step without input, the output's).
  virtual void set_rejected_layout(Layout layout) = 0;
};

}
