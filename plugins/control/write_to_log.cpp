#include "samovar/sdk/entry_log.h"

namespace samovar {
namespace {

struct WriteToLogSettings {
  VarText subject;
  VarText message;
  LogLevel level = LogLevel::Basic;

  void declare(Options& options) {
    options.add("logsubject", subject, "The subject of the log line; if empty, the entry's name.");
    options.add("logmessage", message, "The text to log.");
    declare_log_level(options, level, "The log level from which the text shows.");
  }
};

class WriteToLog : public JobEntry<WriteToLogSettings> {
 public:
  static constexpr EntryTraits traits{
      .title = "Write to log", .summary = "Logs a text, and is true.", .keeps_errors = true};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    result.success = true;
    if (settings().message.empty() || !context().log().shows(settings().level)) return;
    const std::string subject = context().expand(settings().subject);
    const Log log = context().log().about(subject.empty() ? context().name() : subject);
    log.write(settings().level, context().expand(settings().message));
  }
};

}
}

SAMOVAR_ENTRY("WRITE_TO_LOG", samovar::WriteToLog);
