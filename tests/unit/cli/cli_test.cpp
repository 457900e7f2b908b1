#include <gtest/gtest.h>

#include "cli/command_line.h"
#include "cli/progress.h"
#include "cli/summary.h"
#include "samovar/sdk/properties.h"

namespace samovar::cli {
namespace {

using Words = std::vector<std::string>;

CommandLine parse(Words words) {
  return parse_command_line({"pan", "Pan", "transformation", ".ktr", exit_code::errors}, std::move(words));
}

/// The exit code and the message.
std::string ending(Words words) {
  try {
    parse(std::move(words));
  } catch (const Exit& exit) {
    return fmt::format("{} {}", exit.code(), exit.what());
  }
  return "goes on";
}

TEST(CommandLine, ValuesArriveAsTheyWereGiven) {
  for (const std::string value : {"C:\\a=b.ktr", "-level", "--help", "--", "[a,b]", "%%", "++", "{}", "\"a b\""}) {
    EXPECT_EQ(parse({"-file", value}).file, value);
    EXPECT_EQ(parse({"/file:" + value}).file, value);
    EXPECT_EQ(parse({"--file=" + value, "-norep"}).file, value);
  }
  EXPECT_EQ(parse({"-file=", "-level=Debug"}).file, "");
  EXPECT_EQ(parse({"-file=a", "-file", "", "b"}).file, "ab");
}

TEST(CommandLine, FlagsTakeOnlyAttachedValues) {
  const CommandLine command = parse({"-norep", "N", "/safemode:TRUE", "-listparam=N"});
  EXPECT_TRUE(command.no_repository && command.safe_mode && !command.list_parameters);
  EXPECT_EQ(command.arguments, Words{"N"});
}

TEST(CommandLine, OtherWordsAreArgumentsAndOnlyLikelySlipsWarn) {
  const Words words{"one", "/data/in", "-5", "--", "-", "/Level:Debug", "--memroy=1G"};
  const CommandLine command = parse(words);
  EXPECT_EQ(command.arguments, words);
  EXPECT_EQ(command.warnings, (Words{"/Level is not an option, so it counts as an argument",
                                     "--memroy is not an option, so it counts as an argument"}));
}

TEST(CommandLine, Sizes) {
  EXPECT_EQ(parse({"--memory=1"}).memory, 1U);
  EXPECT_EQ(parse({"--memory", "256M"}).memory, 256U << 20);
  EXPECT_EQ(parse({"-memory:1k", "-memory:4gb"}).memory, std::size_t{4} << 30);
  for (const char* word : {"--memory=0", "--memory=-1", "--memory=lots", "--memory=", "--batch-rows=0"}) {
    EXPECT_TRUE(ending({word}).starts_with("8 --")) << word << ": " << ending({word});
  }
}

TEST(CommandLine, Endings) {
  EXPECT_EQ(ending({"-file"}), "8 the option -file needs a value");
  EXPECT_EQ(ending({"-param:=x"}), "8 the option -param needs NAME=VALUE");
  EXPECT_EQ(ending({"-jarfile=/a.ktr"}), "8 the option -jarfile is not supported");
  EXPECT_EQ(ending({"-version"}), "6 ");
  EXPECT_EQ(ending({"--version"}), "0 ");
  EXPECT_EQ(ending({"-file=a", "--help"}), "0 ");
  EXPECT_EQ(ending({"-version", "-file=a"}), "goes on");
}

TEST(Summary, Durations) {
  EXPECT_EQ(describe_duration(60), "60 seconds");
  EXPECT_EQ(describe_duration(3600), "60 minutes and 0 seconds (3600 seconds total)");
  EXPECT_EQ(describe_duration(86'465), "1 days, 0 hours, 1 minutes and 5 seconds (86465 seconds total)");
}

TEST(Progress, AddsUpCopiesAndPutsFinishedStepsLast) {
  const std::chrono::seconds elapsed(2);
  EXPECT_EQ(progress_table({{"names", 0, {.written = 4}, true, {}, elapsed},
                            {"read", 0, {.input = 1'000'000}, false, 0.5, elapsed},
                            {"read", 1, {.input = 2'000, .rejected = 3}, true, 1.0, elapsed}}),
            (Words{"Step                            Rows      Rows/s  Errors ",
                   "read                       1,002,000     501,000       3 [########        ]  50%",
                   "names                              4           2       0 done"}));
}

TEST(Properties, LineEndsContinuationsAndEscapes) {
  EXPECT_EQ(parse_properties("a=1\r\nb=x\\\\\rc=\\\r\n  # kept\\\n\n# note\\\nd = = \\ud83d\\ude00é\na=2\\", "p"),
            (std::vector<Property>{{"a", "2"}, {"b", "x\\"}, {"c", "# kept"}, {"d", "= 😀é"}}));
}

TEST(Properties, ABrokenEscapeNamesTheLine) {
  for (const std::string value : {"C:\\users", "\\u12", "\\u", "\\ud83d", "\\ude00\\ude00"}) {
    try {
      parse_latin1_properties("a=1\nb=" + value, "site.properties");
      ADD_FAILURE() << value;
    } catch (const Error& error) {
      EXPECT_TRUE(error.cause().starts_with("site.properties, line 2: ")) << error.cause();
    }
  }
}

}
}
