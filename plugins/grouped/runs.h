#pragma once

#include "samovar/expr/aggregate.h"
#include "samovar/sdk/keys.h"

namespace samovar::grouped {

/// Receives the runs of consecutive equal keys as groups, several at a time.
class RunConsumer {
 public:
  virtual ~RunConsumer() = default;

  /// The groups ascend from 0, which may go on from the previous call.
  virtual void add(const Batch& rows, Groups groups) = 0;
  /// All groups so far are whole, and the next will be 0 again. `last_rows` has one row for each.
  virtual void complete(const Batch& last_rows) = 0;
};

/// The state of `split_runs`.
class RunSplitter {
 public:
  explicit RunSplitter(RunConsumer& consumer) : consumer_(consumer) {}

  void add(const Batch& batch, const Column& keys);
  /// Closes the open run, and says whether there was one.
  bool close();

 private:
  RunConsumer& consumer_;
  RunFinder finder_;
  std::optional<Batch> last_row_;
};

/// Hands every batch of `source`, an Input or a Sorter, to the consumer. Says whether there was a row.
template <class Source>
bool split_runs(Source& source, const KeyEncoder& keys, RunConsumer& consumer) {
  RunSplitter splitter(consumer);
  while (const std::optional<Batch> batch = source.take()) splitter.add(*batch, keys.encode(*batch));
  return splitter.close();
}

}
