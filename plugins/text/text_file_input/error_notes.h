#pragma once

#include <memory>
#include <string>

#include "samovar/sdk/encoding.h"
#include "text_file_input/settings.h"

namespace samovar::text {

/// The files in which a Text file input notes the errors that it ignores. Each is named after the input file and the
/// run's start, and is written only if the step names a folder for it.
class ErrorNotes {
 public:
  ErrorNotes(const ErrorHandling& settings, const Charset& charset, StepContext& context)
      : settings_(settings), charset_(charset), context_(context) {}

  void note_missing(const std::string& path);
  void note_line(const std::string& path, std::int64_t line);
  void end_file();

 private:
  std::unique_ptr<ByteSink> start(const VarText& folder, const std::string& path, const std::string& extension);

  const ErrorHandling& settings_;
  const Charset& charset_;
  StepContext& context_;
  std::unique_ptr<ByteSink> lines_;
};

}
