#include "connection/commits.h"

#include "samovar/error.h"

namespace samovar::database {

Commits::Commits(Connection& connection, std::int64_t size, Zero zero)
    : connection_(connection), size_(connection.is_shared() ? 0 : size) {
  if (size > 0 || zero == Zero::OneTransaction) connection.begin();
}

std::size_t Commits::room() const { return size_ > 0 ? size_ - pending_ : INT32_MAX; }

void Commits::wrote(std::size_t rows) {
  pending_ += static_cast<std::int64_t>(rows);
  if (!connection_.in_transaction() || (size_ > 0 && pending_ >= size_)) commit();
}

std::size_t Commits::write_several(std::size_t rows, const std::function<void(std::size_t count)>& write) {
  if (size_ <= 0 || was_refused_ || rows < room() + size_) return 0;
  const std::size_t count = rows - (rows - room()) % size_;
  was_refused_ = connection_.attempt([&] { write(count); }).has_value();
  if (was_refused_) return 0;
  wrote(count);
  return count;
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
  try {
    work();
  } catch (const Error& error) {
    if (std::exchange(reported_, true)) throw;
    const bool lost = !connection_.try_rollback();
    std::string fate = fmt::format("{} rows were committed", committed_);
    if (lost && committing_) fate += fmt::format(", and the server did not say whether the next {} were", pending_);
    if (lost && !connection_.in_transaction()) fate = "at least " + fate;
    throw Error(error.kind(), fmt::format("{}; {}", error.cause(), fate), error.step());
  }
}

}
