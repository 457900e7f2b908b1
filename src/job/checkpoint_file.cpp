#include "job/checkpoint_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

#include "samovar/sdk/strings.h"

// Format 1: the line "samovar-checkpoint 1", then records, of which the last whole one counts. A record is two items:
// the digest of its content, and the content. That is a checkpoint, then the lists that no earlier record holds.

namespace samovar {
namespace {

constexpr std::string_view magic = "samovar-checkpoint";
constexpr std::string_view format_version = "1";

[[noreturn]] void fail_damaged() { fail(ErrorKind::Invalid, "it is damaged, or is no checkpoint"); }

std::string make_record(std::string_view checkpoint, const ResultLists& lists, const std::set<std::string>& left_out) {
  std::string content;
  append_item(content, checkpoint);
  for (const auto& [name, list] : lists) {
    if (!left_out.contains(name)) append_item(content, list);
  }
  std::string record;
  append_item(record, digest(content));
  append_item(record, content);
  return record;
}

/// Empty for a last record that a crash has cut short.
std::optional<std::string_view> take_record(std::string_view& bytes) {
  try {
    const std::string_view sum = take_item(bytes);
    const std::string_view content = take_item(bytes);
    if (sum == digest(content)) return content;
  } catch (const Error&) {
    return std::nullopt;
  }
  if (!bytes.empty()) fail_damaged();
  return std::nullopt;
}

Checkpoint last_checkpoint(std::string_view bytes) {
  ResultLists lists;
  std::string_view last;
  while (std::optional<std::string_view> content = take_record(bytes)) {
    last = take_item(*content);
    while (!content->empty()) {
      const std::string_view list = take_item(*content);
      lists.emplace(digest(list), list);
    }
  }
  if (last.empty()) fail_damaged();
  return decode_checkpoint(last, lists);
}

void sync_folder_of(const std::string& path) {
  const int folder = open(std::filesystem::absolute(path).parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const bool is_synced = folder >= 0 && fsync(folder) == 0;
  if (folder >= 0) close(folder);
  if (!is_synced) fail_with_errno("cannot sync the folder of the checkpoint " + path);
}

}

std::optional<Checkpoint> CheckpointFile::read() const {
  std::ifstream file(path_, std::ios::binary);
  if (!file && errno == ENOENT) return std::nullopt;
  if (!file) fail_with_errno("cannot read the checkpoint " + path_);
  try {
    std::string header;
    std::getline(file, header);
    const std::vector<std::string_view> words = split(header, ' ');
    if (words.size() < 2 || words[0] != magic) fail_damaged();
    if (words[1] != format_version) fail(ErrorKind::Invalid, "its format {} needs a later Samovar", quote(words[1]));
    std::ostringstream records;
    records << file.rdbuf();
    return last_checkpoint(records.view());
  } catch (const std::exception& error) {
    fail(ErrorKind::Invalid, "cannot resume from {}: {}", path_, error.what());
  }
}

void CheckpointFile::write(Checkpoint checkpoint) {
  ResultLists lists;
  const std::string encoded = encode_checkpoint(std::move(checkpoint), lists);
  // No room is left until the write has succeeded, so that nothing follows a broken record.
  std::size_t room = std::exchange(room_, 0);
  if (const std::string record = make_record(encoded, lists, stored_); record.size() < room) {
    append(record);
    room -= record.size();
  } else {
    const std::string whole = make_record(encoded, lists, {});
    replace(whole);
    stored_.clear();
    room = whole.size();
  }
  for (const auto& [name, list] : lists) stored_.insert(name);
  room_ = room;
}

void CheckpointFile::replace(const std::string& record) {
  const std::string staged = path_ + ".new";
  unlink(staged.c_str());
  file_.reset(fdopen(open(staged.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), "w"));
  append(fmt::format("{} {}\n{}", magic, format_version, record));
  if (std::rename(staged.c_str(), path_.c_str()) != 0) fail_with_errno("cannot write the checkpoint " + path_);
  sync_folder_of(path_);
}

void CheckpointFile::append(const std::string& bytes) {
  if (!file_ || std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size() ||
      std::fflush(file_.get()) != 0 || fsync(fileno(file_.get())) != 0) {
    fail_with_errno("cannot write the checkpoint " + path_);
  }
}

void CheckpointFile::remove() {
  room_ = 0;
  if (unlink(path_.c_str()) != 0 && errno != ENOENT) fail_with_errno("cannot remove the checkpoint " + path_);
  sync_folder_of(path_);
}

}
