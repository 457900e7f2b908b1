#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "entry_test.h"
#include "samovar/registry.h"
#include "samovar/sdk/archives.h"
#include "samovar/sdk/result_files.h"

namespace samovar::test {
namespace {

namespace fs = std::filesystem;

class FileEntries : public EntryTest {
 protected:
  bool exists(std::string_view name) const { return fs::exists(fs::symlink_status(scratch_.path(name))); }
  void link(std::string_view name, std::string_view target) const {
    fs::create_symlink(scratch_.path(target), scratch_.path(name));
  }

  /// Each member holds the text "..".
  void write_zip(std::string_view name, const Names& members) {
    const PathResolver resolver(scratch_.path(), {});
    const Files files(resolver, engine_.registry(), nullptr);
    const auto writer = files.services().get<Archives>().write_zip(files.write(scratch_.path(name), {}), "test", 0);
    for (const std::string& member : members) {
      writer->add({.name = member, .size = 2, .modified = 1'717'243'200'000});
      writer->write("..");
    }
    writer->finish();
  }
};

std::string transfer(std::string_view source, std::string_view destination) {
  return line({{"source_filefolder", source}, {"destination_filefolder", destination}}) +
         tags({{"create_destination_folder", "Y"}});
}

std::string unzip_and_delete(std::string_view archive) {
  return tags({{"zipfilename", archive},
               {"targetdirectory", "out"},
               {"createfolder", "Y"},
               {"afterunzip", "1"},
               {"iffileexists", "OVERWRITE"}});
}

TEST_F(FileEntries, ARemovalWithAnUnsetOrEmptyVariableIsRefused) {
  scratch_.write("data/a", "a");
  scratch_.write("data/${UNSET}/b", "b");
  const std::vector<std::pair<std::string, std::string>> paths{
      {"data/${UNSET}", "a variable that is not set"},
      {"data/%%UNSET%%", "a variable that is not set"},
      {"${EMPTY}", "${EMPTY} is empty"},
      {"data/${EMPTY}", "${EMPTY} is empty"},
      {"${EMPTY}" + scratch_.path("data"), "${EMPTY} is empty"}};
  for (const auto& [path, message] : paths) {
    EXPECT_TRUE(fails_with(message, "DELETE_FILE", tags({{"filename", path}}))) << path;
    EXPECT_TRUE(fails_with(message, "DELETE_FILES", line({{"name", path}}))) << path;
    EXPECT_TRUE(fails_with(message, "DELETE_FOLDERS", line({{"name", path}}))) << path;
    EXPECT_TRUE(fails_with(message, "MOVE_FILES", transfer(path, "out"))) << path;
    EXPECT_TRUE(fails_with(message, "COPY_FILES", transfer(path, "out") + tags({{"remove_source_files", "Y"}})))
        << path;
    EXPECT_TRUE(
        fails_with(message, "ZIP_FILE", tags({{"sourcedirectory", path}, {"zipfilename", "z"}, {"afterzip", "1"}})))
        << path;
    EXPECT_TRUE(fails_with(message, "UNZIP", unzip_and_delete(path))) << path;
  }
  EXPECT_TRUE(fails_with("the wildcard", "DELETE_FILES", line({{"name", "data"}, {"filemask", "${EMPTY}"}})));
  EXPECT_EQ(scratch_.files(), (Names{"data/${UNSET}/b", "data/a"}));
  EXPECT_TRUE(succeeds("DELETE_FILE", tags({{"filename", "data/a${EMPTY}"}})));
  EXPECT_FALSE(exists("data/a"));
}

TEST_F(FileEntries, ARemovalFollowsNoLinkOutOfItsFolder) {
  scratch_.write("outside/kept", "kept");
  const std::vector<std::pair<std::string, std::string>> entries{
      {"DELETE_FILES", line({{"name", "in"}})},
      {"MOVE_FILES", transfer("in", "moved")},
      {"COPY_FILES", transfer("in", "copied") + tags({{"remove_source_files", "Y"}})},
      {"ZIP_FILE", tags({{"sourcedirectory", "in"}, {"zipfilename", "z"}, {"afterzip", "1"}})},
      {"DELETE_FOLDERS", line({{"name", "in"}})}};
  for (const auto& [type, options] : entries) {
    fs::remove_all(scratch_.path("in"));
    scratch_.write("in/sub/own", "own");
    link("in/sub/folder", "outside");
    link("in/file", "outside/kept");
    EXPECT_TRUE(succeeds(type, options + tags({{"include_subfolders", "Y"}}))) << type;
    EXPECT_FALSE(exists("in/sub/own")) << type;
    ASSERT_EQ(scratch_.read("outside/kept"), "kept") << type;
  }
  EXPECT_EQ(scratch_.read("copied/sub/folder/kept"), "kept");
}

TEST_F(FileEntries, AFileIsNeverGivenUpForItself) {
  scratch_.write("in/a", "a");
  link("alias", "in");
  EXPECT_TRUE(
      fails_with("the same file", "MOVE_FILES", transfer("in", "alias") + tags({{"iffileexists", "delete_file"}})));
  EXPECT_TRUE(fails_with("the same file", "COPY_FILES",
                         transfer("in", "alias") + tags({{"overwrite_files", "Y"}, {"remove_source_files", "Y"}})));
  link("a", "in/a");
  EXPECT_TRUE(
      fails_with("the same file", "MOVE_FILES", transfer("a", "in") + tags({{"iffileexists", "overwrite_file"}})));
  EXPECT_EQ(scratch_.read("in/a"), "a");
}

TEST_F(FileEntries, FlatteningLosesNoneOfSeveralFilesOfOneName) {
  for (const char* folder : {"1", "2", "3", "4"}) scratch_.write(fmt::format("in/{}/a", folder), folder);
  const std::string flat =
      transfer("in", "out") + tags({{"include_subfolders", "Y"}, {"DoNotKeepFolderStructure", "Y"}});
  EXPECT_TRUE(fails_with("has just been moved there", "MOVE_FILES", flat + tags({{"iffileexists", "overwrite_file"}})));
  EXPECT_EQ(scratch_.files(), (Names{"in/2/a", "in/3/a", "in/4/a", "out/a"}));
  EXPECT_TRUE(succeeds("MOVE_FILES", flat + tags({{"iffileexists", "unique_name"}})));
  std::string contents;
  for (const std::string& name : scratch_.files()) contents += name.starts_with("out/a") ? scratch_.read(name) : "";
  std::sort(contents.begin(), contents.end());
  EXPECT_EQ(contents, "1234");
}

TEST_F(FileEntries, ATreeMovesIntoNewSubfoldersOfItself) {
  scratch_.write("in/sub/deep/a", "a");
  scratch_.write("in/done/old", "old");
  fs::create_directory(scratch_.path("in/void"));
  ASSERT_TRUE(succeeds("MOVE_FILES",
                       transfer("in", "in/done") + tags({{"include_subfolders", "Y"}, {"move_empty_folders", "Y"}})));
  EXPECT_EQ(scratch_.files(), (Names{"in/done/old", "in/done/sub/deep/a"}));
  EXPECT_TRUE(exists("in/done/void"));
  EXPECT_FALSE(exists("in/sub"));
}

TEST_F(FileEntries, AMoveToAnotherFileSystemKeepsTheSourceUnlessItArrives) {
  std::string other = "/dev/shm/samovar-XXXXXX";
  if (mkdtemp(other.data()) == nullptr) GTEST_SKIP() << "there is no second file system";
  const std::string options = transfer("a", other) + tags({{"iffileexists", "overwrite_file"}});
  scratch_.write("a", "content");
  fs::create_directories(other + "/a/obstacle");
  EXPECT_TRUE(fails_with("cannot move", "MOVE_FILES", options));
  EXPECT_EQ(scratch_.read("a"), "content");
  EXPECT_EQ(std::distance(fs::directory_iterator(other), {}), 1);
  fs::remove_all(other + "/a");
  EXPECT_TRUE(succeeds("MOVE_FILES", options));
  EXPECT_FALSE(exists("a"));
  EXPECT_TRUE(succeeds("MOVE_FILES", transfer(other + "/a", ".")));
  EXPECT_EQ(scratch_.read("a"), "content");
  fs::remove_all(other);
}

TEST_F(FileEntries, AnArchiveCannotWriteOutsideItsFolder) {
  scratch_.write("outside/kept", "kept");
  fs::create_directory(scratch_.path("out"));
  link("out/folder", "outside");
  link("out/file", "outside/kept");
  link("out/dangling", "outside/new");
  for (const char* member :
       {"../outside/kept", "a/../../outside/new", "..\\outside\\new", "folder/kept", "file", "dangling"}) {
    write_zip("bad.zip", {member});
    EXPECT_TRUE(fails_with("could leave the folder", "UNZIP", unzip_and_delete("bad.zip"))) << member;
    EXPECT_TRUE(exists("bad.zip")) << member;
  }
  write_zip("absolute.zip", {scratch_.path("outside/new")});
  EXPECT_TRUE(succeeds("UNZIP", unzip_and_delete("absolute.zip")));
  EXPECT_TRUE(exists("out" + scratch_.path("outside/new")));
  EXPECT_EQ(scratch_.read("outside/kept"), "kept");
  EXPECT_FALSE(exists("outside/new"));
}

TEST_F(FileEntries, ALinkInAnArchiveBecomesAPlainFile) {
  write_zip("link.zip", {"up", "up/escaped"});
  std::string bytes = scratch_.read("link.zip");
  constexpr std::size_t file_type_in_directory_record = 41;
  bytes[bytes.find("PK\1\2") + file_type_in_directory_record] = static_cast<char>((S_IFLNK | S_IRUSR) >> 8);
  scratch_.write("link.zip", bytes);
  EXPECT_TRUE(fails_with("cannot create the folder", "UNZIP", unzip_and_delete("link.zip")));
  EXPECT_EQ(scratch_.files(), (Names{"link.zip", "out/up"}));
  EXPECT_EQ(scratch_.read("out/up"), "..");
}

TEST_F(FileEntries, ACutArchiveIsDeletedOnlyIfAllOfItCameOut) {
  write_zip("whole", {"a", "b"});
  const std::string bytes = scratch_.read("whole");
  for (std::size_t size = 0; size <= bytes.size(); ++size) {
    fs::remove_all(scratch_.path("out"));
    scratch_.write("cut.zip", bytes.substr(0, size));
    const bool success = run("UNZIP", unzip_and_delete("cut.zip")).success;
    ASSERT_EQ(success, !exists("cut.zip")) << size;
    ASSERT_TRUE(!success || scratch_.read("out/a") + scratch_.read("out/b") == "....") << size;
  }
  EXPECT_FALSE(exists("cut.zip"));
}

TEST_F(FileEntries, AnArchivePastItsLimitIsRefusedAndKept) {
  write_zip("a.zip", {"a", "b", "c"});
  engine_.variables().set("SAMOVAR_UNZIP_MAX_BYTES", "5");
  EXPECT_TRUE(fails_with("a.zip unpacks to more than 5 bytes", "UNZIP", unzip_and_delete("a.zip")));
  EXPECT_EQ(scratch_.files(), (Names{"a.zip", "out/a", "out/b"}));
  engine_.variables().set("SAMOVAR_UNZIP_MAX_BYTES", "6");
  EXPECT_TRUE(succeeds("UNZIP", unzip_and_delete("a.zip")));
}

TEST_F(FileEntries, AMemberThatClaimsMoreThanTheDefaultLimitIsNotUnpacked) {
  write_zip("a.zip", {"a"});
  std::string bytes = scratch_.read("a.zip");
  constexpr std::size_t top_of_size_in_header = 25;
  bytes[top_of_size_in_header] = bytes[bytes.find("PK\1\2") + top_of_size_in_header + 2] = 0x40;
  scratch_.write("a.zip", bytes);
  EXPECT_TRUE(fails_with("unpacks to more than 1073741824 bytes", "UNZIP", unzip_and_delete("a.zip")));
  EXPECT_EQ(scratch_.files(), Names{"a.zip"});
}

TEST_F(FileEntries, AnUnsupportedAddressIsRefusedAtTheStartUnlessItsOptionIsOff) {
  const std::vector<std::pair<std::string, std::string>> refused{
      {"FILE_EXISTS", tags({{"filename", "s3://bucket/${NAME}"}})},
      {"DELETE_FILES", line({{"name", "s3://bucket"}})},
      {"COPY_FILES", transfer("in", "EMPTY_DEST_URL-0-s3://bucket")},
      {"UNZIP", unzip_and_delete("zip:s3://bucket/a.zip!/b.zip")},
      {"TRANS", tags({{"filename", "a.ktr"}, {"set_logfile", "Y"}, {"logfile", "s3://bucket/log"}})}};
  for (const auto& [type, options] : refused) {
    log_ = std::make_shared<LogRecorder>(nullptr);
    EXPECT_THROW(job_of(type, options)->start(), Error) << type;
    EXPECT_NE(log_->text().find("it: files at s3: addresses are not supported"), std::string::npos) << log_->text();
  }
  EXPECT_TRUE(succeeds("DELETE_FILES", line({{"name", "s3://bucket"}}) + tags({{"arg_from_previous", "Y"}})));
  EXPECT_TRUE(succeeds("SHELL", tags({{"insertScript", "Y"}, {"script", ": s3://a"}, {"logfile", "s3://bucket"}})));
}

TEST(ResultFiles, MergingReplacesInPlaceAndAppendsInOrder) {
  std::vector<ResultFile> files{{"a"}, {"b"}, {"c"}};
  merge_result_files(files, {{"a", "LOG"}, {"e"}, {"c", "LOG"}, {"d"}});
  Names merged;
  for (const ResultFile& file : files) merged.push_back(file.path + " " + file.type);
  EXPECT_EQ(merged, (Names{"a LOG", "b GENERAL", "c LOG", "e GENERAL", "d GENERAL"}));
}

TEST_F(FileEntries, UnzipNamesAndDatesFiles) {
  write_zip("a.zip", {"v1.0/a.csv"});
  const std::string options = tags({{"zipfilename", "a.zip"},
                                    {"targetdirectory", "."},
                                    {"SpecifyFormat", "Y"},
                                    {"date_time_format", "-yyyyMM"},
                                    {"addOriginalTimestamp", "Y"},
                                    {"setOriginalModificationDate", "Y"},
                                    {"iffileexists", "UNIQ"}});
  ASSERT_TRUE(succeeds("UNZIP", options));
  struct stat status {};
  ASSERT_EQ(stat(scratch_.path("v1.0/a-202406.csv").c_str(), &status), 0);
  EXPECT_EQ(status.st_mtime, 1'717'243'200);
  scratch_.write("v1.0/a-202406.csv", "edited");
  ASSERT_TRUE(succeeds("UNZIP", options));
  EXPECT_EQ(scratch_.read("v1.0/a-202406.csv"), "edited");
  EXPECT_EQ(scratch_.files().size(), 3);
}

TEST_F(FileEntries, AFailedZipKeepsTheSourcesAndTheOldArchive) {
  write_zip("old.zip", {"earlier"});
  const std::string old = scratch_.read("old.zip");
  scratch_.write("in/a", "a");
  scratch_.write("in/b\xff", "a name that no zip can hold");
  const Names before = scratch_.files();
  for (const char* if_exists : {"-1", "0", "1"}) {
    EXPECT_TRUE(fails_with("UTF-8", "ZIP_FILE",
                           tags({{"sourcedirectory", "in"},
                                 {"zipfilename", "old.zip"},
                                 {"afterzip", "1"},
                                 {"ifzipfileexists", if_exists}})));
    EXPECT_EQ(scratch_.read("old.zip"), old);
    EXPECT_EQ(scratch_.files(), before);
  }
}

TEST_F(FileEntries, AnArchiveAmongItsSourcesIsNotDeletedWithThem) {
  for (const char* name : {"in/a", "in/b"}) {
    scratch_.write(name, name);
    ASSERT_TRUE(succeeds(
        "ZIP_FILE",
        tags({{"sourcedirectory", "in"}, {"zipfilename", "in/all.zip"}, {"afterzip", "1"}, {"ifzipfileexists", "1"}})));
  }
  ASSERT_TRUE(succeeds("UNZIP", unzip_and_delete("in/all.zip")));
  EXPECT_EQ(scratch_.files(), (Names{"out/a", "out/b"}));
}

TEST_F(FileEntries, LineEndsConvertAcrossBlocksAndBinariesStay) {
  const std::string long_line(65'535, 'x');
  const std::string binary("\0\n", 2);
  scratch_.write("in/dos", long_line + "\r\nb\r\n");
  scratch_.write("in/mixed", "a\r\nb\nc\r\rd\r");
  scratch_.write("in/binary", binary);
  ASSERT_TRUE(succeeds("DOS_UNIX_CONVERTER", line({{"source_filefolder", "in"}})));
  EXPECT_EQ(scratch_.read("in/dos"), long_line + "\nb\n");
  EXPECT_EQ(scratch_.read("in/mixed"), "a\r\nb\r\nc\r\rd\r");
  EXPECT_EQ(scratch_.read("in/binary"), binary);
}

TEST_F(FileEntries, FoldersDifferIfAFileIsInAnotherSubfolder) {
  for (const char* name : {"a/1/x", "a/2/y", "b/1/y", "b/2/x"}) scratch_.write(name, "");
  const std::string folders = tags({{"filename1", "a"}, {"filename2", "b"}});
  EXPECT_TRUE(succeeds("FOLDERS_COMPARE", folders));
  EXPECT_FALSE(succeeds("FOLDERS_COMPARE", folders + tags({{"include_subfolders", "Y"}})));
}

TEST_F(FileEntries, BothKindsOfLockAreSeen) {
  const int file = open(scratch_.write("in/a", "a").c_str(), O_RDWR | O_CLOEXEC);
  ASSERT_EQ(flock(file, LOCK_EX), 0);
  EXPECT_TRUE(fails_with("in/a is locked", "CHECK_FILES_LOCKED", line({{"name", "in"}})));
  ASSERT_EQ(flock(file, LOCK_UN), 0);
  EXPECT_TRUE(succeeds("CHECK_FILES_LOCKED", line({{"name", "in"}})));
  ASSERT_EQ(lockf(file, F_LOCK, 0), 0);
  EXPECT_TRUE(fails_with("in/a is locked", "CHECK_FILES_LOCKED", line({{"name", "in"}})));
  close(file);
}

}
}
