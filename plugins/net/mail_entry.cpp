#include <algorithm>

#include "mail_client.h"
#include "mail_settings.h"
#include "samovar/execution.h"
#include "samovar/sdk/entry.h"

namespace samovar {
namespace {

struct MailEntrySettings : MailSettings {
  bool attaches_files = false;
  std::vector<std::string> file_types;

  void declare(Options& options) {
    MailSettings::declare(options, "Gives");
    options.add("include_files", attaches_files, "Whether the result's files are attached.");
    options.list("filetypes/filetype", "", file_types, "Their types: GENERAL, LOG, ERRORLINE, ERROR or WARNING.");
  }
};

std::string result_text(const Result& result) {
  const Counters& lines = result.counters;
  return fmt::format(
      "Previous results:\n-----------------\nJob entry Nr : {}\nErrors : {}\nLines read : {}\nLines written : {}\n"
      "Lines input : {}\nLines output : {}\nLines updated : {}\nLines rejected : {}\nScript exist status : {}\n"
      "Result : {}\n\n",
      result.entry_number, lines.errors, lines.read, lines.written, lines.input, lines.output, lines.updated,
      lines.rejected, result.exit_status, result.success);
}

class MailEntry final : public JobEntry<MailEntrySettings> {
 public:
  static constexpr EntryTraits traits{.title = "Mail", .summary = "Sends a message about the job, with its files."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    const MailSettings::Reader read = [&](const VarText& option) { return context().expand(option); };
    const bool reports = !settings().has_only_comment;
    MailMessage message = settings().message(read);
    if (reports) MailSettings::add_text(message, job_text());
    MailSettings::add_text(message, settings().date_text(context()));
    if (reports) MailSettings::add_text(message, result_text(result) + settings().contact_text(read) + path_text());
    if (settings().attaches_files) attach_files(message, chosen_files(result), zip_name(), context());
    settings().attach_images(message, true, context());
    MailClient(&context()).send(settings().server(read, context()), message);
    result.success = true;
  }

 private:
  std::string job_text() const {
    const FlowMeta& job = context().execution().flow();
    const std::string& directory = job.source.repository_directory;
    return fmt::format("Job:\n-----\nJobName : {}\nDirectory : {}\nJobEntry : {}\n\n", job.name,
                       directory.empty() ? "/" : directory, context().name());
  }

  std::string path_text() const {
    std::string path = context().name();
    for (const Execution* run = &context().execution(); run != nullptr; run = run->parent()) {
      path.insert(0, run->flow().name + " > ");
    }
    return "Path to this job entry:\n------------------------\n" + path + '\n';
  }

  std::string zip_name() const {
    if (!settings().zips) return {};
    const std::string name = context().expand(settings().zip_name);
    return name.empty() ? "files.zip" : name;
  }

  std::vector<FileInfo> chosen_files(const Result& result) const {
    const std::vector<std::string>& types = settings().file_types;
    std::vector<FileInfo> files;
    for (const ResultFile& listed : result.files) {
      if (std::find(types.begin(), types.end(), listed.type) == types.end()) continue;
      FileInfo file = context().files().info(context().files().resolve(listed.path));
      if (file.kind == FileInfo::Kind::File) {
        files.push_back(std::move(file));
      } else {
        context().log().warning(file.path + " is no file, and is not attached");
      }
    }
    return files;
  }
};

}

SAMOVAR_ENTRY("MAIL", MailEntry);

}
