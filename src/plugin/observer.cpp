#include "samovar/observer.h"

namespace samovar {
namespace {

RunObserver*& slot_of(Execution& root) { return *root.shared<RunObserver*>("observer"); }

}

void set_observer(Execution& run, RunObserver& observer) { slot_of(run) = &observer; }
RunObserver* observer_of(Execution& run) { return slot_of(run.root()); }

}
