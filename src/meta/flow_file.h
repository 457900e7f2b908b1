#pragma once

#include <string>

#include "samovar/flow_meta.h"

namespace samovar {

/// Throws unless the document is a job, or a transformation, as `is_job` says.
FlowMeta read_flow_meta(bool is_job, XmlDocument document, FlowSource source);
/// The source of a file named by the host.
FlowSource file_source(const std::string& path);
/// The file's path, or a stand-in for text from memory.
std::string describe(const FlowSource& source);
/// Throws an Invalid error that names the file.
[[noreturn]] void refuse_flow(const FlowMeta& flow, const std::string& why);

}
