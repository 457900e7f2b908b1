#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace samovar {

/// Where the engine's contexts keep their activities.
struct ActivityBoard {
  virtual ~ActivityBoard() = default;

  mutable std::mutex activities_mutex;
  mutable std::vector<std::weak_ptr<const std::string>> activities;
};

}
