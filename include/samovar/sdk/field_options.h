#pragma once

#include "samovar/sdk/options.h"

namespace SAMOVAR_API samovar {

/// Kettle's injection keys for the options of a field.
struct FieldKeys {
  Options::Key name{}, type{}, format{}, length{}, precision{}, decimal{}, group{}, currency{};
};

/// Declares the options that most lists of fields share, under the tags that FieldKeys names.
inline void declare_field(Options& options, ValueMeta& field, const FieldKeys& keys = {}) {
  options.add("name", field.name, "The field's name.", keys.name);
  options.add("type", field.type, "The field's type.", keys.type);
  options.add("format", field.mask, "The number or date mask.", keys.format);
  options.add("length", field.length, "The number of characters or digits, or -1.", keys.length);
  options.add("precision", field.precision, "The number of digits after the decimal symbol, or -1.", keys.precision);
  options.add("decimal", field.decimal_symbol, "The decimal symbol, if not the locale's.", keys.decimal);
  options.add("group", field.grouping_symbol, "The grouping symbol, if not the locale's.", keys.group);
  options.add("currency", field.currency_symbol, "The currency symbol, if not the locale's.", keys.currency);
}

}
