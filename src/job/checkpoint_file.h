#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "job/checkpoint_format.h"

namespace samovar {

/// The file that holds a job's latest checkpoint. Only its owner can read it.
class CheckpointFile {
 public:
  explicit CheckpointFile(std::string path = {}) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }
  /// Empty if there is no such file. Throws if it is damaged or of a later format.
  std::optional<Checkpoint> read() const;
  /// Durable on return. After a crash the file gives this checkpoint or the one before.
  void write(Checkpoint checkpoint);
  void remove();

 private:
  void replace(const std::string& record);
  void append(const std::string& bytes);

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  /// The digests of the lists in the file.
  std::set<std::string> stored_;
  /// How much may still be appended before the file has doubled.
  std::size_t room_ = 0;
};

}
