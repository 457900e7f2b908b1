#include "style_sheet.h"

#include <libxslt/extensions.h>
#include <libxslt/extra.h>
#include <libxslt/imports.h>
#include <libxslt/security.h>
#include <libxslt/transform.h>
#include <libxslt/variables.h>
#include <libxslt/xsltutils.h>

#include <array>
#include <cstdarg>
#include <mutex>
#include <utility>

#include "samovar/sdk/strings.h"

namespace samovar::xml {
namespace {

/// libxslt has one error handler for the whole process. While any of these lives, it passes messages to the calling
/// thread's libxml2 handler; the last one to go puts the old handler back.
class XsltSession : public Session {
 public:
  XsltSession() { count(+1); }
  XsltSession(const XsltSession&) = delete;
  XsltSession& operator=(const XsltSession&) = delete;
  ~XsltSession() { count(-1); }

 private:
  static void count(int change) {
    static std::mutex mutex;
    static int users = 0;
    static xmlGenericErrorFunc other = forward;
    const std::lock_guard lock(mutex);
    if (users == 0 || users + change == 0) std::swap(xsltGenericError, other);
    users += change;
  }

  static void forward(void* /*context*/, const char* format, ...) {
    std::array<char, 1000> text{};
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(text.data(), text.size(), format, arguments);
    va_end(arguments);
    xmlGenericError(xmlGenericErrorContext, "%s", text.data());
  }
};

/// The setting of the sheet, or else of the first of its imports that has it.
template <class Setting>
Setting setting_of(xsltStylesheet* sheet, Setting xsltStylesheet::*member, std::type_identity_t<Setting> unset) {
  while (sheet != nullptr && sheet->*member == unset) sheet = xsltNextImport(sheet);
  return sheet != nullptr ? sheet->*member : unset;
}

}

void XsltOptions::declare(Options& options) {
  options.choice("xslfactory|xsltfactory", expects_saxon, {{"JAXP", false}, {"SAXON", true}},
                 "The processor that the sheet was written for. With SAXON, a sheet of version 2 or later is refused.");
  options.list("parameters/parameter", parameters, "The sheet's parameters, which get texts.");
  options.list("outputproperties/outputproperty", properties, "Settings that override those of xsl:output.");
}

StyleSheet::StyleSheet(Source source, const XsltOptions& options, const Context& context) {
  const std::string name = source.name;
  Doc doc = TreeParser().parse(std::move(source));
  const XsltSession session;
  xmlNode* root = xmlDocGetRootElement(doc.get());
  const std::string version = take(xmlGetProp(root, chars("version")));
  if (options.expects_saxon && parse_double(version).value_or(1) >= 2) {
    fail(ErrorKind::Unsupported, "{} is in XSLT {}, and only XSLT 1.0 is supported", name, version);
  }
  sheet_.reset(xsltParseStylesheetDoc(doc.get()));
  if (sheet_) std::ignore = doc.release();
  if (sheet_ && !options.properties.empty()) {
    const Owned<xmlNode, xmlFreeNode> output(xmlNewDocNode(sheet_->doc, nullptr, chars("output"), nullptr));
    for (const XsltOptions::Property& property : options.properties) {
      xmlSetProp(output.get(), chars(property.name), chars(context.expand(property.value)));
    }
    xsltParseStylesheetOutput(sheet_.get(), output.get());
  }
  if (!sheet_ || sheet_->errors > 0) session.fail(ErrorKind::Data, name + " is not a valid style sheet");

  // libxslt would add line ends that Kettle's output lacks.
  omits_declaration_ = setting_of(sheet_.get(), &xsltStylesheet::omitXmlDeclaration, -1) == 1;
  sheet_->omitXmlDeclaration = 1;
  if (setting_of(sheet_.get(), &xsltStylesheet::indent, -1) == -1 && view(sheet_->method) != "html") sheet_->indent = 0;
}

std::string StyleSheet::apply(Source source, const Arguments& arguments, bool as_utf8, Context& context) const {
  const Doc doc = TreeParser().parse(std::move(source));
  const XsltSession session;
  const Owned<xsltSecurityPrefs, xsltFreeSecurityPrefs> rules(xsltNewSecurityPrefs());
  for (const auto action : {XSLT_SECPREF_WRITE_FILE, XSLT_SECPREF_CREATE_DIRECTORY, XSLT_SECPREF_READ_NETWORK,
                            XSLT_SECPREF_WRITE_NETWORK}) {
    xsltSetSecurityPrefs(rules.get(), action, xsltSecurityForbid);
  }
  const Owned<xsltTransformContext, xsltFreeTransformContext> run(xsltNewTransformContext(sheet_.get(), doc.get()));
  if (!run || xsltSetCtxtSecurityPrefs(rules.get(), run.get()) != 0) throw std::bad_alloc();
  for (const auto& [name, space] :
       {std::pair("node-set", "http://exslt.org/common"), {"nodeset", "http://xml.apache.org/xalan"}}) {
    xsltRegisterExtFunction(run.get(), chars(name), chars(space), xsltFunctionNodeSet);
  }
  std::vector<const char*> texts;
  for (const std::string& text : arguments) texts.push_back(text.c_str());
  texts.push_back(nullptr);
  xsltQuoteUserParams(run.get(), texts.data());

  const auto stopper = context.on_stop([&] { run->state = XSLT_STATE_STOPPED; });
  const Doc result(xsltApplyStylesheetUser(sheet_.get(), doc.get(), nullptr, nullptr, nullptr, run.get()));
  context.check_stop();
  if (!result || run->state != XSLT_STATE_OK) session.fail(ErrorKind::Data, "the style sheet failed");
  return write(*result, as_utf8);
}

std::string StyleSheet::write(xmlDoc& result, bool as_utf8) const {
  const xmlChar* asked = setting_of(sheet_.get(), &xsltStylesheet::encoding, nullptr);
  const std::string encoding(asked != nullptr ? view(asked) : "UTF-8");
  xmlCharEncodingHandler* encoder = as_utf8 ? nullptr : xmlFindCharEncodingHandler(encoding.c_str());
  if (!as_utf8 && encoder == nullptr) fail(ErrorKind::Unsupported, "the encoding {} is unknown", quote(encoding));
  const Owned<xmlOutputBuffer, xmlOutputBufferClose> out(xmlAllocOutputBuffer(encoder));

  const std::string_view method = view(setting_of(sheet_.get(), &xsltStylesheet::method, nullptr));
  if (!omits_declaration_ && method != "text" && result.type != XML_HTML_DOCUMENT_NODE) {
    const int standalone = setting_of(sheet_.get(), &xsltStylesheet::standalone, -1);
    const std::string_view status = standalone == 1 ? R"( standalone="yes")" : R"( standalone="no")";
    const bool ends_line = sheet_->indent != 0 && (standalone >= 0 || result.intSubset != nullptr);
    const std::string text = fmt::format(R"(<?xml version="1.0" encoding="{}"{}?>{})", encoding,
                                         standalone < 0 ? "" : status, ends_line ? "\n" : "");
    xmlOutputBufferWriteString(out.get(), text.c_str());
  }
  const char* usual_indent = std::exchange(xmlTreeIndentString, "    ");  // Java's; each thread has its own.
  const int written = xsltSaveResultTo(out.get(), &result, sheet_.get());
  xmlTreeIndentString = usual_indent;
  if (written < 0 || xmlOutputBufferFlush(out.get()) < 0) {
    fail(ErrorKind::Data, "the result cannot be written in {} by the method {}", encoding, quote(method));
  }
  xmlBuf* bytes = encoder != nullptr ? out->conv : out->buffer;
  return std::string(view(xmlBufContent(bytes), static_cast<std::ptrdiff_t>(xmlBufUse(bytes))));
}

}
