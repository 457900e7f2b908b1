#include "connection/file_writers.h"

#include "connection/session.h"

namespace samovar::database {

void FileWriters::add(Session& session) {
  const std::lock_guard lock(mutex_);
  sessions_.push_back(&session);
}

void FileWriters::remove(Session& session) {
  const std::lock_guard lock(mutex_);
  std::erase(sessions_, &session);
}

void FileWriters::make_way(const Session& waiting) {
  if (making_way_.exchange(true)) return;
  const std::lock_guard lock(mutex_);
  for (Session* session : sessions_) {
    if (session == &waiting) continue;
    if (const std::unique_lock idle(session->mutex(), std::try_to_lock); idle) session->commit_early();
  }
  making_way_ = false;
}

}
