#pragma once

#include <string>

#include "io/descriptor.h"

namespace samovar {

class Execution;

/// A file beside a target that holds its coming or its former content, and is removed unless it is renamed. Where the
/// file system allows it has no name until it needs one, so that a killed process leaves nothing behind.
class ScratchFile {
 public:
  /// Empty, with errno set, if no file can be made in the target's folder.
  static std::optional<ScratchFile> create(const std::string& target, mode_t mode);
  ScratchFile(ScratchFile&& other) noexcept;
  ScratchFile& operator=(ScratchFile&&) = delete;
  ~ScratchFile();

  /// Positioned at the end. Opens the file again after `close`.
  const Descriptor& descriptor();
  /// Gives the file a hidden name, which it returns, and closes it.
  const std::string& close();
  /// The caller has renamed the file, or takes charge of its name.
  std::string release() { return std::exchange(name_, {}); }

 private:
  explicit ScratchFile(std::string target) : target_(std::move(target)) {}

  std::string target_;
  std::string name_;
  Descriptor file_;
};

/// An unused hidden name beside `target`.
std::string scratch_name(const std::string& target);
/// The one hidden name beside `target` for the record of a copy into it. No sweep removes such a file.
std::string record_name(const std::string& target);
/// Listings leave both kinds out.
bool is_scratch_name(std::string_view short_name);
/// Removes those that killed runs have left in the folder. It looks once in a run and all its sub-flows.
void sweep_scratch_files(const std::string& folder, Execution& run);

}
