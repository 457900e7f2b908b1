#include <gmock/gmock.h>

#include <random>

#include "samovar/engine.h"
#include "samovar/expr/digest.h"
#include "samovar/expr/escape.h"
#include "samovar/expr/search.h"
#include "samovar/expr/similarity.h"
#include "samovar/expr/text.h"
#include "samovar/expr/unicode.h"
#include "samovar/registry.h"
#include "samovar/sdk/locale.h"
#include "samovar/testing.h"

namespace samovar::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Parts = std::vector<std::string_view>;

Column one(std::string_view text) { return Column::constant(Type::String, text, 1); }
std::string only(const Column& column) { return column.value(0).text(); }

std::string marked(std::string_view pattern, std::string_view text) {
  TextSearch search(pattern, {});
  return only(search.replace_all(one(text), Replacement(search.matcher().regex(), "<$0>")));
}

std::string random_text(std::mt19937& random, const Parts& pieces, std::size_t most) {
  std::string text;
  for (std::size_t left = random() % (most + 1); left > 0; --left) text += pieces[random() % pieces.size()];
  return text;
}

TEST(Regex, MatchesWhatJavaDoesWherePcreWouldNot) {
  const std::array<std::string_view, 3> cases[] = {
      {".", "a\r\u2028\f", "<a>\r\u2028<\f>"},
      {"a$", "a\r\n", "<a>\r\n"},
      {"(?m)^", "a\r\nb\n", "<>a\r\n<>b\n"},
      {"(?i)[é-ük]", "ÉéK\u212A", "É<é><K>\u212A"},
      {"(?iu)é", "É", "<É>"},
      {"((?i)a)a", "AA Aa", "AA <Aa>"},
      {R"(\b\w+\b)", "abc déf", "<abc> déf"},
      {R"((?U)\w+)", "déf", "<déf>"},
      {"[a-z&&[^aeiou]]+", "strange", "<str>a<ng>e"},
      {"[a[0-9]]|[[:x:]]", "a1:y", "<a><1><:>y"},
      {R"(\p{Alpha}+\p{IsAlphabetic})", "abéé", "<abé>é"},
      {R"(\p{InCombiningDiacriticalMarks})", "e\u0301", "e<\u0301>"},
      {R"(\uD83D\uDE00|\0101|\Q*\E+)", "😀A**", "<😀><A><**>"},
      {R"((a)\11)", "aa1", "<aa1>"},
      {"(?x) a [b c] # comment", "a ab", "a <ab>"},
      {R"((?<=\d{1,3} ?)x)", "1x 12 x x", "1<x> 12 <x> x"},
      {"(?<!ab?)x", "ax abx bx", "ax abx b<x>"},
      {R"((?<=a+\b).)", "aab aa-", "aab aa<->"},
      {"a*", "baé", "<>b<a><>é<>"},
  };
  for (const auto& [pattern, text, expected] : cases) EXPECT_EQ(marked(pattern, text), expected) << pattern;
}

