#pragma once

#include "samovar/sdk/archives.h"

namespace samovar {

/// Its members are defined beside the library that each uses.
class ArchiveFormats final : public Archives {
 public:
  std::unique_ptr<ArchiveReader> read(std::unique_ptr<ByteSource> source, std::string file) override;
  std::unique_ptr<ArchiveWriter> write_zip(std::unique_ptr<ByteSink> sink, std::string file, int level) override;
  std::unique_ptr<ByteSource> read_snappy(std::unique_ptr<ByteSource> source, std::string file) override;
  std::unique_ptr<ByteSink> write_snappy(std::unique_ptr<ByteSink> sink) override;
};

}
