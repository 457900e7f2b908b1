#pragma once

#include <unistd.h>

#include <string>
#include <utility>

#include "samovar/error.h"

namespace samovar::automation {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  /// Takes a system call's result, and throws an Io error about `action` if it failed.
  Descriptor(long result, const std::string& action) : number_(static_cast<int>(result)) {
    if (result < 0) fail_with_errno(action);
  }
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int get() const { return number_; }

 private:
  int number_ = -1;
};

}
