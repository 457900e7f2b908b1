#include "library.h"

#include <libxml/parser.h>
#include <libxml/uri.h>
#include <libxml/xmlschemastypes.h>
#include <libxslt/xslt.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <utility>

#include "parser.h"
#include "samovar/sdk/strings.h"

namespace samovar::xml {
namespace {

constexpr std::size_t longest_error = 1000;

class LocalFile final : public ByteSource {
 public:
  explicit LocalFile(const std::string& path) : path_(path), file_(std::fopen(path.c_str(), "rbe")) {
    if (!file_) fail_with_errno("cannot read " + path);
  }
  std::size_t read(std::span<char> into) override {
    const std::size_t size = std::fread(into.data(), 1, into.size(), file_.get());
    if (std::ferror(file_.get()) != 0) fail_with_errno("cannot read " + path_);
    return size;
  }
  std::optional<double> progress() const override { return {}; }

 private:
  std::string path_;
  Owned<std::FILE, std::fclose> file_;
};

std::string local_path(const char* address) {
  const Owned<xmlURI, xmlFreeURI> parts(xmlParseURI(address));
  if (!parts) return address;
  if (parts->path == nullptr || (parts->scheme != nullptr && std::string_view(parts->scheme) != "file")) {
    fail(ErrorKind::Unsupported, "{} is not fetched; refer to a local copy", quote(address));
  }
  return parts->path;
}

std::string dump(xmlNode& node) {
  const Owned<xmlOutputBuffer, xmlOutputBufferClose> out(xmlAllocOutputBuffer(nullptr));
  xmlNodeDumpOutput(out.get(), node.doc, &node, 0, 0, "UTF-8");
  return std::string(
      view(xmlOutputBufferGetContent(out.get()), static_cast<std::ptrdiff_t>(xmlOutputBufferGetSize(out.get()))));
}

}

std::string take(xmlChar* text) {
  std::string copy(view(text));
  xmlFree(text);
  return copy;
}

Session::Session() {
  // Left alone, the libraries would set these up on first use, which is not safe between threads.
  [[maybe_unused]] static const bool is_initialised = (xmlInitParser(), xmlSchemaInitTypes(), xsltInit(), true);
  generic_ = std::exchange(xmlGenericError, note);
  generic_context_ = std::exchange(xmlGenericErrorContext, this);
  structured_ = std::exchange(xmlStructuredError, note_structured);
  structured_context_ = std::exchange(xmlStructuredErrorContext, this);
  opener_ = std::exchange(xmlParserInputBufferCreateFilenameValue, open_referred);
}

Session::~Session() {
  xmlGenericError = generic_;
  xmlGenericErrorContext = generic_context_;
  xmlStructuredError = structured_;
  xmlStructuredErrorContext = structured_context_;
  xmlParserInputBufferCreateFilenameValue = opener_;
}

void Session::fail(ErrorKind kind, std::string_view subject) const {
  samovar::fail(kind, "{}: {}", subject, has_error() ? strip(error_) : "no reason is given");
}

void Session::note(void* session, const char* format, ...) {
  std::array<char, longest_error> text{};
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(text.data(), text.size(), format, arguments);
  va_end(arguments);
  std::string& error = static_cast<Session*>(session)->error_;
  if (error.size() < longest_error) (error += strip(text.data())) += ' ';
}

void Session::note_structured(void* session, xmlError* error) {
  std::string& first = static_cast<Session*>(session)->error_;
  // Java accepts any text as a namespace, and checks neither a DTD's rules nor xml:id.
  const bool is_harmless = error->level < XML_ERR_ERROR || error->code == XML_WAR_NS_URI ||
                           error->domain == XML_FROM_VALID || error->domain == XML_FROM_DTD;
  if (is_harmless || !first.empty()) return;
  if (error->line > 0) first = fmt::format("line {}: ", error->line);
  first += strip(split(error->message != nullptr ? error->message : "unknown error", '\n')[0]);
  if (error->code == XML_ERR_UNDECLARED_ENTITY || error->code == XML_WAR_UNDECLARED_ENTITY) {
    first += " (external entities and DTDs are not read)";
  }
}

/// The library would load the entities of such a file, so it gets the file with none left.
xmlParserInputBuffer* Session::open_referred(const char* address, xmlCharEncoding /*encoding*/) {
  try {
    const std::string path = local_path(address);
    const Doc doc = TreeParser().parse({std::make_unique<LocalFile>(path), path});
    const std::string text = dump(*xmlDocGetRootElement(doc.get()));
    return xmlParserInputBufferCreateMem(text.data(), static_cast<int>(text.size()), XML_CHAR_ENCODING_NONE);
  } catch (const std::exception& error) {
    note(xmlGenericErrorContext, "%s.", error.what());
    return nullptr;
  }
}

std::string to_text(xmlNode& node) {
  if (node.type == XML_DOCUMENT_NODE) {
    return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + to_text(*xmlDocGetRootElement(node.doc));
  }
  if (node.type == XML_TEXT_NODE || node.type == XML_NAMESPACE_DECL) return take(xmlNodeGetContent(&node));
  if (node.type != XML_ELEMENT_NODE) return std::string(strip(dump(node)));
  const Owned<xmlNode, xmlFreeNode> copy(xmlDocCopyNode(&node, node.doc, 1));
  const xmlNs* usual = node.ns == nullptr ? xmlSearchNs(node.doc, &node, nullptr) : nullptr;
  if (usual != nullptr) xmlNewNs(copy.get(), usual->href, nullptr);
  return dump(*copy);
}

}
