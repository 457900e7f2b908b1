#pragma once

#include <vector>

#include "samovar/sdk/step.h"

namespace samovar {

/// A step that passes on some streams one after another, each to its end.
class InTurn : public Step {
 public:
  using Step::Step;
  std::optional<RowMeta> bind(Binding& binding) override;
  void run(Streams& streams) override;

 protected:
  virtual std::vector<InfoStep> turns() const = 0;
};

}
