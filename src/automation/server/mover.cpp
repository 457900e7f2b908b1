#include "automation/server/mover.h"

#include <filesystem>
#include <fstream>

#include "automation/server/inbox.h"

namespace samovar::automation {

std::string dated_folder(const std::string& area, const Job* job, Day today) {
  return fmt::format("{}/{}{}", area, job != nullptr ? job->system + "/" : "", compact_date(today));
}

void write_file(const std::string& path, std::string_view content, bool appends) {
  std::error_code reported_below;
  std::filesystem::create_directories(parent_folder(path), reported_below);
  std::ofstream file(path, appends ? std::ios::app : std::ios::trunc);
  if (!(file << content).flush()) fail_with_errno("cannot write " + path);
}

Mover::Mover(Repository& repository, const Files& files) : repository_(repository), files_(files) {
  const auto rows = repository.database().select<4>(
      "SELECT Source, Target, Fingerprint, Content FROM ETL_File_Move WHERE ETL_Server = ? ORDER BY MoveID",
      {repository.settings().server});
  for (const auto& [source, target, print, content] : rows) {
    // If the move was made, another file may have come under the old name.
    const auto status = status_of(source);
    if (source.empty() || (status && fingerprint(*status) == print)) carry_out({source, target, print, content});
  }
  has_old_records_ = !rows.empty();
  forget_moves();
}

bool Mover::is_taken(const std::string& path) const { return targets_.contains(path) || status_of(path); }

std::string Mover::free_path(const std::string& wanted) const {
  std::string path = wanted;
  for (int suffix = 1; is_taken(path); ++suffix) path = fmt::format("{}.{}", wanted, suffix);
  return path;
}

std::string Mover::move(const std::string& from, const std::string& folder, std::string_view name) {
  const auto status = status_of(from);
  if (!status) return from;
  std::string target = free_path(child_path(folder, name.empty() ? short_name(from) : name));
  plan({from, target, fingerprint(*status), {}});
  return target;
}

void Mover::write(const std::string& path, const std::string& content) { plan({{}, path, {}, content}); }

void Mover::plan(Move move) {
  forget_moves();
  repository_.database().execute(
      "INSERT INTO ETL_File_Move (ETL_Server, Source, Target, Fingerprint, Content) VALUES (?, ?, ?, ?, ?)",
      {repository_.settings().server, move.source, move.target, move.fingerprint, move.content});
  targets_.insert(move.target);
  plan_.push_back(std::move(move));
}

void Mover::commit(Repository::Change& change) {
  change.commit();
  targets_.clear();
  has_old_records_ |= !plan_.empty();
  for (const Move& move : std::exchange(plan_, {})) carry_out(move);
}

void Mover::carry_out(const Move& move) {
  try {
    if (move.source.empty()) return write_file(move.target, move.content);
    files_.create_folders(parent_folder(move.target));
    if (status_of(move.target)) files_.move(move.target, free_path(move.target));
    files_.move(move.source, move.target);
  } catch (const Error& error) {
    repository_.event(Severity::High, nullptr, error.what());
  }
}

void Mover::forget_moves() {
  if (!std::exchange(has_old_records_, false)) return;
  repository_.database().execute("DELETE FROM ETL_File_Move WHERE ETL_Server = ?", {repository_.settings().server});
}

}
