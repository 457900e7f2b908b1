#include <algorithm>

#include "samovar/sdk/entry.h"
#include "samovar/sdk/file_selection.h"
#include "samovar/sdk/lenient_number.h"

namespace samovar {
namespace {

struct WaitForFileSettings {
  VarText file;
  VarText timeout{"0"};
  VarText cycle{"60"};
  bool accepts_timeout = false;
  bool awaits_steady_size = false;
  bool adds_to_result = false;

  void declare(Options& options) {
    options.add("filename", file, "The file or folder.");
    options.add("maximum_timeout", timeout, "How many seconds to wait for it; 0 means for ever.");
    options.add("check_cycle_time", cycle, "The seconds between two looks.");
    options.add("success_on_timeout", accepts_timeout, "Whether the entry is true even if the file never comes.");
    options.add("file_size_check", awaits_steady_size, "Whether to wait on until the size is the same at two looks.");
    options.add("add_filename_result", adds_to_result, "Whether the file joins the result files.");
  }
};

class WaitForFile : public JobEntry<WaitForFileSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Wait for file", .summary = "Waits until a file exists."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    const std::int64_t seconds = parse_integer(context().expand(settings().cycle)).value_or(0);
    const Clock::duration cycle = bounded(seconds > 0 ? seconds : 60);
    FileInfo file = await(path_of(settings().file, context()), cycle);
    result.success = file.exists() || settings().accepts_timeout;
    if (file.kind != FileInfo::Kind::File) return;
    for (std::int64_t before = -1; settings().awaits_steady_size && before != file.size;) {
      before = file.size;
      context().sleep(cycle);
      file = existing(file.path, context());
    }
    if (settings().adds_to_result) context().add_result_file(result, {.path = file.path});
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds for_ever = std::chrono::years(100);

  static Clock::duration bounded(std::int64_t seconds) { return std::min(std::chrono::seconds(seconds), for_ever); }

  FileInfo await(const std::string& path, Clock::duration cycle) const {
    const std::int64_t seconds = number_or_zero(settings().timeout, "the timeout", context());
    const Clock::time_point deadline = Clock::now() + (seconds > 0 ? bounded(seconds) : for_ever);
    while (true) {
      FileInfo file = context().files().info(path);
      const Clock::duration left = deadline - Clock::now();
      if (file.exists() || left <= Clock::duration::zero()) return file;
      context().sleep(std::min(cycle, left));
    }
  }
};

}
}

SAMOVAR_ENTRY("WAIT_FOR_FILE", samovar::WaitForFile);
