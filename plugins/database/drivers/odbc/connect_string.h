#pragma once

#include "connection/definition.h"

namespace samovar::database::odbc {

/// For SQLDriverConnect. A definition with a server and not a data source goes to its vendor's driver.
std::string connect_string(const Definition& definition);

}
