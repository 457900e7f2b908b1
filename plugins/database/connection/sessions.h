#pragma once

#include <memory>

#include "connection/session.h"

namespace samovar {
class Context;
class Execution;
}

/// Where sessions come from, and where they go.
namespace samovar::database {

/// A configured session in autocommit mode. Letting go of it rolls back, and closes it or keeps it for a later use in
/// the same root run. Throws an Io error if the server cannot be reached or refuses the login.
std::shared_ptr<Session> lease_session(Context& context, const std::shared_ptr<const Definition>& definition);

/// The session that all steps share under `unique_connections`, or null if the run is not such a one.
std::shared_ptr<Session> shared_session(Context& context, const std::shared_ptr<const Definition>& definition);

/// For statements that need a database to be without other users.
void close_idle_sessions(Execution& execution);

}
