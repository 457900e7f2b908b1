#pragma once

#include "key_merge.h"
#include "samovar/sdk/step.h"

namespace samovar {

/// What Merge join and Multiway merge join have in common: among equal keys, every combination of the streams' rows.
class SortedJoin : public Step {
 public:
  using Step::Step;
  std::optional<RowMeta> bind(Binding& binding) override;
  void run(Streams& streams) override;

 protected:
  struct Plan {
    std::vector<MergeSource> sources;
    /// For each source, whether a key that it lacks gives no rows, rather than nulls.
    std::vector<bool> required;
    bool first_changes_fastest = false;
  };
  virtual Plan plan() const = 0;

 private:
  class Walk;
  Plan plan_;
  std::vector<KeyEncoder> keys_;
};

}
