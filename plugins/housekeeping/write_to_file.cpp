#include "samovar/sdk/encoding.h"
#include "samovar/sdk/entry.h"
#include "samovar/sdk/file_selection.h"

namespace samovar {
namespace {

struct WriteToFileSettings {
  VarText file;
  VarText content;
  VarText encoding;
  WriteMode mode;

  void declare(Options& options) {
    options.add("filename", file, "The file.");
    options.add("content", content, "The text; no line end is added.");
    options.add("encoding", encoding, "The file's encoding.");
    options.add("appendFile", mode.append, "Whether to append to the file instead of replacing it.");
    options.add("createParentFolder", mode.create_folders, "Whether to create a missing folder.");
  }
};

class WriteToFile : public JobEntry<WriteToFileSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Write to file", .summary = "Writes a text to a file."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    const Charset charset(context().expand(settings().encoding), context().conventions());
    const std::string path = path_of(settings().file, context());
    const auto sink = charset.encoding(context().files().write(path, settings().mode), path);
    sink->write(context().expand(settings().content));
    sink->finish();
    result.success = true;
  }
};

}
}

SAMOVAR_ENTRY("WRITE_TO_FILE", samovar::WriteToFile);
