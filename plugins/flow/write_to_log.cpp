#include "logged_field.h"
#include "samovar/sdk/step.h"

namespace samovar {
namespace {

struct WriteToLogSettings {
  LogLevel level = LogLevel::Basic;
  bool show_names = false;
  bool limited = false;
  std::int64_t limit = 5;
  VarText message;
  std::vector<std::string> fields;

  void declare(Options& options) {
    options.choice("loglevel", level,
                   {{"log_level_nothing", LogLevel::Nothing},
                    {"log_level_error", LogLevel::Error},
                    {"log_level_minimal", LogLevel::Minimal},
                    {"log_level_basic", LogLevel::Basic},
                    {"log_level_detailed", LogLevel::Detailed},
                    {"log_level_debug", LogLevel::Debug},
                    {"log_level_rowlevel", LogLevel::Rowlevel}},
                   "The log level from which the rows show.");
    options.add("displayHeader", show_names, "Whether each value follows its field's name.");
    options.add("limitRows", limited, "Whether only the first rows are logged.");
    options.add("limitRowsNumber", limit, "How many rows are logged under that limit; at least one is.");
    options.add("logmessage", message, "A text to show above the values of each row.");
    options.list("fields/field", "name", fields, "The fields to show; all of them if none is listed.");
  }
};

class WriteToLog : public WithSettings<WriteToLogSettings> {
 public:
  static constexpr StepTraits traits{.title = "Write to log", .summary = "Shows rows in the log, and passes them on."};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    const RowMeta& input = binding.input();
    if (settings().fields.empty()) fields_ = all_logged_fields(input, conventions());
    for (const std::size_t index : input.indexes_of(settings().fields))
      fields_.emplace_back(input, index, conventions());
    return input;
  }

  void run(Streams& streams) override {
    std::int64_t limit = settings().limited ? std::max<std::int64_t>(settings().limit, 1) : INT64_MAX;
    if (!context().log().shows(settings().level)) limit = 0;
    std::int64_t logged = 0;
    while (const auto batch = streams.take()) {
      if (logged == 0) message_ = context().expand(settings().message);
      for (std::size_t row = 0; row < batch->rows() && logged < limit; ++row) {
        context().check_stop();
        context().log().write(settings().level, entry(*batch, row, ++logged));
      }
      streams.put(*batch);
    }
  }

 private:
  std::string entry(const Batch& batch, std::size_t row, std::int64_t number) const {
    std::string text = fmt::format("\n------------> Linenr {}------------------------------\n", number);
    if (!message_.empty()) text += message_ + "\n\n";
    for (const LoggedField& field : fields_) {
      if (settings().show_names) text += batch.fields()[field.index()].name + " = ";
      text += field.text(batch, row) + "\n";
    }
    return text + "\n====================";
  }

  std::vector<LoggedField> fields_;
  std::string message_;
};

}
}

SAMOVAR_STEP("WriteToLog", samovar::WriteToLog);
