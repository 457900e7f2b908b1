#pragma once

#include <memory>
#include <optional>
#include <string>

#include "samovar/sdk/files.h"
#include "samovar/sdk/services.h"

namespace SAMOVAR_API samovar {

struct ArchiveEntry {
  /// With slashes, and none at either end. It may hold "..": check it before using it as a path.
  std::string name{};
  bool is_folder = false;
  std::int64_t size = -1;     ///< Negative if unknown.
  std::int64_t modified = 0;  ///< Milliseconds since 1970.
};

/// Goes through an archive's files and folders in their stored order. As a source it gives the current entry's content.
class ArchiveReader : public ByteSource {
 public:
  /// Empty after the last entry. As in Java, a zip's link is a file that holds the path it points to. Devices, and a
  /// tar's links, are passed over.
  virtual std::optional<ArchiveEntry> next() = 0;
};

/// As a sink it takes the content of the entry last added; `finish` ends the archive and the sink under it.
class ArchiveWriter : public ByteSink {
 public:
  virtual void add(const ArchiveEntry& entry) = 0;
};

/// The formats that need libraries which a plain run should not load. `file` is for messages.
class Archives : public Service {
 public:
  static constexpr std::string_view id = "archives";

  /// Zip, or tar that may be compressed.
  virtual std::unique_ptr<ArchiveReader> read(std::unique_ptr<ByteSource> source, std::string file) = 0;
  /// `level` goes from 0, which only stores, to 9.
  virtual std::unique_ptr<ArchiveWriter> write_zip(std::unique_ptr<ByteSink> sink, std::string file, int level) = 0;

  /// The stream format of snappy-java.
  virtual std::unique_ptr<ByteSource> read_snappy(std::unique_ptr<ByteSource> source, std::string file) = 0;
  virtual std::unique_ptr<ByteSink> write_snappy(std::unique_ptr<ByteSink> sink) = 0;
};

}
