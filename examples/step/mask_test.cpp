#include <gtest/gtest.h>
#include <samovar/testing.h>

#ifndef PLUGIN_DIRECTORY
#define PLUGIN_DIRECTORY "."
#endif

using namespace samovar;

TEST(Mask, LeavesTheLastDigits) {
  const Batch input = test::batch_of("account String", {{"1234-5678"}});
  const auto rows = test::run_step("MaskDigits", "<field>account</field><shown>2</shown>", input,
                                   {.plugin_directories = {PLUGIN_DIRECTORY}});
  EXPECT_EQ(rows, std::vector<Row>{{"****-**78"}});
}
