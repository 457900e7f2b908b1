#pragma once

#include <libxml/parser.h>

#include <exception>
#include <optional>

#include "library.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/encoding.h"

namespace samovar::xml {

/// A document to parse.
struct Source {
  std::unique_ptr<ByteSource> bytes;
  std::string name;
  bool is_utf8 = false;  ///< Whatever its declaration says.
  const Context* context = nullptr;

  static Source of_text(std::string_view text, std::string name = "the document");
  /// Without a charset, the file's declaration gives the encoding.
  static Source of_file(const std::string& path, Context& context, const std::optional<Charset>& charset = {});
};

/// The one way in which documents are parsed. No external entity or DTD is read, and entities may add only so much.
/// By default it builds a tree; a subclass may take the events instead.
class TreeParser {
 public:
  static constexpr std::size_t most_entity_bytes = 10'000'000;

  virtual ~TreeParser() = default;
  /// Throws a Data error with the source's name and the line, or what a handler threw.
  Doc parse(Source source);

 protected:
  /// May replace handlers with functions that call `guarded`.
  virtual void install(xmlSAXHandler& /*handlers*/) {}

  /// Calls `handle(parser, state)` from one of libxml2's handlers. What it throws ends the parsing.
  template <class Parser, class Handle>
  static void guarded(void* context, const Handle& handle) noexcept {
    auto& state = *static_cast<xmlParserCtxt*>(context);
    auto& parser = *static_cast<TreeParser*>(state._private);
    if (parser.thrown_ || parser.session_->has_error()) return;
    try {
      handle(static_cast<Parser&>(parser), state);
    } catch (...) {
      parser.thrown_ = std::current_exception();
    }
  }

 private:
  static int read(void* parser, char* into, int size);
  static xmlEntity* find_entity(void* context, const xmlChar* name);

  Source source_;
  const Session* session_ = nullptr;
  std::exception_ptr thrown_;
  std::size_t entity_allowance_ = 0;
};

/// Builds no tree but the DTD's, so memory does not grow with the document.
class EventParser : public TreeParser {
 protected:
  void install(xmlSAXHandler& handlers) override;
};

}
