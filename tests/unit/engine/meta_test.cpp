#include <gtest/gtest.h>

#include <filesystem>

#include "samovar/registry.h"
#include "samovar/sdk/secrets.h"
#include "samovar/sdk/step.h"
#include "samovar/testing.h"
#include "support/scratch.h"

namespace samovar::test {
namespace {

template <class Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

std::string loading(const std::string& xml) {
  return message_of([&] { TransMeta::from_string(xml, {.file = "/flows/a.ktr"}); });
}

TEST(Xml, NamesLineAndColumnOfAFault) {
  EXPECT_EQ(loading("<transformation>\n  <info></inf>\n</transformation>"),
            "/flows/a.ktr, line 2, column 11: the XML is malformed: Start-end tags mismatch");
}

TEST(Xml, RefusesWhatIsPastALimit) {
  std::string deep;
  for (int level = 0; level < 100'000; ++level) deep += "<a>";
  for (int level = 0; level < 100'000; ++level) deep += "</a>";
  EXPECT_EQ(loading(deep), "/flows/a.ktr nests its elements deeper than the limit of 200");
  EXPECT_EQ(loading(std::string(XmlDocument::max_bytes + 1, ' ')), "/flows/a.ktr is larger than the limit of 64 MB");
  EXPECT_EQ(message_of([] { TransMeta::from_file("/dev/zero"); }), "/dev/zero is larger than the limit of 64 MB");
}

TEST(Xml, ReadsTheDeclaredEncodingAndRefusesAWrongOne) {
  const std::string body = "<transformation><info><name>\x80</name></info></transformation>";
  EXPECT_EQ(TransMeta::from_string("<?xml version='1.0' encoding='windows-1252'?>" + body).name(), "€");
  EXPECT_NE(loading(body).find("UTF-8"), std::string::npos);

  std::string wide = "\xFF\xFE";
  for (const char letter : std::string_view("<transformation><info><name>w</name></info></transformation>"))
    wide += {letter, '\0'};
  EXPECT_EQ(TransMeta::from_string(wide).name(), "w");
  EXPECT_EQ(TransMeta::from_string("\xEF\xBB\xBF<transformation/>", {.file = "/flows/a.ktr"}).name(), "a");
}

TEST(TransMeta, NamesExactlyTheStepsOfACycle) {
  TestFlow flow;
  for (const char* name : {"after", "in", "x", "y"}) flow.step(name, "Dummy");
  flow.hop("in", "x").hop("x", "y").hop("y", "x").hop("y", "after");
  const std::string message = loading(flow.xml());
  EXPECT_TRUE(message.ends_with("cycle: 'x' to 'y' to 'x'") || message.ends_with("cycle: 'y' to 'x' to 'y'"))
      << message;
}

TEST(RowMeta, FindsNamesIgnoringCaseInAnyAlphabet) {
  const Layout fields = layout_of("id Integer, Año Integer, Город String");
  EXPECT_EQ(fields->indexes_of({"ID", "AÑO", "город"}), (std::vector<std::size_t>{0, 1, 2}));
  EXPECT_FALSE(fields->find("Ano"));
}

TEST(Variables, ExpandInTurnAndRefuseALoop) {
  Variables variables;
  variables.set("A", "${B}$[e9]");
  variables.set("B", "b");
  const Variables copy = variables;
  variables.set("B", "${A}");
  EXPECT_EQ(copy.expand("%%A%% ${C} ${open"), "bé ${C} ${open");
  EXPECT_NE(message_of([&] { variables.expand("${A}"); }).find("contains itself"), std::string::npos);
  variables.set("C", "${C}");
  EXPECT_EQ(variables.expand("${C}/x$[]"), "${C}/x$[]");
  variables.set("C", "${C},${A}");
  EXPECT_EQ(variables.expand("<${C}>"), "<${C},${A}>");
}

TEST(Secrets, ObfuscationIsKettles) {
  EXPECT_EQ(obfuscate_password("password"), "Encrypted 2be98afc86aa7f2e4bb18bd63c99dbdde");
  for (const char* password : {"", "a", "über", "a password that is longer than the seed"}) {
    EXPECT_EQ(reveal_password(obfuscate_password(password)), password);
  }
}

struct Sample {
  enum class Mode { Slow, Fast };
  struct Field {
    std::string name;
    int length = -1;
    void declare(Options& options) {
      options.add("name", name, "The name.", "NAME");
      options.add("length", length, "The length.");
    }
  };

  VarText separator{";"};
  Mode mode = Mode::Slow;
  std::vector<Field> fields;
  std::vector<Field> keys;

  void declare(Options& options) {
    options.add("separator|delimiter", separator, "Between fields.");
    options.choice("mode", mode, {{"slow", Mode::Slow}, {"fast", Mode::Fast}, {"quick", Mode::Fast}}, "How.");
    options.list("fields/field", fields, "The fields.");
    options.parallel_list("keys", "name", keys, "The keys.");
    options.unsupported("servlet", "writing to a servlet");
  }
};

Sample load(const std::string& xml) {
  const XmlDocument document = XmlDocument::parse("<step>" + xml + "</step>", "test");
  Options options(document.root());
  Sample sample;
  sample.declare(options);
  return sample;
}

TEST(Options, LoadFromOneDeclaration) {
  const Sample sample = load(
      "<Delimiter> </Delimiter><mode>QUICK</mode><fields><field><name>a</name><length/></field></fields>"
      "<keys><name>k</name><length>3</length><name>l</name></keys>");
  EXPECT_EQ(sample.separator.raw, " ");
  EXPECT_EQ(sample.mode, Sample::Mode::Fast);
  EXPECT_EQ(sample.fields.at(0).length, -1);
  EXPECT_EQ(sample.keys.at(0).length, 3);
  EXPECT_EQ(sample.keys.at(1).name, "l");
  EXPECT_EQ(message_of([] { load("<mode>medium</mode>"); }),
            "option <mode> is 'medium', but must be one of slow, fast");
  EXPECT_EQ(message_of([] { load("<servlet>Y</servlet>"); }),
            "option <servlet> is not supported: writing to a servlet");
}

TEST(Options, DescribeFromTheSameDeclaration) {
  std::vector<OptionInfo> described;
  Options options(described);
  declare_settings<Sample>(options);
  ASSERT_EQ(described.size(), 5U);
  EXPECT_EQ(described[0].default_value, ";");
  EXPECT_EQ(described[1].choices, (std::vector<std::string>{"slow", "fast"}));
  EXPECT_EQ(described[2].items.at(0).injection_key, "NAME");
}

TEST(Registry, PassesOverBrokenFilesAndRefusesAnIdOfferedTwice) {
  const Scratch folder;
  const std::string installed = Engine().options().plugin_directories.front() + "/flow.so";
  folder.write("text.so", "not a library");
  std::filesystem::copy_file(installed, folder.path("twin.so"));
  folder.write("cut.so", folder.read("twin.so").substr(0, 5000));

  TestFlow flow({.plugin_directories = {folder.path()}});
  EXPECT_NE(flow.log().find("text.so: it is not a whole 64-bit shared object"), std::string::npos);
  EXPECT_NE(flow.log().find("cut.so: it is not a whole"), std::string::npos);
  EXPECT_NE(message_of([&] { flow.engine().registry().find_step("Dummy"); }).find("offered twice"), std::string::npos);
}

}
}
