#pragma once

#include "automation/console/http_server.h"
#include "automation/server/server.h"
#include "commands.h"

namespace samovar::etlauto {

/// The commands for the console's users and tokens.
std::vector<Command> account_commands();

/// Starts the console where AUTO_CONSOLE says, and reports its address. Null if there is to be none.
std::unique_ptr<automation::console::HttpServer> start_console(const automation::Settings& settings,
                                                               const automation::Server::Reporter& report);

}
