#include <gmock/gmock.h>

#include "samovar/sdk/strings.h"
#include "samovar/testing.h"
#include "support/scratch.h"

namespace samovar::test {
namespace {

using testing::HasSubstr;
using Rows = std::vector<Row>;

const Value null;

std::string tag(const std::string& name, const std::string& content) {
  return "<" + name + ">" + content + "</" + name + ">";
}

/// "a b:Integer" as a step's fields.
std::string fields(std::string_view names) {
  std::string xml;
  for (const std::string_view field : split(names, ' ')) {
    const auto parts = split(field, ':');
    xml += tag("field", tag("name", std::string(parts[0])) +
                            tag("type", std::string(parts.size() > 1 ? parts[1] : "String")) +
                            (parts.size() > 1 ? tag("format", "#") : ""));
  }
  return tag("fields", xml);
}

/// One run of a reader on a file. Of two equal tags the first counts, so `options` overrides the usual ones.
struct Reading {
  Reading(const std::string& type, std::string_view content, const std::string& options) {
    const std::string path = folder.write("in.csv", content);
    flow.step("read", type,
              options + tag("filename", path) + tag("file", tag("name", path)) +
                  "<separator>,</separator><enclosure>\"</enclosure><header>Y</header>"
                  "<newline_possible>N</newline_possible>");
    flow.step("next", "Dummy").hop("read", "next");
    const Result result = flow.run();
    if (result.error) error = result.error->cause();
  }
  Rows rows() const { return error.empty() ? flow.rows("read") : Rows{{error}}; }

