#pragma once

#include <string>
#include <vector>

#include "samovar/execution.h"
#include "samovar/sdk/streams.h"

/// How a step hands the ends of its hops to the steps of an embedded transformation. It fills the links in before the
/// child starts. In a transformation that runs by itself they are empty.
namespace samovar::subflows {

struct Rename {
  std::string from;
  std::string to;
  /// A missing field is an error on the way in, and on the way out a name that is taken gets a number. Not so in a
  /// Simple mapping, nor when a rename is undone.
  bool is_strict = true;

  void declare(Options& options) {
    options.add("parent", from, "The field's name before it crosses over.");
    options.add("child", to, "Its name afterwards.");
  }
};

struct InputLink {
  std::vector<Input*> inputs;
  std::vector<Rename> renames;
};

struct OutputLink {
  std::vector<Output*> outputs;
  bool distributes = true;
  std::vector<Rename> renames;
};

inline InputLink& input_link(Execution& child, const std::string& step) {
  return *child.shared<InputLink>("MappingInput " + step);
}

inline OutputLink& output_link(Execution& child, const std::string& step) {
  return *child.shared<OutputLink>("MappingOutput " + step);
}

/// A field that a step lists only to describe rows that come from elsewhere.
struct DeclaredField : ValueMeta {
  void declare(Options& options) {
    options.add("name", name, "The field's name.");
    options.add("type", type, "The field's type.");
    options.add("length", length, "The number of characters or digits, or -1.");
    options.add("precision", precision, "The number of digits after the decimal symbol, or -1.");
  }
};

inline RowMeta declared_fields(const std::vector<DeclaredField>& declared) {
  RowMeta fields;
  for (ValueMeta field : declared) {
    if (field.type == Type::None) field.type = Type::String;
    if (!field.name.empty()) fields.add(std::move(field));
  }
  return fields;
}

}
