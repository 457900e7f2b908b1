#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "samovar/result.h"
#include "samovar/sdk/conventions.h"

/// A result's rows as job entries read them: each value as text under its field's mask, and null as the empty text.
namespace SAMOVAR_API samovar {

using TextRow = std::vector<std::string>;

/// Throws a Data error if a row has fewer than `columns` values; `meaning` says what they should be.
std::vector<TextRow> result_texts(const Result& result, const Conventions& conventions, std::size_t columns = 0,
                                  std::string_view meaning = {});
/// One field of every row. Throws if a row lacks it.
std::vector<std::string> result_field(const Result& result, const Conventions& conventions, std::string_view field);

}
