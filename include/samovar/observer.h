#pragma once

#include <memory>

#include "samovar/execution.h"

namespace SAMOVAR_API samovar {

class Context;

/// Follows a run and all its sub-flows. Calls come on the threads that start and end them, also at the same time. What
/// is passed lives from the first call of a pair until the second has returned. A call that throws fails its flow.
class RunObserver {
 public:
  virtual ~RunObserver() = default;

  /// A Trans is not yet prepared, so listeners can still be added.
  virtual void flow_begins(Execution& flow) = 0;
  virtual void flow_ends(Execution& flow, const Result& result) = 0;
  virtual void entry_begins(const Context& entry) = 0;
  virtual void entry_ends(const Context& entry, const Result& result) = 0;
};

/// Before the run starts. The observer outlives it.
void set_observer(Execution& run, RunObserver& observer);
/// That of the run's root, or null.
RunObserver* observer_of(Execution& run);

}
