#include "meta/flow_file.h"

#include <array>
#include <cstdio>
#include <filesystem>

#include "samovar/error.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/strings.h"

namespace samovar {

XmlDocument read_flow_file(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) fail_with_errno("cannot open " + path);
  std::string bytes;
  std::array<char, 16384> block{};
  while (bytes.size() <= XmlDocument::max_bytes && std::feof(file.get()) == 0) {
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get()) != 0) fail_with_errno("cannot read " + path);
  }
  return XmlDocument::parse(bytes, path);
}

FlowSource file_source(const std::string& path) { return {.file = std::filesystem::absolute(path).lexically_normal()}; }

std::string describe(const FlowSource& source) { return source.file.empty() ? "the XML text" : source.file; }

void refuse_flow(const FlowMeta& flow, const std::string& why) {
  fail(ErrorKind::Invalid, "{}: {}", describe(flow.source), why);
}

FlowMeta read_flow_meta(bool is_job, XmlDocument document, FlowSource source) {
  FlowMeta flow{is_job, {}, std::move(source), {}, std::move(document)};
  const XmlNode root = flow.document.root();
  const std::string_view tag = is_job ? "job" : "transformation";
  if (!equals_ignoring_case(root.name(), tag)) {
    refuse_flow(flow, fmt::format("it is not a {}: its root element is <{}>", tag, root.name()));
  }
  const XmlNode info = is_job ? root : root.child("info");
  const std::string_view file = short_name(flow.source.file);
  flow.name = info.text("name").empty() ? file.substr(0, file.rfind('.')) : info.text("name");
  for (const XmlNode& xml : info.children("parameters/parameter")) {
    if (xml.text("name").empty()) continue;
    flow.parameters.push_back(
        {std::string(xml.text("name")), std::string(xml.text("default_value")), std::string(xml.text("description"))});
  }
  return flow;
}

}
