#include <samovar/sdk/entry.h>
#include <samovar/sdk/files.h>

#include <filesystem>

using namespace samovar;

struct FreeSpaceSettings {
  VarText folder{"."};
  VarText megabytes{"1024"};

  void declare(Options& options) {
    options.add("folder", folder, "A folder on the file system.");
    options.add("megabytes", megabytes, "How much must be free.");
  }
};

class FreeSpace : public JobEntry<FreeSpaceSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Check free space", .summary = "Is true if a file system has room."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    const std::string folder = context().files().resolve(context().expand(settings().folder));
    const auto free = static_cast<std::int64_t>(std::filesystem::space(folder).available >> 20);
    context().log().print(LogLevel::Basic, "{} MB are free in {}", free, folder);
    result.success = free >= context().expand_integer(settings().megabytes, "megabytes", 0);
  }
};

SAMOVAR_ENTRY("FREE_SPACE", FreeSpace);
