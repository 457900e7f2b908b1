#include "cli/locate.h"

#include "samovar/repository.h"
#include "samovar/sdk/strings.h"

namespace samovar::cli {
namespace {

FlowFile read_file(const Session& session, FlowSource source) {
  return {XmlDocument::parse(session.files().read_all(source.file, XmlDocument::max_bytes), source.file),
          std::move(source)};
}

void print_repositories(Session& session) {
  int number = 0;
  for (const RepositoryInfo& info : list_repositories(session.engine().variables())) {
    print_line(fmt::format("#{} : {} [{}]", ++number, info.name, info.description));
  }
}

/// The entry of repositories.xml that the variable KETTLE_REPOSITORY names, else the one that -rep does.
std::optional<RepositoryInfo> chosen_repository(Session& session) {
  const Variables& variables = session.engine().variables();
  std::string name = variables.get("KETTLE_REPOSITORY");
  if (name.empty()) name = session.command().repository;
  if (name.empty() || session.command().no_repository) return std::nullopt;
  for (const RepositoryInfo& info : list_repositories(variables)) {
    if (equals_ignoring_case(info.name, name)) return info;
  }
  throw Exit(exit_code::not_loaded, fmt::format("there is no repository {} in repositories.xml", quote(name)));
}

/// Writes the flows of one kind in and below a directory, each with its directory at `directory_tag`.
void export_flows(const Session& session, const FileRepository& repository, const std::string& directory,
                  std::string_view extension, std::string_view directory_tag, ByteSink& sink) {
  for (const std::string& name : repository.flows(directory, extension)) {
    const FlowFile file = read_file(session, repository.find(directory, name, extension));
    file.document.root().set_text(directory_tag, file.source.repository_directory);
    sink.write(file.document.root().to_string());
  }
  for (const std::string& name : repository.directories(directory)) {
    export_flows(session, repository, fmt::format("{}/{}", directory, name), extension, directory_tag, sink);
  }
}

void export_repository(const Session& session, const FileRepository& repository) {
  const CommandLine& command = session.command();
  const auto sink = session.files().write(session.resolver().resolve(command.export_file), {});
  sink->write("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<repository>\n<transformations>\n");
  export_flows(session, repository, command.directory, ".ktr", "info/directory", *sink);
  sink->write("</transformations>\n<jobs>\n");
  export_flows(session, repository, command.directory, ".kjb", "directory", *sink);
  sink->write("</jobs>\n</repository>\n");
  sink->finish();
}

Exit missing_directory(const Session& session) {
  return Exit(exit_code::not_loaded,
              fmt::format("the repository has no folder {}", quote(session.command().directory)));
}

void answer_from_repository(const Session& session, const FileRepository& repository) {
  const CommandLine& command = session.command();
  if (!repository.has_directory(command.directory)) throw missing_directory(session);
  if (!command.list_flows && !command.list_directories) return export_repository(session, repository);
  const auto names = command.list_flows ? repository.flows(command.directory, session.program().extension)
                                        : repository.directories(command.directory);
  for (const std::string& name : names) print_line(name);
}

}

FlowFile read_flow(Session& session) {
  const CommandLine& command = session.command();
  const Program& program = session.program();
  const auto info = chosen_repository(session);
  if (command.list_repositories) print_repositories(session);

  if (command.list_flows || command.list_directories || !command.export_file.empty()) {
    if (!info) throw Exit(exit_code::not_loaded, "no repository is named: give -rep");
    answer_from_repository(session, FileRepository::open(*info, session.resolver()));
    throw Exit(exit_code::success);
  }
  if (info && !command.flow_name.empty()) {
    const auto repository = FileRepository::open(*info, session.resolver());
    if (repository.has_directory(command.directory)) {
      return read_file(session, repository.find(command.directory, command.flow_name, program.extension));
    }
    if (command.file.empty()) throw missing_directory(session);
    session.log().warning(fmt::format("{}, so -file is run", missing_directory(session).what()));
  }
  if (!command.file.empty()) return read_file(session, {.file = session.resolve_argument(command.file)});

  if (command.list_repositories) throw Exit(program.runs_jobs() ? exit_code::not_loaded : exit_code::success);
  throw Exit(exit_code::not_loaded, fmt::format("there is no {} to load: give -file, or -rep and -{}",
                                                program.flow_kind, program.runs_jobs() ? "job" : "trans"));
}

}
