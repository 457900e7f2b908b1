#include "meta/flow_file.h"

#include <array>
#include <cstdio>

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

std::string describe(const FlowSource& source) { return source.file.empty() ? "the XML text" : source.file; }

XmlNode flow_root(const XmlDocument& document, std::string_view tag, const FlowSource& source) {
  const XmlNode root = document.root();
  if (!equals_ignoring_case(root.name(), tag)) {
    fail(ErrorKind::Invalid, "{} is not a {}: its root element is <{}>", describe(source), tag, root.name());
  }
  return root;
}

std::string flow_name(std::string_view stated, const FlowSource& source) {
  const std::string_view file = short_name(source.file);
  return std::string(stated.empty() ? file.substr(0, file.rfind('.')) : stated);
}

}
