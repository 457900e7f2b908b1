#include "connection/session.h"

#include "samovar/error.h"

namespace samovar::database {
namespace {

std::string savepoint_name(int depth) { return fmt::format("samovar_{}", depth); }

}

void Session::copy_in(const std::string& /*sql*/, std::string_view /*bytes*/) {
  fail(ErrorKind::Unsupported, "the connection {} cannot take COPY", quote(definition().name));
}

void Session::set_savepoint() {
  const std::string name = savepoint_name(savepoints_);
  if (family() == Family::Teradata) fail(ErrorKind::Unsupported, "Teradata has no savepoints");
  if (family() == Family::SqlServer) {
    execute("IF @@TRANCOUNT = 0 BEGIN BEGIN TRANSACTION; IF @@TRANCOUNT > 1 COMMIT END; SAVE TRANSACTION " + name);
  } else {
    owe("SAVEPOINT " + name + (family() == Family::Db2 ? " ON ROLLBACK RETAIN CURSORS" : ""));
  }
  ++savepoints_;
}

void Session::release_savepoint() {
  const std::string name = savepoint_name(--savepoints_);
  if (family() != Family::SqlServer && family() != Family::Oracle) owe("RELEASE SAVEPOINT " + name);
}

void Session::undo_savepoint() {
  const std::string name = savepoint_name(savepoints_ - 1);
  const auto refusal = refusal_of([&] {
    execute((family() == Family::SqlServer ? "ROLLBACK TRANSACTION " : "ROLLBACK TO SAVEPOINT ") + name);
    release_savepoint();
  });
  if (refusal) fail(ErrorKind::Io, "the server gave up the transaction: {}", *refusal);
}

std::optional<std::string> refusal_of(const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Data) throw;
    return error.cause();
  }
}

std::optional<std::string> under_savepoint(Session& session, const std::function<void()>& work) {
  session.set_savepoint();
  std::optional<std::string> refusal;
  try {
    refusal = refusal_of(work);
  } catch (const Interrupted&) {
    session.undo_savepoint();
    throw;
  }
  if (refusal) {
    session.undo_savepoint();
  } else {
    session.release_savepoint();
  }
  return refusal;
}

}
