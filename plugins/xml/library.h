#pragma once

#include <libxml/globals.h>
#include <libxml/tree.h>

#include <memory>
#include <string>
#include <string_view>

#include "samovar/error.h"

/// What it takes to call libxml2 from a library that must not print, throw through C or fetch anything.
namespace samovar::xml {

template <auto release>
struct Releaser {
  template <class Object>
  void operator()(Object* object) const {
    release(object);
  }
};
template <class Object, auto release>
using Owned = std::unique_ptr<Object, Releaser<release>>;

using Doc = Owned<xmlDoc, xmlFreeDoc>;

inline const xmlChar* chars(const std::string& text) { return reinterpret_cast<const xmlChar*>(text.c_str()); }
inline const xmlChar* chars(const char* text) { return reinterpret_cast<const xmlChar*>(text); }
/// Null gives the empty text.
inline std::string_view view(const xmlChar* text) { return text != nullptr ? reinterpret_cast<const char*>(text) : ""; }
inline std::string_view view(const xmlChar* text, std::ptrdiff_t size) {
  return {reinterpret_cast<const char*>(text), static_cast<std::size_t>(size)};
}
inline xmlNode& as_node(xmlDoc& doc) { return reinterpret_cast<xmlNode&>(doc); }
/// Copies and frees a text that the library allocated.
std::string take(xmlChar* text);

/// While it lives, libxml2's errors on this thread are kept here, and the files that schemas and style sheets refer
/// to are read by `parse_file`, from this machine only. It puts the thread's earlier handlers back.
class Session {
 public:
  Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  bool has_error() const { return !error_.empty(); }
  /// The first one, with its line if that is known.
  const std::string& error() const { return error_; }
  /// Throws "<subject>: <error>".
  [[noreturn]] void fail(ErrorKind kind, std::string_view subject) const;

  /// A printf-style handler whose context is the Session.
  [[gnu::format(printf, 2, 3)]] static void note(void* session, const char* format, ...);

 private:
  static void note_structured(void* session, xmlError* error);
  static xmlParserInputBuffer* open_referred(const char* address, xmlCharEncoding encoding);

  std::string error_;
  xmlGenericErrorFunc generic_;
  void* generic_context_;
  xmlStructuredErrorFunc structured_;
  void* structured_context_;
  xmlParserInputBufferCreateFilenameFunc opener_;
};

/// A node as XML text in UTF-8, with the namespaces that it inherits.
std::string to_text(xmlNode& node);

}
