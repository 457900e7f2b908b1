#pragma once

#include <string_view>

#include "samovar/xml.h"

namespace samovar {

/// Whether an option is likely to name a file or a folder, by its tag and its parent's, both in lower case.
bool names_a_file(std::string_view parent, std::string_view tag);

/// Throws an Unsupported error if a file name that the entry uses starts with a scheme such as s3:. One that comes from
/// a variable is known only when the entry runs.
void refuse_unsupported_addresses(XmlNode entry);

}
