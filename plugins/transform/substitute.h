#pragma once

#include <string>

#include "samovar/sdk/conventions.h"
#include "samovar/sdk/gather.h"
#include "samovar/sdk/options.h"

/// For the steps that put constants in the place of a field's values.
namespace samovar {

/// The values of `base`, but where `picks` is not `no_row`, that row of `table`, which has the same type.
Column substitute(const Column& base, const Column& table, const Selection& picks);

/// A constant as If field value is null and Set field value to a constant hold it.
struct ConstantText {
  VarText value;
  VarText mask;
  bool empty_string = false;
};

/// An option's text as a value of a field's type. A text that does not convert is an error only for the rows that need
/// it.
struct FieldConstant {
  /// The empty text gives null, or with `empty_string` an empty String. The empty mask is the field's.
  FieldConstant(const ValueMeta& field, const std::string& text, const std::string& mask, bool empty_string,
                const Conventions& conventions);

  Value value;
  std::string problem;  ///< Empty if the text converted.
};

}
