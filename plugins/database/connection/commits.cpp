#include "connection/commits.h"

#include "samovar/error.h"

namespace samovar::database {

void Commits::start() {
  connection_.open();
  if (size_ > 0 || zero_ == Zero::OneTransaction) connection_.begin();
  if (size_ > 0) connection_.allow_early_commits();
  if (connection_.is_shared()) size_ = 0;
}

std::size_t Commits::room() const { return size_ > 0 ? size_ - pending_ : INT32_MAX; }

void Commits::wrote(std::size_t rows) {
  pending_ += static_cast<std::int64_t>(rows);
  if (!connection_.in_transaction() || (size_ > 0 && pending_ >= size_)) commit();
}

std::size_t Commits::joined_room(std::size_t rows) const {
  return size_ > 0 && rows > room() ? rows - (rows - room()) % size_ : room();
}

void Commits::commit() {
  committing_ = true;
  connection_.commit();
  committing_ = false;
  if (!connection_.is_shared()) committed_ += std::exchange(pending_, 0);
}

void Commits::finish() {
  guard([this] { commit(); });
}

void Commits::guard(const std::function<void()>& work) {
  if (!std::exchange(started_, true)) start();
  try {
    work();
  } catch (const Error& error) {
    if (std::exchange(reported_, true)) throw;
    const bool lost = !connection_.try_rollback();
    std::string fate = fmt::format("{} rows were committed", committed_);
    if (lost && committing_) fate += fmt::format(", and the server did not say whether the next {} were", pending_);
    if ((lost && !connection_.in_transaction()) || connection_.was_committed_early()) fate = "at least " + fate;
    throw Error(error.kind(), fmt::format("{}; {}", error.cause(), fate), error.step());
  }
}

}
