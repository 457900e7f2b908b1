#pragma once

#include "automation/server/descriptor.h"
#include "automation/settings.h"

namespace samovar::automation {

/// Keeps a second server off the same folders. The kernel releases it, so the file that is left blocks nothing.
class SiteLock {
 public:
  /// Waits a moment for a server that has just died, then throws an Invalid error.
  explicit SiteLock(const Settings& settings);
  static bool is_held(const Settings& settings);

  int descriptor() const { return file_.get(); }

 private:
  Descriptor file_;
};

}
