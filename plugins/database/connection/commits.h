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

  /// Starts the transaction, if there is to be one. The connection is open.
  Commits(Connection& connection, std::int64_t size, Zero zero);

  /// How many more rows may be written before a commit is due; at least 1.
  std::size_t room() const;
  /// Counts at most `room()` written rows, and commits if that was all the room.
  void wrote(std::size_t rows);
  /// Does `write` for the room and for whole commit sizes after it, up to `rows`, and commits once. So a table passes
  /// through no other state than with a commit for each, and the server flushes its log less often. Returns how many
  /// rows that was: 0, with nothing changed, if `rows` is short of two commits or the server refuses one.
  std::size_t write_several(std::size_t rows, const std::function<void(std::size_t count)>& write);
  /// Commits the rest. For Step::close.
  void finish();
  std::int64_t committed() const { return committed_; }
  std::int64_t pending() const { return pending_; }

  /// Runs the step's work. If that fails, it rolls back, and an Error goes on with how many rows were committed.
  void guard(const std::function<void()>& work);

 private:
  void commit();

  Connection& connection_;
  std::int64_t size_;
  std::int64_t pending_ = 0;
  std::int64_t committed_ = 0;
  bool committing_ = false;
  bool was_refused_ = false;
  bool reported_ = false;
};

}
