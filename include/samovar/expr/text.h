#pragma once

#include <string_view>

#include "samovar/column.h"
#include "samovar/sdk/conventions.h"
#include "samovar/sdk/trim.h"

/// Functions on String columns. Null stays null, positions and lengths count UTF-16 units, and values that do not
/// change share their bytes with the input. Trimming is in sdk/trim.h.
namespace SAMOVAR_API samovar {

/// Values of any type as Java's `toString()` shows them, without regard to masks. Strings and bytes stay as they are.
Column java_text(const Column& values, const Conventions& conventions);

Column upper_case(const Column& texts, const Conventions& conventions);
Column lower_case(const Column& texts, const Conventions& conventions);
/// Each word in lower case after a capital. Anything but a letter, a digit or "_" ends a word.
Column init_cap(const Column& texts, const Conventions& conventions);

/// Repeats `filler` before or after each text that is shorter than `length` but not empty.
Column pad_left(const Column& texts, std::string_view filler, std::size_t length);
Column pad_right(const Column& texts, std::string_view filler, std::size_t length);

/// `characters` are ASCII.
Column remove_characters(const Column& texts, std::string_view characters);
/// The digits of any script count. For an empty text the Calculator gives null, which `empty_to_null` does.
Column keep_digits(const Column& texts);
Column remove_digits(const Column& texts);

/// An Integer column. Null has the length 0.
Column text_length(const Column& texts);

}
