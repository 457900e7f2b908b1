#include <filesystem>
#include <random>

#include "fixture.h"
#include "samovar/sdk/archives.h"
#include "samovar/sdk/compression.h"
#include "samovar/sdk/encoding.h"

namespace samovar::test {
namespace {

using namespace std::string_literals;
constexpr std::size_t plenty = 10'000'000;

/// Gives one byte a read, as a slow pipe may.
struct Drip : ByteSource {
  explicit Drip(std::string bytes) : rest(memory_source(std::move(bytes))) {}
  std::size_t read(std::span<char> into) override { return rest->read(into.first(1)); }
  std::optional<double> progress() const override { return {}; }
  std::unique_ptr<ByteSource> rest;
};

struct Streams : WithFiles {
  Charset charset(std::string_view name, bool replaces = false) {
    Conventions conventions(engine.variables(), engine.registry());
    conventions.replace_bad_characters = replaces;
    return {name, conventions};
  }
  std::string content(std::string_view name, Compression compression = Compression::None) {
    return read_compressed(files, files.resolve(name), compression)->read_rest(plenty, name);
  }
};

TEST(Paths, ResolveAsKettleSpellsThem) {
  const PathResolver paths("/base", {"C:\\=/c", "c:\\data=/srv/data", "\\\\host\\share=/mnt"});
  for (const auto& [name, path] : std::vector<std::pair<std::string, std::string>>{
           {"in\\..\\a b.csv", "/base/a b.csv"},
           {"at 12:30.csv", "/base/at 12:30.csv"},
           {"/x/100%25/", "/x/100%25"},
           {"file:///x/a%20b%.csv", "/x/a b%.csv"},
           {"file:////x//y", "/x/y"},
           {"C:\\Data\\a", "/srv/data/a"},
           {"C:\\database", "/c/database"},
           {"file:///C:/data/a", "/srv/data/a"},
           {"\\\\HOST\\share\\a", "/mnt/a"},
           {"zip:C:\\data\\a.zip!\\in\\b", "zip:file:///srv/data/a.zip!/in/b"},
           {"tar:gz:a.tgz!/a.tar!/../b", "tar:gz:file:///base/a.tgz!/a.tar!/b"}}) {
    EXPECT_EQ(paths.resolve(name), path);
    EXPECT_EQ(paths.resolve(file_address(path)), path);
  }
  EXPECT_TRUE(fails_with("--map-path", [&] { paths.resolve("D:\\a"); }));
  EXPECT_TRUE(fails_with("--map-path", [&] { paths.resolve("\\\\other\\share"); }));
  EXPECT_TRUE(fails_with("is not a file name", [&] { paths.resolve("a\0b"s); }));
  EXPECT_TRUE(fails_with("should read like", [] { PathResolver("/", {"C:"}); }));
  const auto remote = [&] { paths.resolve("zip:s3://key:secret@bucket/a.zip!/b"); };
  EXPECT_TRUE(fails_with("s3: addresses are not supported", remote));
  EXPECT_FALSE(fails_with("secret", remote));
}

TEST(Utf8, ValidationAgreesWithDecodingAndEncodingAgain) {
  const auto reference = [](std::string_view bytes) {
    std::size_t valid = 0;
    for (std::size_t at = 0; at < bytes.size(); valid = at) {
      const char32_t point = next_code_point(bytes, at);
      std::string again;
      if (point <= 0x10FFFF) append_code_point(again, point);
      if (again != bytes.substr(valid, at - valid)) break;
    }
    return valid;
  };
  const std::string_view edges = "a\x7F\x80\x8F\x90\x9F\xA0\xBF\xC1\xC2\xDF\xE0\xED\xEF\xF0\xF4\xF5";
  std::mt19937 random(1);
  for (int round = 0; round < 100'000; ++round) {
    std::string bytes(random() % 80, 'a');
    for (auto count = random() % 6; count > 0; --count) bytes += edges[random() % edges.size()];
    bytes.append(random() % 2 * 70, 'z');
    ASSERT_EQ(valid_utf8_size(bytes), reference(bytes)) << quote(bytes);
  }
}

TEST_F(Streams, CharsetsRoundTripHoweverTheBytesArrive) {
  for (const auto& [name, text] : std::vector<std::pair<std::string, std::string>>{{"UTF8", "é北😀"},
                                                                                   {"UTF-16", "é北😀"},
                                                                                   {"UTF-32LE", "é😀"},
                                                                                   {"Cp1252", "€é"},
                                                                                   {"ISO8859_1", "é"},
                                                                                   {"MacRoman", "é"},
                                                                                   {"GBK", "北京"},
                                                                                   {"Shift_JIS", "表\\~"},
                                                                                   {"ISO-2022-JP", "表a表"},
                                                                                   {"IBM037", "é"},
                                                                                   {"EUC_KR", "한"},
                                                                                   {"x-windows-874", "ก"},
                                                                                   {"US-ASCII", "a"}}) {
    const std::string whole = "a\n" + text;
    const auto sink = charset(name).encoding(files.write(scratch.path("a"), {}), "a");
    Drip drip(whole);
    copy_bytes(drip, *sink);
    sink->finish();
    const std::string bytes = scratch.read("a");
    EXPECT_EQ(charset(name).decode(bytes), whole) << name;
    EXPECT_EQ(charset(name).decoding(std::make_unique<Drip>(bytes), "a")->read_rest(99, "a"), whole) << name;
  }
  EXPECT_EQ(charset("UTF-16").encode("a"), "\xFE\xFF\0a"s);
  EXPECT_EQ(charset("UTF-16").decode("\0a"s) + charset("UTF-16").decode("\xFF\xFE"
                                                                        "b\0"s),
            "ab");
  EXPECT_TRUE(fails_with("'latin1//IGNORE' is not known", [&] { charset("latin1//IGNORE"); }));
}

TEST_F(Streams, LongStreamsAgreeWithSingleCharacters) {
  const auto read = [&](const std::string& name, const std::string& bytes) {
    return charset(name).decoding(memory_source(bytes), "a")->read_rest(1 << 20, "a");
  };
  std::mt19937 random(4);
  for (const auto& [name, letters] : std::vector<std::pair<std::string, Names>>{
           {"Cp1252", {"€", "é"}}, {"IBM037", {"é", "\n"}}, {"GBK", {"北", "é"}}, {"UTF-16LE", {"北", "😀"}}}) {
    const Charset chosen = charset(name);
    std::string text;
    std::string bytes;
    for (int part = 0; part < 4000; ++part) {
      const std::string letter = random() % 2 == 0 ? letters[random() % 2] : std::string(random() % 20, 'a');
      text += letter;
      bytes += chosen.encode(letter);
    }
    const auto sink = chosen.encoding(files.write(scratch.path("a"), {}), "a");
    sink->write(text);
    sink->finish();
    EXPECT_TRUE(scratch.read("a") == bytes) << name;
    EXPECT_TRUE(read(name, bytes) == text) << name;
  }
  EXPECT_EQ(read("windows-1258", "a\xEC"), "a\u0301");
  EXPECT_TRUE(fails_with("line 2: the byte 0x81", [&] { read("Cp1252", "\xE9\n\x81"); }));
}

TEST_F(Streams, BadCharactersAreNamedOrOnRequestReplaced) {
  EXPECT_TRUE(fails_with("f, line 3: the byte 0xE9 is not valid in the encoding UTF-8", [&] {
    charset("").decoding(std::make_unique<Drip>("a\nb\nc\xE9 d"), "f")->read_rest(99, "f");
  }));
  EXPECT_TRUE(fails_with("f, line 8: the byte 0xE5", [&] { charset("").decode("\n\xE5\x8C", "f", 7); }));
  EXPECT_TRUE(fails_with("f, line 2: the character '北' does not exist in the encoding latin1",
                         [&] { charset("latin1").encoding(files.write(scratch.path("f"), {}), "f")->write("é\n北"); }));
  EXPECT_EQ(charset("", true).decode("a\xE5\x8C"
                                     "b\xFF"),
            "a\uFFFDb\uFFFD");
  EXPECT_EQ(charset("latin1", true).encode("é北😀"), "\xE9??");
}

TEST_F(Streams, CompressedFilesRoundTripAndDamageIsAnError) {
  std::mt19937 random(2);
  for (const Compression compression : {Compression::GZip, Compression::Zip, Compression::Snappy}) {
    for (const auto& [size, letters] : {std::pair{0, 1}, {1 << 18, 1}, {600'001, 256}, {1'500'000, 4}}) {
      std::string text(size, '\0');
      for (char& byte : text) byte = static_cast<char>(random() % letters);
      const auto sink = write_compressed(files, scratch.path("a"), {}, compression, "é.txt", engine.pool());
      sink->write(std::string_view(text).substr(0, size / 3));
      if (letters == 4) sink->park();
      sink->write(std::string_view(text).substr(size / 3));
      sink->finish();
      ASSERT_TRUE(content("a", compression) == text) << size;
    }
    const std::string whole = scratch.read("a");
    for (const std::string& damaged : {whole.substr(0, whole.size() / 2), "id,name\n1,plain text\n"s}) {
      scratch.write("damaged", damaged);
      EXPECT_TRUE(fails_with(scratch.path("damaged"), [&] { content("damaged", compression); }));
    }
  }
}

TEST_F(Streams, AppendedStreamsHaveOneHeader) {
  for (const Compression compression : {Compression::GZip, Compression::Snappy}) {
    std::filesystem::remove(scratch.path("a"));
    for (const char* rows : {"1", "2"}) {
      const auto sink = charset("UTF-16").encoding(
          write_compressed(files, scratch.path("a"), {.append = true}, compression, "", engine.pool()), "a");
      sink->write("H");
      sink->end_header();
      sink->write(rows);
      sink->finish();
    }
    EXPECT_EQ(content("a", compression), charset("UTF-16").encode("H12"));
  }
}

TEST_F(Streams, GzipChecksItsChecksumAndReadsAllMembers) {
  gzipping(files.write(scratch.path("empty"), {}), engine.pool())->finish();
  const auto sink = gzipping(files.write(scratch.path("a"), {}), engine.pool());
  sink->write("text");
  sink->finish();
  std::string bytes = scratch.read("a") + scratch.read("empty") + scratch.read("a");
  EXPECT_EQ(gunzipping(std::make_unique<Drip>(bytes + "\0\0"s), "a")->read_rest(99, "a"), "texttext");
  bytes[bytes.size() - 6] ^= 1;
  EXPECT_TRUE(fails_with("damaged", [&] { gunzipping(memory_source(bytes), "a")->read_rest(99, "a"); }));
}

TEST_F(Streams, AnArchiveIsAFolder) {
  const auto zip = engine.registry().get<Archives>().write_zip(files.write(scratch.path("a.zip"), {}), "a.zip", 0);
  for (const char* name : {"z.txt", "in/北.txt"}) {
    zip->add({name});
    zip->write(name);
  }
  zip->finish();
  Names found;
  for (const FileInfo& file : files.list(files.resolve("zip:a.zip"), true)) found.emplace_back(short_name(file.path));
  EXPECT_EQ(found, (Names{"in", "北.txt", "z.txt"}));
  EXPECT_EQ(files.list(files.resolve("zip:a.zip!/"), false).size(), 2);
  EXPECT_EQ(content("zip:a.zip!/in/北.txt"), "in/北.txt");
  EXPECT_FALSE(files.info(files.resolve("zip:a.zip!/b")).exists());
  EXPECT_TRUE(fails_with("has no file 'b'", [&] { content("zip:a.zip!/b"); }));
  EXPECT_TRUE(fails_with("limit of 4 bytes", [&] { files.read_all(files.resolve("zip:a.zip!/z.txt"), 4); }));
}

TEST_F(Streams, ListingSurvivesALoopOfLinks) {
  scratch.write("in/a", "");
  std::filesystem::create_directory_symlink("..", scratch.path("in/up"));
  EXPECT_EQ(files.list(scratch.path(), true).size(), 3);
}

}
}
