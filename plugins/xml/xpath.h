#pragma once

#include <libxml/xpath.h>

#include <optional>
#include <span>

#include "library.h"
#include "samovar/sdk/conventions.h"

namespace samovar::xml {

/// An XPath 1.0 expression.
class XPath {
 public:
  /// Throws an Invalid error.
  explicit XPath(std::string text);

 private:
  friend class Evaluator;
  std::string text_;
  Owned<xmlXPathCompExpr, xmlXPathFreeCompExpr> compiled_;
};

/// What an expression gave. Its nodes belong to their document.
class Found {
 public:
  explicit Found(xmlXPathObject* object) : object_(object) {}

  /// In document order; none for a number, a text or a Boolean.
  std::span<xmlNode*> nodes() const;
  /// Whether it is a set of no nodes.
  bool is_nothing() const { return object_->type == XPATH_NODESET && nodes().empty(); }
  /// As XPath's string() gives it.
  std::string text() const;

 private:
  Owned<xmlXPathObject, xmlXPathFreeObject> object_;
};

class Evaluator {
 public:
  explicit Evaluator(const Conventions& conventions);

  /// Makes `$name` stand for the text.
  void set_variable(const std::string& name, const std::string& text);
  /// What a prefix means where the starting node has no declaration of it in scope.
  void set_prefix(const xmlChar* prefix, const xmlChar* address);
  /// Throws a Data error.
  Found evaluate(const XPath& path, xmlNode& from);

 private:
  Owned<xmlXPathContext, xmlXPathFreeContext> context_;
};

}
