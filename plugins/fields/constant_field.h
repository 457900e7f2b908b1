#pragma once

#include <string>
#include <vector>

#include "samovar/batch.h"
#include "samovar/error.h"
#include "samovar/sdk/field_options.h"

namespace samovar {

/// A field with one value, as Generate rows and Add constants save it.
struct ConstantField {
  ValueMeta meta{.type = Type::None};
  std::string text;
  bool empty_string = false;

  void declare(Options& options) {
    declare_field(options, meta);
    options.add("nullif", text, "The value, in which variables are not expanded.");
    options.add("set_empty_string", empty_string, "Give a String the empty text instead.");
  }

  /// `parse` is called only for a text that is not empty.
  template <class Parse>
  Value value(Parse parse) const {
    if (empty_string) return meta.type == Type::String || meta.type == Type::None ? Value("") : Value();
    if (meta.type == Type::None) fail(ErrorKind::Invalid, "field {} has no type", quote(meta.name));
    return text.empty() ? Value() : parse();
  }
};

/// Fields whose values are the same in every row. The columns are made once and shared by all batches.
class ConstantColumns {
 public:
  void add(ValueMeta field, Value value);
  /// `input` followed by these fields.
  RowMeta appended_to(RowMeta input) const;
  const std::vector<Column>& columns(std::size_t rows);

 private:
  std::vector<ValueMeta> fields_;
  Row values_;
  std::vector<Column> longest_;
  std::vector<Column> slices_;
};

}
