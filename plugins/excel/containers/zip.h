#pragma once

#include <memory>
#include <string>
#include <vector>

#include "samovar/sdk/files.h"

namespace samovar::excel {

/// The parts of a zip archive in any order, which sdk/archives.h does not offer. Errors leave out the file's name.
class ZipReader {
 public:
  /// `file` can seek.
  explicit ZipReader(std::unique_ptr<ByteSource> file);
  ~ZipReader();

  std::vector<std::string> names() const;
  /// Names are found ignoring case.
  bool has(const std::string& name) const;
  std::uint64_t size(const std::string& name) const;
  /// Refuses a part that unpacks to more than the limits allow. The source must not outlive the reader.
  std::unique_ptr<ByteSource> open(const std::string& name) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Streams parts of unknown size without the Zip64 fields that office programs reject. As a sink it takes the content
/// of the part last added.
class ZipWriter final : public ByteSink {
 public:
  explicit ZipWriter(ByteSink& sink);
  ~ZipWriter() override;

  void add(const std::string& name);
  void write(std::string_view bytes) override;
  /// Does not finish the sink under it.
  void finish() override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}
