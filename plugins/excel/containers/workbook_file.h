#pragma once

#include "cell.h"
#include "containers/zip.h"
#include "samovar/error.h"

namespace samovar::excel {

/// A workbook on disk, whose format its content tells.
struct WorkbookFile {
  /// Throws an error that says what the file is instead.
  WorkbookFile(const Files& files, const std::string& path);

  Format format = Format::Xls;
  std::unique_ptr<ZipReader> zip;  ///< Of xlsx and ods.
  std::string bytes;               ///< Of xls.
};

[[noreturn]] inline void refuse_password() {
  fail(ErrorKind::Unsupported, "the workbook is encrypted with a password, which is not supported");
}

/// Does the work, and puts `place` before the message of any error that lacks it.
template <class Work>
decltype(auto) naming_errors(const std::string& place, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (!error.step().empty() || error.cause().find(place) != std::string::npos) throw;
    fail(error.kind(), "{}: {}", place, error.cause());
  }
}

}
