#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "samovar/error.h"
#include "targets.h"

namespace samovar::fuzz {
namespace {

/// A seed named good-* must be accepted, which shows that its target reaches the parser. The others once crashed it.
TEST(Fuzz, SeedsReplay) {
  for (const auto& [name, target] : targets()) {
    int accepted = 0;
    for (const auto& seed : std::filesystem::directory_iterator(SEEDS "/" + name)) {
      std::ifstream file(seed.path(), std::ios::binary);
      try {
        target(std::string(std::istreambuf_iterator<char>(file), {}));
        ++accepted;
      } catch (const Error& error) {
        EXPECT_FALSE(seed.path().filename().string().starts_with("good-")) << seed.path() << ": " << error.what();
      }
    }
    EXPECT_GT(accepted, 0) << name;
  }
}

}
}
