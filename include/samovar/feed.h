#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "samovar/trans.h"

namespace SAMOVAR_API samovar {

class Context;

/// Where an Injector step pulls the host's rows from. It is used on that step's thread, and destroyed when the step
/// ends, or else with the run.
class RowSource {
 public:
  virtual ~RowSource() = default;

  /// Called once while the run is prepared, with the fields that the step lists. Returns those of the rows.
  virtual RowMeta open(const RowMeta& listed) = 0;
  /// Empty at the end. A wait in here should end on Context::on_stop.
  virtual std::optional<Batch> next(Context& context) = 0;
};

/// Before the run starts. Throws unless the step is an Injector without a source. One of its copies gets all the rows.
void set_row_source(Trans& trans, const std::string& step, std::unique_ptr<RowSource> source);
/// For the Injector step. Null if the host has set none, or another copy has it.
std::unique_ptr<RowSource> take_row_source(Execution& run, const std::string& step);

/// Pushes the host's rows into an Injector step. Make it before the run starts, and use it afterwards, from one thread
/// at a time. Text must be valid UTF-8.
///
/// A push waits while the run is behind, and throws a Stopped error once the step has ended; `wait` on the run says
/// why. One thread that feeds two steps should use `try_push`, since the run may need the other's rows first.
class Feed {
 public:
  /// `fields` is needed only if the step lists none.
  Feed(Trans& trans, const std::string& step, RowMeta fields = {});
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  /// Without `finish` the run fails, so that a host's exception cannot pass half an input off as whole.
  ~Feed();

  /// Known once the run is prepared.
  const Layout& layout() const;

  /// Shares the batch's columns, whose types must be those of the layout.
  void push(const Batch& batch);
  /// Collects rows until a batch is full. Throws a Data error, and adds nothing, if the row does not fit the layout.
  void push(const Row& row);
  /// False, with nothing pushed, if there was no room within the time.
  bool try_push(const Batch& batch, std::chrono::nanoseconds time);
  bool try_push(const Row& row, std::chrono::nanoseconds time);
  /// Sends on the collected rows.
  void flush();
  /// Flushes, and ends the stream.
  void finish();

 private:
  struct Queue;
  class Source;
  using Patience = std::optional<std::chrono::nanoseconds>;

  bool send(const Batch& batch, Patience time);
  bool send(const Row& row, Patience time);
  bool send_collected(Patience time);

  std::shared_ptr<Queue> queue_;
  std::size_t batch_rows_;
  std::optional<BatchBuilder> collected_;
};

}
