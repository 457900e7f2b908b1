#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "samovar/sdk/files.h"
#include "samovar/trans.h"

namespace samovar::cli {

/// Keeps the rows that each step of a run writes, in memory, and writes them out as JSON.
class Capture {
 public:
  /// Call it before the run starts.
  Capture(Trans& trans, std::unique_ptr<ByteSink> sink);

  /// Call it once the run has ended.
  void finish();

 private:
  /// JSON texts. Each row starts with a comma.
  struct Stream {
    std::string fields = "[]";
    std::map<std::size_t, std::string> rows_by_copy;
  };
  struct StepRows {
    Stream written;
    Stream rejected;
  };

  RowListener listener(Stream& stream);
  void write_stream(std::string_view prefix, const Stream& stream);

  std::unique_ptr<ByteSink> sink_;
  std::mutex mutex_;
  std::map<std::string, StepRows> steps_;
};

}
