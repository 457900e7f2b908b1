#pragma once

#include <string>

#include "samovar/row_meta.h"

/// For steps that put the rows of several streams into one. As in Kettle, that stream has the fields of the first one
/// that has rows, and a stream without rows need not match.
namespace SAMOVAR_API samovar {

bool have_same_types(const RowMeta& a, const RowMeta& b);
/// The same types, and the same names in any case.
bool have_same_fields(const RowMeta& a, const RowMeta& b);

/// Whether it makes no difference which of the two describes the rows.
bool is_interchangeable(const RowMeta& a, const RowMeta& b);

/// Throws, naming both steps, unless they have the same fields.
void require_same_fields(const std::string& step, const RowMeta& fields, const std::string& other_step,
                         const RowMeta& other_fields);

}
