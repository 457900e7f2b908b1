#pragma once

#include "samovar/sdk/step.h"

namespace samovar {

/// A step that adds fields to each row without looking at it, or writes one row if it has no input hop.
class GeneratingStep : public Step {
 public:
  using Step::Step;

  void run(Streams& streams) override {
    if (!context().has_input()) streams.put(Batch(output_layout(), generate(1), 1));
    while (const auto batch = streams.take()) streams.put(batch->extended(output_layout(), generate(batch->rows())));
  }

 protected:
  /// The added columns.
  virtual std::vector<Column> generate(std::size_t rows) = 0;
};

}