TEST(Regex, RefusesWhatJavaDoesAndShowsThePattern) {
  for (const std::string pattern : {"*.csv", "a{", "(a", "a)", "[a", "[b-a]", "(?P<n>a)", "(*ACCEPT)", "a{2,1}"}) {
    EXPECT_THAT([&] { Regex{pattern}; }, ThrowsMessage<Error>(HasSubstr(quote(pattern) + " is not a valid regular")));
  }
  EXPECT_THAT([] { Regex{std::string(100'000, '(')}; }, ThrowsMessage<Error>(HasSubstr("nests more than 100")));
}

TEST(Regex, StopsARunawayButNotALongText) {
  EXPECT_THAT([] { Regex("(a+)+[bc]").matches(std::string(60, 'a')); }, ThrowsMessage<Error>(HasSubstr("ran away")));
  EXPECT_TRUE(Regex("(a|b)*").matches(std::string(200'000, 'a')));
}

TEST(Regex, MatchesFileNamesThatAreNotUtf8) { EXPECT_TRUE(Regex(R"(caf.*\.csv)").matches("caf\xE9.csv")); }

TEST(Regex, SplitsAsJavaDoes) {
  Matcher comma(Regex(",")), nothing(Regex(""));
  Parts parts;
  comma.split(",a,,", 0, parts);
  EXPECT_EQ(parts, (Parts{"", "a"}));
  comma.split("a,b,c", 2, parts);
  EXPECT_EQ(parts, (Parts{"a", "b,c"}));
  nothing.split("aé", -1, parts);
  EXPECT_EQ(parts, (Parts{"a", "é", ""}));
}

TEST(Regex, ABadReplacementFailsOnlyWhenItIsNeeded) {
  Matcher matcher(Regex("(?<n>a)"));
  std::string out;
  EXPECT_TRUE(matcher.replace_first("aa", Replacement(matcher.regex(), R"(${n}$12\$)"), out));
  EXPECT_EQ(out, "aa2$a");
  const Replacement bad(matcher.regex(), "$2");
  EXPECT_FALSE(matcher.replace_all("b", bad, out));
  EXPECT_THAT([&] { matcher.replace_all("a", bad, out); }, ThrowsMessage<Error>(HasSubstr("names no group")));
}

TEST(TextSearch, ShortCutsAgreeWithTheMatcher) {
  std::mt19937 random(1);
  for (const char* pattern :
       {"a", "ab", "aa", "é", "1-", "[0-9]+", R"(\s+)", "[^a]", R"(\W+)", "[aé]+", R"(\d)", "."}) {
    for (const bool ignore_case : {false, true}) {
      TextSearch search(pattern, {.ignore_case = ignore_case});
      for (int round = 0; round < 300; ++round) {
        const std::string text =
            random_text(random, {"a", "A", "bbbbbbbbb", "b", "1", "-", " ", round % 3 == 0 ? "é" : "_"}, 20);
        const Replacement replacement = Replacement::literal(random_text(random, {"x", "longer than a cell"}, 2));
        std::string expected;
        if (!search.matcher().replace_all(text, replacement, expected)) expected = text;
        ASSERT_EQ(only(search.replace_all(one(text), replacement)), expected) << pattern << " on " << text;
        Parts parts, expected_parts;
        search.split(text, parts);
        search.matcher().split(text, -1, expected_parts);
        ASSERT_EQ(parts, expected_parts) << pattern << " on " << text;
      }
    }
  }
}

TEST(Text, KernelsAgreeWithWorkOnUtf16) {
  Engine engine;
  const Conventions conventions(engine.variables(), engine.registry());
  std::mt19937 random(2);
  for (int round = 0; round < 3000; ++round) {
    const Parts alphabets[] = {{"a", "z", "A", "Z", "@", "[", "`", "{", "7"},
                               {"a", "Z", "à", "þ", "À", "Þ", "÷", "×"},
                               {"a", "é", "ß", "ÿ", "µ", "日", "😀"}};
    const std::string text = random_text(random, alphabets[round % 3], 30);
    const std::u16string units = to_utf16(text);
    std::string upper, lower;
    append_upper(text, upper, conventions);
    append_lower(text, lower, conventions);
    ASSERT_EQ(only(upper_case(one(text), conventions)), upper);
    ASSERT_EQ(only(lower_case(one(text), conventions)), lower);
    ASSERT_EQ(to_utf8(units), text);
    ASSERT_EQ(utf16_length(text), units.size());
    const std::size_t cut = random() % 40;
    ASSERT_EQ(std::string(utf16_substring(text, 0, cut)).append(utf16_substring(text, cut, 99)), text);
    ASSERT_LE(cut < units.size() ? cut - utf16_length(utf16_substring(text, 0, cut)) : 0, 1U);
    ASSERT_EQ(only(unescape_xml(escape_xml(one(text)))), text);
    ASSERT_EQ(only(unescape_html(escape_html(one(text)))), text);
  }
  EXPECT_EQ(java_hash("é😀"), (0xE9 * 31 + 0xD83D) * 31 + 0xDE00);
}

TEST(Text, PadsWithAFillerOfSeveralCharacters) {
  EXPECT_EQ(only(pad_left(one("x"), "aé", 4)), "éaéx");
  EXPECT_EQ(only(pad_right(one("x"), "aé", 4)), "xaéa");
  EXPECT_THAT([] { pad_left(one("x"), " ", 2'000'000'000); }, ThrowsMessage<Error>(HasSubstr("the limit is")));
}

TEST(Escape, TextCannotLeaveACdataSection) {
  EXPECT_EQ(only(wrap_in_cdata(one("a]]><b/>"))), "<![CDATA[a]]]]><![CDATA[><b/>]]>");
}

TEST(Escape, KnowsWellFormedXml) {
  for (const char* xml : {"<a b='&lt;'>&#65;<![CDATA[&]]></a>\n", "<?xml version='1.0'?><!-- c --><a/>"}) {
    EXPECT_TRUE(is_well_formed_xml(xml)) << xml;
  }
  for (const char* xml :
       {"", "a", "<a>", "<a/><b/>", "<a/>b", "<a>&</a>", "<a>&nbsp;</a>", "<a b='' b=''/>", "<a b='<'/>"}) {
    EXPECT_FALSE(is_well_formed_xml(xml)) << xml;
  }
}

TEST(Phonetics, GiveTheCodesOfCommonsCodec) {
  const std::array<std::string_view, 3> cases[] = {
      {"accident", "AKST", "AKST"}, {"bacchus", "BKXS", "PKS"},   {"chemistry", "KMST", "KMST"},  {"edge", "EJ", "AJ"},
      {"island", "ISLN", "ALNT"},   {"jose", "JS", "HS"},         {"school", "SKL", "SKL"},       {"thumb", "0M", "0M"},
      {"breaux", "BRKS", "PR"},     {"tagliaro", "TKLR", "TKLR"}, {"filipowicz", "FLPW", "FLPT"}, {"zhao", "SH", "J"}};
  for (const auto& [word, single, primary] : cases) {
    EXPECT_EQ(metaphone(word), single) << word;
    EXPECT_EQ(double_metaphone(word), primary) << word;
  }
  EXPECT_THAT([] { soundex("Müller"); }, ThrowsMessage<Error>(HasSubstr("outside A to Z")));
}

TEST(Digest, TakesPiecesAndStartsAnew) {
  Digest crc(DigestKind::Crc32);
  for (int round = 0; round < 2; ++round) {
    for (const std::string_view piece : Parts{"1234", {}, "56789"}) crc.add(piece);
    EXPECT_EQ(crc.finish_number(), 0xCBF43926);
  }
  EXPECT_THAT(to_hex(Digest(DigestKind::Sha384).finish()), testing::StartsWith("38b060a751ac9638"));
  EXPECT_THAT(to_hex(Digest(DigestKind::Sha512).finish()), testing::StartsWith("cf83e1357eefb8bd"));
}

}
}
