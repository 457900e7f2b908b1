#pragma once

#include "samovar/sdk/convert.h"
#include "samovar/sdk/field_options.h"

namespace samovar {

/// A new field that is read from a part of a text.
struct ParsedField {
  ValueMeta field;
  EmptyRules rules;

  /// `injected` says whether Kettle has injection keys for these options in the step at hand.
  void declare_options(Options& options, bool injected) {
    const FieldKeys keys{"NAME", "DATA_TYPE", "FORMAT", "LENGTH", "PRECISION", "DECIMAL", "GROUPING", "CURRENCY"};
    declare_field(options, field, injected ? keys : FieldKeys{});
    options.add("nullif", rules.null_if, "A text that means null.", injected ? "NULL_IF" : "");
    options.add("ifnull", rules.if_null, "The text to read in place of an empty one.", injected ? "DEFAULT" : "");
    options.add("trimtype", field.trim, "The sides that lose their spaces.", injected ? "TRIM_TYPE" : "");
    if (field.type == Type::None) field.type = Type::String;
  }
};

}
