#pragma once

#include <string_view>

#include "samovar/column.h"

/// Kettle's trimming of row data. It removes what Java's Character.isWhitespace accepts, so not no-break spaces.
namespace SAMOVAR_API samovar {

std::string_view trim_text(std::string_view text, Trim sides);
/// Of a column of Text cells. Long texts are shared, not copied.
Column trim_texts(const Column& texts, Trim sides);
/// The same cells and bytes, with each empty text null.
Column empty_to_null(const Column& texts);

}
