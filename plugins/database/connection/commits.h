#pragma once

#include <cstdint>
#include <functional>

#include "connection/connection.h"

namespace samovar::database {

/// Commits a connection after every so many written rows, and knows how many are safe.
class Commits {
 public:
  /// What a commit size of 0 or less means to the step.
  enum class Zero { OneTransaction, Autocommit };

  /// The first `guard` connects, and starts the transaction if there is to be one.
  Commits(Connection& connection, std::int64_t size, Zero zero) : connection_(connection), size_(size), zero_(zero) {}

  /// How many more rows may be written before a commit is due; at least 1.
  std::size_t room() const;
  /// The room and as many whole commit sizes after it as fit into `rows`. If those are written all or not at all and
  /// committed together, a table passes through no other state than with a commit for each, and the server flushes its
  /// log less often.
  std::size_t joined_room(std::size_t rows) const;
  /// Counts at most `room()` written rows, or a `joined_room`, and commits if that was all the room.
  void wrote(std::size_t rows);
  /// Commits the rest. For Step::close.
  void finish();
  std::int64_t committed() const { return committed_; }
  std::int64_t pending() const { return pending_; }

  /// Runs the step's work. If that fails, it rolls back, and an Error goes on with how many rows were committed.
  void guard(const std::function<void()>& work);

 private:
  void start();
  void commit();

  Connection& connection_;
  std::int64_t size_;
  Zero zero_;
  bool started_ = false;
  std::int64_t pending_ = 0;
  std::int64_t committed_ = 0;
  bool committing_ = false;
  bool reported_ = false;
};

}
