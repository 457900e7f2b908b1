#pragma once

#include <mysql.h>

#include <memory>

#include "connection/definition.h"

namespace samovar::database::mysql {

/// An open connection in utf8mb4, on which an UPDATE counts the rows that it matches.
std::shared_ptr<MYSQL> connect(const Definition& definition, unsigned timeout_seconds);

}
