#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace samovar::excel {

/// Gives the number by which formulas refer to a sheet. Throws if the workbook has none of that name.
using SheetLinks = std::function<int(const std::string& name)>;

/// The formula in the reverse Polish code of an xls file. Throws a Data error for what it does not know.
std::string compile_formula(std::string_view formula, const SheetLinks& links);

}
