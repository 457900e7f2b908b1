#pragma once

#include "samovar/sdk/convert.h"
#include "samovar/sdk/gather.h"
#include "tree.h"

namespace samovar::json {

/// Collects the values of one field. A number goes straight into a numeric field; all else is parsed as text.
class FieldValues {
 public:
  FieldValues(Type type, Parser parser) : parser_(std::move(parser)), numbers_(type) {}

  /// Null for no value.
  void append(const Node* node);
  /// Leaves it ready for more.
  Column finish(RowErrors& errors);

 private:
  bool append_number(const Node& node);
  void append_text(const Node& node);

  Parser parser_;
  ColumnBuilder numbers_;
  ColumnBuilder texts_{Type::String};
  Selection rows_of_texts_;  ///< In a numeric field.
  std::string scratch_;
};

}
