#pragma once

#include <memory>
#include <optional>

#include "samovar/sdk/context.h"
#include "samovar/sdk/keys.h"

namespace SAMOVAR_API samovar {

/// The positions of the keys in ascending order; equal keys keep their order.
Selection sort_order(std::span<const Text> keys);

/// A stable sort of any number of rows. It works on the pool while rows arrive, and spills what the run's memory budget
/// does not hold. Lazy columns stay lazy. For one thread.
class Sorter {
 public:
  Sorter(StepContext& context, KeyEncoder keys);
  ~Sorter();

  /// All batches have the fields that the encoder was made for. This or a later call throws if a key does not convert.
  void add(const Batch& batch);
  /// The next rows in order. Once it has been called, no rows may be added until it returns nothing; then the sorter is
  /// empty and can be used again.
  std::optional<Batch> take();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}
