#include "io/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <set>

#include "io/in_place.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

/// Takes back the last bytes of the target, unless another process has added its own behind them.
void undo_append(const Change& change) {
  const Descriptor file = Descriptor::open(change.target, O_WRONLY);
  FileWaiter waiter(nullptr);
  lock_file(file, waiter);
  if (file.status().st_size != change.result.st_size) {
    fail(ErrorKind::Io, "{} keeps what this run added to it, because it has been changed since", change.target);
  }
  const bool is_new = change.kind == Change::Kind::Created;
  if ((is_new ? unlink(change.target.c_str()) : ftruncate(file.number(), change.start)) != 0) {
    fail_with_errno("cannot restore " + change.target);
  }
}

}

void Change::undo() const {
  const auto now = status_of(target);
  if (now && !is_same_file(*now, result)) return;  // another run's complete file has taken the name since
  if (appends) {
    if (now) undo_append(*this);
  } else if (kind == Kind::Created) {
    if (now && unlink(target.c_str()) != 0) fail_with_errno("cannot remove " + target);
  } else if (kind == Kind::Overwritten) {
    overwrite_in_place(target, backup);
  } else if (std::rename(backup.c_str(), target.c_str()) != 0) {
    fail_with_errno("cannot restore " + target);
  }
}

void Change::drop_backup() {
  if (!backup.empty()) unlink(std::exchange(backup, {}).c_str());
}

OutputJournal::OutputJournal() : state_(std::make_unique<State>()) {}

OutputJournal::~OutputJournal() {
  try {
    roll_back();
  } catch (const std::exception&) {  // an owner that wants to hear of this calls roll_back itself
  }
}

void OutputJournal::commit() {
  const std::scoped_lock lock(state_->mutex);
  for (Change& change : state_->changes) {
    change.drop_backup();
    change.is_final = true;
  }
}

void OutputJournal::roll_back() {
  const std::scoped_lock lock(state_->mutex);
  std::vector<std::string> failures;
  std::set<std::string_view> kept;  // targets whose later content is final
  for (std::size_t left = state_->changes.size(); left > 0; --left) {
    Change& change = state_->changes[left - 1];
    try {
      if (std::exchange(change.is_final, true)) kept.insert(change.target);
      if (!kept.contains(change.target)) change.undo();
      change.drop_backup();
    } catch (const Error& error) {
      std::string backup = std::exchange(change.backup, {});
      // Under another ending, no later run takes it for a leftover.
      if (!backup.empty() && std::rename(backup.c_str(), (backup + ".old").c_str()) == 0) backup += ".old";
      failures.push_back(error.cause() + (backup.empty() ? "" : "; the old content is in " + backup));
    }
  }
  if (!failures.empty()) throw Error(ErrorKind::Io, join(failures, "\n"));
}

}