  Scratch folder;
  TestFlow flow;
  std::string error;
};

class BothReaders : public testing::TestWithParam<std::string> {
 protected:
  static std::string error(std::string_view content, const std::string& options = fields("a b c")) {
    return Reading(GetParam(), content, options).error;
  }
  static Rows rows(std::string_view content, const std::string& options = fields("a b c")) {
    return Reading(GetParam(), content, options).rows();
  }
};
INSTANTIATE_TEST_SUITE_P(Text, BothReaders, testing::Values("CsvInput", "TextFileInput"));

TEST_P(BothReaders, NameFileLineFieldValueAndMaskFarIntoAFile) {
  std::string text = "a,n\n";
  for (int row = 0; row < 30000; ++row) text += "\"two\nlines of some length\",1\n";
  EXPECT_THAT(error(text + "x,seven\n", fields("a n:Integer")),
              testing::ContainsRegex("in.csv, line 60002: .*n.*seven.* is not an Integer .*#"));
  EXPECT_THAT(error(text + "\"x\ny\xE9\",1\n", fields("a n")),
              HasSubstr("in.csv, line 60003: the byte 0xE9 is not valid"));
}

TEST_P(BothReaders, NameTheCauseWhenAFileHasAnotherShape) {
  EXPECT_THAT(error("a;b;c\n1;2,5;3\n"), HasSubstr("the file is separated by"));
  EXPECT_THAT(error("\"x\";\"y\";\"z\"\n\"1\";\"2\";\"3\"\n"), HasSubstr("the file is separated by"));
  EXPECT_THAT(error("1\t2\t3\n", tag("header", "N") + fields("a b c")), HasSubstr("the file is separated by"));
  EXPECT_THAT(error("Report,,\n\nA,B,C\n1,2,3\n"), HasSubstr("the column names are on line 3"));
  EXPECT_THAT(error(std::string("a\0,\0b\0\n\0", 8)), HasSubstr("UTF-16"));
}

TEST_P(BothReaders, NeverLetAnOpenEnclosureSwallowRowsOrFields) {
  EXPECT_THAT(error("a,b,c\n1,\"open,x\n2,\"next\",y\n"), HasSubstr("line 2: the enclosure \" that opens"));
  EXPECT_THAT(error("a,b,c\n1,\"open,x\n2,5\" disk,y\n"), HasSubstr("line 2: the enclosure \" that opens"));
  EXPECT_THAT(error("a,b,c\n1,\"open,\"x\"\n"), HasSubstr("line 2: an enclosure \" is not closed or not doubled"));
  EXPECT_THAT(error("a,b,c\n1,\"said \"hi\", twice\",x\n"), HasSubstr("leaves 4 fields in place of 3"));
  EXPECT_EQ(rows("a,b,c\n\"x\" ,\"Hi\" there,z\n"), (Rows{{"x", "\"Hi\" there", "z"}}));
}

TEST_P(BothReaders, WarnOnceOfShortRows) {
  const Reading reading(GetParam(), "a,b\n1,2\n3\n4\n", fields("a b"));
  EXPECT_EQ(reading.rows(), (Rows{{"1", "2"}, {"3", null}, {"4", null}}));
  EXPECT_THAT(reading.flow.log(), HasSubstr("in.csv, line 3: the row is short"));
  EXPECT_EQ(reading.flow.log().find("WARNING"), reading.flow.log().rfind("WARNING"));
}

TEST_P(BothReaders, ReadWholeLinesWithASeparatorThatNeverOccurs) {
  EXPECT_EQ(rows("line;b\n1;2,3\n", tag("separator", "~") + fields("line")), (Rows{{"1;2,3"}}));
}

TEST(CsvInput, FindsColumnsWhoseNamesDifferInCaseAndNamesAbsentOnes) {
  EXPECT_EQ(Reading("CsvInput", "Last Name,ID\nx,1\n", fields("id last_name")).rows(), (Rows{{"1", "x"}}));
  EXPECT_THAT(Reading("CsvInput", "a,c\n1,3\n", fields("a b c")).flow.log(), HasSubstr("no column and are null: b"));
  EXPECT_THAT(Reading("CsvInput", "Report\nx,y\n1,2\n", fields("a b")).error, HasSubstr("remove the title"));
}

TEST(CsvInput, ParallelCopiesReadEachRowOnceDespiteEnclosedLineBreaks) {
  std::string text = "n,a\n";
  Rows expected;
  for (int row = 0; row < 40000; ++row) {
    text += std::to_string(row) + ",\"\n1,looks like a row\n\"\n";
    expected.push_back({row});
  }
  EXPECT_TRUE(Reading("CsvInput", text, "<copies>3</copies><parallel>Y</parallel>" + fields("n:Integer")).rows() ==
              expected);
}

TEST(TextFileInput, RefusesDeclaredNamesInOtherPlaces) {
  EXPECT_THAT(Reading("TextFileInput", "b,a\n2,1\n", fields("a b")).error, HasSubstr("in another order"));
  EXPECT_THAT(Reading("TextFileInput", "a,c\n1,3\n", fields("a b c")).error, HasSubstr("column 2 is"));
  EXPECT_EQ(Reading("TextFileInput", "surname,name\nx,y\n", fields("name first")).rows(), (Rows{{"x", "y"}}));
}

TEST(TextFileInput, KeepsFootersPagesAndWrapsInStepAcrossBlocks) {
  std::string plain = "n,a\n";
  std::string paged = "title\n";
  Rows expected;
  for (int row = 0; row < 30000; ++row) {
    const std::string lines = std::to_string(row) + ",wrapped in\n# remark\n two lines\n";
    plain += lines;
    paged += (row % 3 == 0 ? "n,a\n" : "") + lines + (row % 3 == 2 ? "page\nend\n" : "");
    expected.push_back({row, "wrapped in two lines"});
  }
  const std::string options = "<footer>Y</footer><nr_footerlines>2</nr_footerlines><line_wrapped>Y</line_wrapped>" +
                              tag("filters", tag("filter", tag("filter_string", "Base64: IyByZQ=="))) +
                              fields("n:Integer a");
  EXPECT_TRUE(Reading("TextFileInput", plain + "total\nend\n", options).rows() == expected);
  EXPECT_TRUE(
      Reading("TextFileInput", paged, "<layout_paged>Y</layout_paged>" + tag("nr_lines_per_page", "3") + options)
          .rows() == expected);
}

TEST(TextFileInput, NotesIgnoredErrorsInFiles) {
  const Scratch notes;
  const std::string input = notes.write("in.txt", "n\n1\nx\n3\ny\n");
  const Reading reading("TextFileInput", "",
                        tag("file", tag("name", input) + tag("name", notes.path("gone.txt")) +
                                        tag("file_required", "Y") + tag("file_required", "Y")) +
                            tag("error_ignored", "Y") +
                            tag("line_number_files_destination_directory", notes.path("lines")) +
                            tag("line_number_files_extension", "line") +
                            tag("error_line_files_destination_directory", notes.path("missing")) + fields("n:Integer"));
  EXPECT_EQ(reading.rows(), (Rows{{1}, {null}, {3}, {null}}));
  const std::vector<std::string> files = notes.files();
  ASSERT_EQ(files.size(), 3);
  EXPECT_THAT(files[1], testing::MatchesRegex("lines/in.txt.[0-9]{8}-[0-9]{6}.line"));
  EXPECT_EQ(notes.read(files[1]), "2\n4\n");
  EXPECT_EQ(notes.read(files[2]), "This file does not exist\n");
}

TEST(TextFileInput, CutsFixedFieldsByCharactersOrBytes) {
  const auto read = [](std::string_view content, const std::string& options) {
    const auto field = [](const char* name, const char* position, const char* length) {
      return tag("field", tag("name", name) + tag("position", position) + tag("length", length));
    };
    const Scratch folder;
    return Reading("TextFileInput", "",
                   options + tag("file", tag("name", folder.write("in", content)) + tag("type", "Fixed")) +
                       tag("header", "N") + tag("fields", field("b", "2", "14") + field("a", "0", "2")))
        .rows();
  };
  EXPECT_EQ(read("abcd\néñ and a long tail\na😀b\né\n", ""),
            (Rows{{"cd", "ab"}, {" and a long ta", "éñ"}, {"😀b", "a"}, {null, "é"}}));
  const std::string in_bytes = tag("length", "Bytes") + tag("encoding", "GBK");
  EXPECT_EQ(read("\xB1\xB1\xBE\xA9x\n", in_bytes), (Rows{{"京x", "北"}}));
  EXPECT_THAT(read("x\xB1\xB1\n", in_bytes)[0][0].text(), HasSubstr("line 1: field 'b': the byte 0xB1"));
}

TEST(FixedInput, RefusesLinesThatAreLongerThanDeclared) {
  const std::string options =
      "<header>N</header><line_feed>Y</line_feed>" + tag("fields", tag("field", "<name>a</name><width>2</width>"));
  EXPECT_EQ(Reading("FixedInput", "ab \ncd \n", tag("line_width", "3") + options).rows(), (Rows{{"ab"}, {"cd"}}));
  EXPECT_EQ(Reading("FixedInput", "abcd", options).rows(), (Rows{{"ab"}, {"cd"}}));
  EXPECT_THAT(Reading("FixedInput", "ab\ncde\n", options).error, HasSubstr("line 2: the line has 3 bytes"));
}

}
}
