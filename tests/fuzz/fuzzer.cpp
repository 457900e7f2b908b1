#include <cstdint>
#include <cstdlib>

#include "samovar/error.h"
#include "targets.h"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  samovar::fuzz::load_plugins();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const samovar::fuzz::Target target = samovar::fuzz::targets().at(std::getenv("FUZZ_TARGET"));
  try {
    target({reinterpret_cast<const char*>(data), size});
  } catch (const samovar::Error&) {
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
