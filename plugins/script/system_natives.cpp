#include <fcntl.h>
#include <netdb.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "natives.h"
#include "samovar/execution.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/process.h"
#include "samovar/sdk/secure_bytes.h"
#include "samovar/sdk/strings.h"

namespace samovar::script {
namespace {

/// The most bytes that a script may load from a file or a program.
constexpr std::size_t largest_content = std::size_t{512} << 20;

Value value_or_null(const std::optional<std::string>& text) { return text ? Value(*text) : Value(); }

void define_variables(Realm& realm, Context& context) {
  Execution& run = context.execution();
  realm.define("names", [&](const Arguments&) { return Row{context.name(), run.flow().name}; });
  realm.define("variable", [&](const Arguments& in) { return value_or_null(context.variables().find(in.text(0))); });
  realm.define("parameter", [&](const Arguments& in) { return run.parameter(in.text(0)).value_or(""); });
  realm.define("expand", [&](const Arguments& in) { return context.variables().expand(in.text(0)); });
  realm.define("setVariable", [&](const Arguments& in) {
    std::int64_t levels = in.integer(2);
    for (Execution* flow = &run; flow != nullptr && levels-- >= 0; flow = flow->parent()) {
      if (in.is_text(1)) {
        flow->variables().set(in.text(0), in.text(1));
      } else {
        flow->variables().unset(in.text(0));
      }
    }
    return Reply();
  });
  realm.define("property",
               [&](const Arguments& in) { return value_or_null(run.engine().variables().find(in.text(0))); });
  realm.define("setProperty", [&](const Arguments& in) {
    run.engine().variables().set(in.text(0), in.text(1));
    return Reply();
  });
}

/// Defines a function of a resolved path and further arguments that returns nothing.
template <class Action>
void define_file_action(Realm& realm, Context& context, const std::string& name, Action action) {
  realm.define(name, [&context, action](const Arguments& in) {
    action(context.files(), context.files().resolve(in.text(0)), in);
    return Reply();
  });
}

/// A script may read back what it wrote, so this acts at once and not when the step ends.
void write_file(const std::string& path, std::string_view bytes, bool appends) {
  std::FILE* file = std::fopen(path.c_str(), appends ? "abe" : "wbe");
  if (file == nullptr) fail_with_errno("cannot open " + path);
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  if (std::fclose(file) != 0 || !written) fail_with_errno("cannot write " + path);
}

void define_files(Realm& realm, Context& context) {
  using Path = const std::string&;
  realm.define("fileFacts", [&](const Arguments& in) {
    const FileInfo file = context.files().info(context.files().resolve(in.text(0)));
    return Row{static_cast<int>(file.kind), file.size, file.modified, short_name(file.path), file_extension(file.path),
               parent_folder(file.path),    file.path};
  });
  realm.define("readFile", [&](const Arguments& in) {
    const std::string path = context.files().resolve(in.text(0));
    return Charset(in.text(1), context.conventions()).decode(context.files().read_all(path, largest_content), path);
  });
  define_file_action(realm, context, "writeFile",
                     [](Files&, Path path, const Arguments& in) { write_file(path, in.bytes(1), in.flag(2)); });
  define_file_action(realm, context, "touch", [](Files& files, Path path, const Arguments&) {
    if (!files.info(path).exists()) write_file(path, "", true);
    if (utimensat(AT_FDCWD, path.c_str(), nullptr, 0) != 0) fail_with_errno("cannot touch " + path);
  });
  define_file_action(realm, context, "remove", [](Files& files, Path path, const Arguments&) { files.remove(path); });
  define_file_action(realm, context, "createFolder",
                     [](Files& files, Path path, const Arguments&) { files.create_folders(path); });
  define_file_action(realm, context, "copy",
                     [](Files& files, Path path, const Arguments& in) { files.copy(path, files.resolve(in.text(1))); });
  define_file_action(realm, context, "move",
                     [](Files& files, Path path, const Arguments& in) { files.move(path, files.resolve(in.text(1))); });
}

/// The words of the command are joined by NUL. Its lines of output are joined by nothing, as in Kettle.
std::string execute(const std::string& words, Context& context) {
  Command command;
  for (const std::string_view word : split(words, '\0')) command.arguments.emplace_back(word);
  std::string output;
  run_process(command, context, [&](ProcessStream stream, std::string_view line) {
    if (stream == ProcessStream::Output) output += line;
    if (output.size() > largest_content) fail(ErrorKind::Io, "the program wrote more than {} bytes", largest_content);
  });
  return Charset("", context.conventions()).decode(output);
}

Reply resolve_host(const Arguments& in) {
  addrinfo* found = nullptr;
  if (getaddrinfo(in.text(0).c_str(), nullptr, nullptr, &found) != 0) return {};
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  const addrinfo* chosen = found;
  while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (chosen == nullptr) chosen = found;
  std::array<char, NI_MAXHOST> name{};
  const int flags = in.flag(1) ? 0 : NI_NUMERICHOST;
  if (getnameinfo(chosen->ai_addr, chosen->ai_addrlen, name.data(), name.size(), nullptr, 0, flags) != 0) return {};
  return std::string(name.data());
}

}

void define_system_natives(Realm& realm, Context& context) {
  define_variables(realm, context);
  define_files(realm, context);
  realm.define("log", [&](const Arguments& in) {
    context.log().print(static_cast<LogLevel>(in.integer(0)), "{}", in.text(1));
    return Reply();
  });
  realm.define("warn", [&](const Arguments& in) {
    context.log().warning(in.text(0));
    return Reply();
  });
  realm.define("sleep", [&](const Arguments& in) {
    context.sleep(std::chrono::milliseconds(std::clamp<std::int64_t>(in.integer(0), 0, INT32_MAX)));
    return Reply();
  });
  realm.define("execute", [&](const Arguments& in) { return execute(in.text(0), context); });
  realm.define("resolveHost", resolve_host);
  realm.define("randomBytes",
               [](const Arguments& in) { return Value::of_bytes(Type::Binary, secure_bytes(in.position(0))); });
}

}
