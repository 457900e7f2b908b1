#pragma once

#include <vector>

#include "samovar/sdk/convert.h"
#include "samovar/sdk/counting.h"
#include "samovar/sdk/keys.h"
#include "samovar/sdk/streams.h"

/// Small things that the steps of this family do with fields and columns.
namespace samovar::grouped {

using Indexes = std::vector<std::size_t>;

/// The fields, or the columns, at the indexes.
RowMeta fields_at(const RowMeta& fields, const Indexes& indexes);
std::vector<Column> columns_at(const Batch& batch, const Indexes& indexes);
/// The indexes below `count` that are not listed.
Indexes all_but(const Indexes& listed, std::size_t count);

/// Those fields of all the rows, in one batch, for the steps that cannot spill.
Batch read_all(Input& input, const Indexes& indexes);

/// A copy of the field under another name, as made by the step that calls this.
ValueMeta derived_field(ValueMeta field, std::string name);
/// A new field with the default mask of its type, so that a length does not pad its numbers.
ValueMeta plain_field(std::string name, Type type, const Conventions& conventions, int length = -1, int precision = -1);

/// Keys that tell all values apart, whatever an earlier sort has said about their case.
KeyEncoder exact_keys(const RowMeta& fields, const Indexes& indexes, const Conventions& conventions);

/// The rule of the steps that hash a field's text: trimmed and padded as the field says, but with case told apart.
ValueMeta hashing_rule(ValueMeta field);

/// Throws a Data error for the first value that does not convert.
Column converted(const Converter& converter, const Column& values);

}
