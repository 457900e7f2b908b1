#pragma once

#include <map>
#include <string>

namespace samovar::xml {

/// Keeps what was compiled from the last few texts or file names.
template <class Compiled>
class Recent {
 public:
  template <class Compile>
  const Compiled& get(const std::string& key, const Compile& compile) {
    if (const auto known = known_.find(key); known != known_.end()) return known->second;
    if (known_.size() >= 32) known_.clear();
    return known_.emplace(key, compile()).first->second;
  }

 private:
  std::map<std::string, Compiled> known_;
};

}
