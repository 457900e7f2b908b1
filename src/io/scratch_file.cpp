#include "io/scratch_file.h"

#include <fcntl.h>
#include <sys/random.h>
#include <unistd.h>
#include <xxhash.h>

#include <array>
#include <csignal>
#include <ctime>
#include <filesystem>
#include <mutex>

#include "samovar/error.h"
#include "samovar/execution.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/files.h"

namespace samovar {
namespace {

constexpr std::string_view marker = ".samovar-";
constexpr std::string_view record_tag = "copy-";
/// Hexadecimal: the owner's machine and process id, then a random part.
constexpr std::size_t part_digits = 8;
constexpr std::size_t tag_digits = 3 * part_digits;

/// Tells where a process id has its meaning.
std::uint32_t own_machine() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const auto processes = status_of("/proc/self/ns/pid");
  return static_cast<std::uint32_t>(XXH3_64bits_withSeed(host.data(), host.size(), processes ? processes->st_ino : 0));
}

/// Whether its process has ended. Of another machine's that cannot be known, so there a week must have passed.
bool is_stale(const std::string& path) {
  constexpr std::time_t week = std::time_t{7} * 24 * 3600;
  const auto part = [&](std::size_t index) {
    return std::strtoul(path.substr(path.size() - tag_digits + index * part_digits, part_digits).c_str(), nullptr, 16);
  };
  if (part(0) == own_machine()) return kill(static_cast<pid_t>(part(1)), 0) != 0 && errno == ESRCH;
  const auto status = status_of(path);
  return status && status->st_ctime < std::time(nullptr) - week;
}

std::string hidden_name(const std::string& target, std::string_view tag) {
  const std::string_view name = short_name(target).substr(0, 100);
  return child_path(parent_folder(target), fmt::format(".{}{}{}", name.substr(0, valid_utf8_size(name)), marker, tag));
}

bool has_owner_tag(std::string_view short_name) {
  return short_name.starts_with('.') && short_name.size() > tag_digits &&
         short_name.substr(0, short_name.size() - tag_digits).ends_with(marker);
}

std::string link_to(const Descriptor& file) { return fmt::format("/proc/self/fd/{}", file.number()); }

}

std::string scratch_name(const std::string& target) {
  std::uint32_t random = 0;
  if (getentropy(&random, sizeof random) != 0) fail_with_errno("cannot name a file beside " + target);
  return hidden_name(target, fmt::format("{:08x}{:08x}{:08x}", own_machine(), getpid(), random));
}

std::string record_name(const std::string& target) {
  const std::string_view name = short_name(target);
  return hidden_name(target, fmt::format("{}{:016x}", record_tag, XXH3_64bits(name.data(), name.size())));
}

bool is_scratch_name(std::string_view short_name) {
  if (!short_name.starts_with('.')) return false;
  return has_owner_tag(short_name) || short_name.find(std::string(marker).append(record_tag)) != std::string_view::npos;
}

void sweep_scratch_files(const std::string& folder, Execution& run) {
  std::call_once(*run.root().shared<std::once_flag>("swept " + folder), [&] {
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
      const std::string& path = entry->path().native();
      if (has_owner_tag(short_name(path)) && is_stale(path)) unlink(path.c_str());
    }
  });
}

std::optional<ScratchFile> ScratchFile::create(const std::string& target, mode_t mode) {
  ScratchFile scratch(target);
  scratch.file_ = Descriptor::try_open(parent_folder(target), O_TMPFILE | O_RDWR, mode);
  if (scratch.file_ && access(link_to(scratch.file_).c_str(), F_OK) == 0) return scratch;
  std::string name = scratch_name(target);
  scratch.file_ = Descriptor::try_open(name, O_CREAT | O_EXCL | O_RDWR, mode);
  if (!scratch.file_) return {};
  scratch.name_ = std::move(name);
  return scratch;
}

ScratchFile::ScratchFile(ScratchFile&& other) noexcept
    : target_(std::move(other.target_)), name_(other.release()), file_(std::move(other.file_)) {}

ScratchFile::~ScratchFile() {
  if (!name_.empty()) unlink(name_.c_str());
}

const Descriptor& ScratchFile::descriptor() {
  if (!file_) file_ = Descriptor::open(name_, O_RDWR | O_APPEND);
  return file_;
}

const std::string& ScratchFile::close() {
  if (name_.empty()) {
    std::string name = scratch_name(target_);
    if (linkat(AT_FDCWD, link_to(file_).c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      fail_with_errno("cannot write " + target_);
    }
    name_ = std::move(name);
  }
  if (file_) file_.close(target_);
  return name_;
}

}
