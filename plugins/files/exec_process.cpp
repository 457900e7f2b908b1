#include <algorithm>

#include "file_steps.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/process.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

struct ExecProcessSettings {
  std::string command_field;
  bool has_argument_fields = false;
  std::vector<std::string> argument_fields;
  VarText output_field;
  VarText error_field;
  VarText status_field;
  VarText line_delimiter;
  bool requires_success = false;

  void declare(Options& options) {
    options.add("processfield", command_field,
                "The field with the command, which is split at blanks; no shell reads it.");
    options.add("argumentsInFields", has_argument_fields, "Whether that field holds the program alone.");
    options.list("argumentFields/argumentField", "argumentFieldName", argument_fields, "A field for each argument.");
    options.add("resultfieldname", output_field, "The new field for the standard output.");
    options.add("errorfieldname", error_field, "The new field for the error output.");
    options.add("exitvaluefieldname", status_field, "The new field for the exit status.");
    options.add("outputlinedelimiter", line_delimiter, "The text between the lines of either output.");
    options.add("failwhennotsuccess", requires_success, "Whether a status other than 0 is an error.");
  }
};

class ExecProcess final : public WithSettings<ExecProcessSettings, RowActionStep> {
 public:
  static constexpr StepTraits traits{.title = "Execute a process",
                                     .summary = "Runs a program for each row, and adds its output and exit status.",
                                     .error_code = "ExecProcess001",
                                     .writes = true};

  ExecProcess(const Settings& settings, StepContext& context)
      : WithSettings(settings, context),
        charset_({}, context.conventions()),
        delimiter_(context.expand(settings.line_delimiter)) {
    if (settings.output_field.empty()) fail(ErrorKind::Invalid, "the field for the output has no name");
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta output = binding.input();
    parts_.emplace_back(output, settings().command_field, conventions());
    for (const std::string& name : settings().argument_fields) {
      if (settings().has_argument_fields) parts_.emplace_back(output, name, conventions());
    }
    output.add({context().expand(settings().output_field), Type::String, 100});
    if (!settings().error_field.empty()) output.add({context().expand(settings().error_field), Type::String, 100});
    if (!settings().status_field.empty())
      output.add(counter_field(context().expand(settings().status_field), conventions()));
    return output;
  }

 private:
  static constexpr std::size_t most_output = std::size_t{256} << 20;

  Command command_of(const Row& row) const {
    Command command;
    for (const RowText& part : parts_) command.arguments.push_back(part(row));
    std::string line = command.arguments.front();
    if (strip(line).empty()) fail(ErrorKind::Data, "the field {} holds no command", quote(settings().command_field));
    if (settings().has_argument_fields) return command;
    std::replace_if(
        line.begin(), line.end(), [](char byte) { return byte >= '\t' && byte <= '\r'; }, ' ');
    command.arguments.clear();
    for (const std::string_view word : split(line, ' ')) {
      if (!word.empty()) command.arguments.emplace_back(word);
    }
    return command;
  }

  bool act(Row& row) override {
    const Command command = command_of(row);
    const std::string program = quote(command.arguments.front());
    std::string output;
    std::string errors;
    int status = 1;
    try {
      status = run_process(command, context(), [&](ProcessStream stream, std::string_view line) {
        std::string& text = stream == ProcessStream::Output ? output : errors;
        text.append(text.empty() ? "" : delimiter_).append(charset_.decode(line, "the output of " + program));
        if (text.size() > most_output) fail(ErrorKind::Data, "{} wrote more than {} bytes", program, most_output);
      });
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Io) throw;
      errors = error.cause();  // for Kettle, a program that does not start has failed with status 1
    }
    if (status != 0 && settings().requires_success) {
      fail(ErrorKind::Data, "{} ended with status {}: {}", program, status, errors.empty() ? output : errors);
    }
    row.emplace_back(std::move(output));
    if (!settings().error_field.empty()) row.emplace_back(std::move(errors));
    if (!settings().status_field.empty()) row.emplace_back(status);
    return true;
  }
  std::string blamed_field() const override { return settings().output_field.raw; }

  Charset charset_;
  std::string delimiter_;
  std::vector<RowText> parts_;
};

}

SAMOVAR_STEP("ExecProcess", ExecProcess);

}
