#pragma once

#include "cli/session.h"
#include "samovar/error.h"

namespace samovar::cli {

struct FlowFile {
  XmlDocument document;
  FlowSource source;
};

/// Reads the flow that the command line names, from a repository or a file. Throws Exit if it names none, and after
/// answering a request to list or export a repository.
FlowFile read_flow(Session& session);

/// That flow as a TransMeta or a JobMeta. A failure to load it becomes Exit with the program's code for that.
template <class Meta>
Meta load_flow(Session& session) {
  try {
    FlowFile file = read_flow(session);
    return Meta(std::move(file.document), std::move(file.source));
  } catch (const Error& error) {
    throw Exit(session.program().load_failure, error.what());
  }
}

}
