#pragma once

#include <memory>
#include <string>

#include "samovar/sdk/context.h"
#include "samovar/sdk/encoding.h"

namespace SAMOVAR_API samovar {

/// The files in which a reader notes the errors that it ignores. Each is named after the input file and the
/// run's start, and is written only if the step names a folder for it.
class ErrorNotes {
 public:
  struct Places {
    VarText missing_files_folder;
    std::string missing_files_extension;
    VarText line_numbers_folder;
    std::string line_numbers_extension;
    VarText warnings_folder;
    std::string warnings_extension;

    void declare(Options& options);
  };

  ErrorNotes(const Places& settings, Charset charset, StepContext& context)
      : settings_(settings), charset_(std::move(charset)), context_(context) {}

  void note_missing(const std::string& path);
  void note_line(const std::string& path, std::int64_t line);
  void end_file();

 private:
  std::unique_ptr<ByteSink> start(const VarText& folder, const std::string& path, const std::string& extension);

  const Places& settings_;
  Charset charset_;
  StepContext& context_;
  std::unique_ptr<ByteSink> lines_;
};

}
