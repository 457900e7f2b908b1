#include "samovar/sdk/compression.h"

#include <ctime>
#include <utility>

#include "samovar/error.h"
#include "samovar/sdk/archives.h"

namespace samovar {

std::unique_ptr<ByteSource> read_compressed(const Files& files, const std::string& path, Compression compression) {
  auto source = files.read(path);
  if (compression == Compression::None) return source;
  if (compression == Compression::GZip) return gunzipping(std::move(source), path);
  auto& archives = files.services().get<Archives>();
  if (compression == Compression::Snappy) return archives.read_snappy(std::move(source), path);
  auto reader = archives.read(std::move(source), path);
  while (const auto entry = reader->next()) {
    if (!entry->is_folder) return reader;
  }
  return memory_source({});
}

std::unique_ptr<ByteSink> write_compressed(const Files& files, const std::string& path, WriteMode mode,
                                           Compression compression, const std::string& entry, TaskPool& pool) {
  if (compression == Compression::Zip && std::exchange(mode.append, false) && files.info(path).exists()) {
    fail(ErrorKind::Io, "cannot append to {}, which is a zip archive", path);
  }
  auto sink = files.write(path, mode);
  if (compression == Compression::None) return sink;
  if (compression == Compression::GZip) return gzipping(std::move(sink), pool);
  auto& archives = files.services().get<Archives>();
  if (compression == Compression::Snappy) return archives.write_snappy(std::move(sink));
  constexpr int fastest_level = 1;
  auto writer = archives.write_zip(std::move(sink), path, fastest_level);
  writer->add({.name = entry, .modified = std::time(nullptr) * 1000});
  return writer;
}

}
