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

/// Finds the runs of equal values in some fields. It encodes keys only where the cells change, which in long runs is
/// rare.
class RunKeys {
 public:
  /// `keys` encodes the fields at `indexes`.
  RunKeys(KeyEncoder keys, std::vector<std::size_t> indexes) : keys_(std::move(keys)), indexes_(std::move(indexes)) {}

  /// As RunFinder::starts.
  Selection starts(const Batch& batch);

 private:
  KeyEncoder keys_;
  std::vector<std::size_t> indexes_;
  RunFinder finder_;
};

/// The state of `split_runs`.
class RunSplitter {
 public:
  explicit RunSplitter(RunConsumer& consumer) : consumer_(consumer) {}

  void add(const Batch& batch, const Selection& starts);
  /// Closes the open run, and says whether there was one.
  bool close();

 private:
  RunConsumer& consumer_;
  std::optional<Batch> last_row_;
};

/// Hands every batch of `source`, an Input or a Sorter, to the consumer. Says whether there was a row.
template <class Source>
bool split_runs(Source& source, RunKeys keys, RunConsumer& consumer) {
  RunSplitter splitter(consumer);
  while (const std::optional<Batch> batch = source.take()) splitter.add(*batch, keys.starts(*batch));
  return splitter.close();
}

}
