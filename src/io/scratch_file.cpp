#include "io/scratch_file.h"

#include <fcntl.h>
#include <sys/random.h>
#include <unistd.h>

#include "samovar/error.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/files.h"

namespace samovar {
namespace {

constexpr std::string_view marker = ".samovar-";
constexpr std::size_t random_digits = 16;

std::string link_to(const Descriptor& file) { return fmt::format("/proc/self/fd/{}", file.number()); }

}

std::string scratch_name(const std::string& target) {
  std::uint64_t random = 0;
  if (getentropy(&random, sizeof random) != 0) fail_with_errno("cannot name a file beside " + target);
  const std::string_view name = short_name(target).substr(0, 100);
  return child_path(parent_folder(target),
                    fmt::format(".{}{}{:0{}x}", name.substr(0, valid_utf8_size(name)), marker, random, random_digits));
}

bool is_scratch_name(std::string_view short_name) {
  return short_name.starts_with('.') && short_name.size() > random_digits &&
         short_name.substr(0, short_name.size() - random_digits).ends_with(marker);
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
