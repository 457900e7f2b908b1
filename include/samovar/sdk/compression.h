#pragma once

#include <array>
#include <memory>
#include <string>

#include "samovar/sdk/files.h"
#include "samovar/sdk/options.h"

namespace SAMOVAR_API samovar {

class TaskPool;

enum class Compression { None, GZip, Zip, Snappy };

/// For Options::choice.
inline constexpr std::array<Choice<Compression>, 4> compression_choices{{{"None", Compression::None},
                                                                         {"GZip", Compression::GZip},
                                                                         {"Zip", Compression::Zip},
                                                                         {"Snappy", Compression::Snappy}}};

/// The content of a compressed file; of a zip archive, its first file. A damaged or cut file is an Io error.
std::unique_ptr<ByteSource> read_compressed(const Files& files, const std::string& path, Compression compression);
/// `entry` names the one file in a zip archive, to which nothing can be appended. Gzip works on the pool.
std::unique_ptr<ByteSink> write_compressed(const Files& files, const std::string& path, WriteMode mode,
                                           Compression compression, const std::string& entry, TaskPool& pool);

/// Reads all the members of a gzip stream. `file` is for messages.
std::unique_ptr<ByteSource> gunzipping(std::unique_ptr<ByteSource> source, std::string file);
std::unique_ptr<ByteSink> gzipping(std::unique_ptr<ByteSink> sink, TaskPool& pool);

}
