#pragma once

#include <string>

#include "io/descriptor.h"

/// Changing a file without a rename, which a kill can interrupt. For as long as such a copy lasts, a hidden record and
/// the new bytes lie beside the file, so that the next run can put it right.
namespace samovar {

/// Adds the file `content` from `skip` on. `file` is the target, open for appending and locked. A failure adds nothing.
void append_in_place(const std::string& target, const Descriptor& file, const std::string& content, std::int64_t skip);
/// Replaces the bytes of the target by those of the file `content`.
void overwrite_in_place(const std::string& target, const std::string& content);

/// Takes back an append to this file that a kill cut short, or completes such an overwrite. It waits for a copy that is
/// still under way, and leaves alone a file that something else has changed since.
void mend_file(const std::string& path, FileWaiter& waiter);

}
