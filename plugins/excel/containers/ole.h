#pragma once

#include <string>
#include <string_view>

#include "samovar/sdk/files.h"

/// The compound file around an xls workbook.
namespace samovar::excel {

/// Throws if the file is damaged, encrypted or another kind of document.
std::string read_workbook_stream(std::string_view file);
/// Writes a file with that workbook stream and all the other streams of `old_file`, which may be empty.
void write_compound_file(std::string_view workbook, std::string_view old_file, ByteSink& sink);

}
