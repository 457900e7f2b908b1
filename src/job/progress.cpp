#include "job/progress.h"

#include <algorithm>

#include "samovar/registry.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/secrets.h"

namespace samovar {
namespace {

std::string job_digest(const XmlDocument& job) { return digest(job.root().to_string()); }

std::string command_digest(const Job& job) {
  std::string text;
  for (const Parameter& parameter : job.flow().parameters) {
    if (!is_secret_name(parameter.name)) text += job.parameter(parameter.name).value_or("") + '\0';
  }
  for (const std::string& argument : job.arguments()) text += argument + '\0';
  return digest(text);
}

/// Tells secrets by their names and their obfuscation, and finds them inside other values, such as a URL.
class Secrets {
 public:
  /// A caller's secrets count too, since a parameter of the job may hide one.
  Secrets(const Variables& variables, const Job& job) : values_(variables) {
    for (Execution* caller = job.parent(); caller != nullptr; caller = caller->parent()) {
      for (const auto& [name, value] : caller->variables().list()) {
        if (is_secret_name(name)) values_.add(value);
      }
    }
  }

  bool covers(std::string_view name, std::string_view value) const { return covers(is_secret_name(name), value); }

  bool are_in(const Batch& rows) const {
    for (std::size_t field = 0; field < rows.fields().size(); ++field) {
      if (rows.fields()[field].type != Type::String) continue;
      const bool has_secret_name = is_secret_name(rows.fields()[field].name);
      for (const Text& text : rows.column(field).cells<Text>()) {
        if (covers(has_secret_name, text.view())) return true;
      }
    }
    return false;
  }

  bool are_in(const Position::Pending& pending) const { return are_in(pending.result); }
  bool are_in(const Result& result) const { return result.rows && are_in(*result.rows); }
  bool are_in(const Position& at) const { return are_in(at.result) || are_in(at.pending) || are_in(at.branches); }
  template <class Item>
  bool are_in(const std::vector<Item>& items) const {
    return std::any_of(items.begin(), items.end(), [this](const Item& item) { return are_in(item); });
  }

 private:
  bool covers(bool has_secret_name, std::string_view value) const {
    return !value.empty() && (has_secret_name || is_obfuscated(value) || values_.are_in(value));
  }

  SecretValues values_;
};

VariableChanges changes(const Variables& before, const Variables& now) {
  VariableChanges changed;
  for (const auto& [name, value] : now.list()) {
    if (before.find(name) != value) changed[name] = value;
  }
  for (const auto& [name, value] : before.list()) {
    if (!now.find(name)) changed[name] = std::nullopt;
  }
  return changed;
}

/// Whether an unfinished sub-job will set that secret again when it resumes.
bool is_set_below(const Position& at, const std::string& name) {
  if (at.sub_job && (at.sub_job->withheld.contains(name) || is_set_below(at.sub_job->position, name))) return true;
  return std::any_of(at.branches.begin(), at.branches.end(),
                     [&](const Position& branch) { return is_set_below(branch, name); });
}

/// With its last slash, or empty for a job from memory.
std::string folder_of(const Job& job) {
  const std::string& file = job.flow().source.file;
  return file.substr(0, file.rfind('/') + 1);
}

}

Progress::Progress(const EntryRunner& runner, std::string path)
    : runner_(runner),
      file_(std::move(path)),
      job_digest_(job_digest(runner.job().flow().document)),
      scopes_{&runner.job().variables(), &runner.job().engine().variables()},
      first_scopes_(copy_scopes()) {}

Progress::Progress(const EntryRunner& runner, Trail& caller)
    : runner_(runner),
      caller_(&caller),
      job_digest_(job_digest(runner.job().flow().document)),
      scopes_{&runner.job().variables()} {
  const std::vector<Variables*>& outer = caller.progress_.scopes_;
  if (caller.parent_ == nullptr) scopes_.insert(scopes_.end(), outer.begin(), outer.end());
  first_scopes_ = copy_scopes();
}

std::vector<Variables> Progress::copy_scopes() const {
  std::vector<Variables> copies;
  copies.reserve(scopes_.size());
  for (const Variables* scope : scopes_) copies.push_back(*scope);
  return copies;
}

std::optional<Position> Progress::resume() {
  std::optional<Checkpoint> checkpoint = stored();
  if (!checkpoint) return std::nullopt;
  Job& job = runner_.job();
  const Position& at = checkpoint->position;
  try {
    if (checkpoint->job_digest != job_digest_) refuse("the job file has changed");
    if (caller_ == nullptr) {
      if (checkpoint->command_digest != command_digest(job)) refuse("the parameters or arguments have changed");
      check_sub_jobs(at);
    }
    restore_variables(*checkpoint);  // the entries that set secrets may need them
    restore_secrets(*checkpoint);
    restore_variables(*checkpoint);  // and may have reset them
  } catch (const Error&) {
    // No caller may take this for a failure of its entry, and go on without the rest of the sub-job.
    if (caller_ != nullptr) job.root().stop();
    throw;
  }
  job.log().print(
      LogLevel::Minimal, "Resuming from {} at {}{}", top().file_.path(),
      at.entry ? fmt::format("entry [{}]", runner_.meta(*at.entry).name) : "the unfinished parallel branches",
      at.row > 0 ? fmt::format(", row {}", at.row + 1) : "");
  return std::move(checkpoint->position);
}

std::optional<Checkpoint> Progress::stored() {
  if (caller_ == nullptr) return file_.read();
  const auto held = lock();
  const std::shared_ptr<Checkpoint>& own = caller_->current_.position.sub_job;
  return own ? std::optional(*own) : std::nullopt;
}

void Progress::refuse(std::string_view why) {
  fail(ErrorKind::Invalid, "cannot resume from {}: {} since it was written; delete it to start over",
       top().file_.path(), why);
}

void Progress::check_sub_jobs(const Position& position) {
  Job& job = runner_.job();
  const Files files(job.paths(), job.engine().registry(), nullptr);
  if (position.sub_job) {
    const Checkpoint& sub_job = *position.sub_job;
    const std::string path = sub_job.is_beside_top ? folder_of(job) + sub_job.file : sub_job.file;
    if (!files.info(path).exists() ||
        job_digest(JobMeta::from_string(files.read_all(path, XmlDocument::max_bytes), {path}).flow().document) !=
            sub_job.job_digest) {
      refuse(fmt::format("the job file {} has changed", path));
    }
    check_sub_jobs(sub_job.position);
  }
  for (const Position& branch : position.branches) check_sub_jobs(branch);
}

void Progress::restore_variables(const Checkpoint& checkpoint) {
  for (std::size_t scope = 0; scope < scopes_.size(); ++scope) {
    for (const auto& [name, value] : checkpoint.scopes.at(scope))
      value ? scopes_[scope]->set(name, *value) : scopes_[scope]->unset(name);
  }
}

void Progress::restore_secrets(const Checkpoint& checkpoint) {
  for (const auto& [name, entry] : checkpoint.withheld) {
    if (runner_.traits(entry).only_sets_variables && !secrets_.contains(name)) {
      Result result;
      runner_.run(entry, result, nullptr);
      note_secrets(entry);
    }
    if (runner_.job().variables().get(name).empty() && !is_set_below(checkpoint.position, name)) {
      fail(ErrorKind::Invalid,
           "cannot resume from {0}: the secret variable {1}, which entry [{2}] set, is not stored; give it as "
           "SAMOVAR_VAR_{1} or in kettle.properties",
           top().file_.path(), name, runner_.meta(entry).name);
    }
  }
}

Trail& Progress::start_trail(const Position& position) { return trail_.emplace(*this, nullptr, position); }

void Progress::note_secrets(std::size_t entry) {
  const Variables& variables = runner_.job().variables();
  const Secrets secrets(variables, runner_.job());
  for (const auto& [name, value] : changes(first_scopes_.front(), variables)) {
    if (value && secrets.covers(name, *value) && secrets_[name].first != *value) secrets_[name] = {*value, entry};
  }
}

void Progress::save(bool has_failed) {
  Trail::Point point = trail_->resume_point(has_failed);
  const Secrets secrets(point.scopes.front(), runner_.job());
  if (secrets.are_in(point.position)) {
    if (!std::exchange(top().has_warned_, true)) {
      runner_.job().log().warning("the result rows hold a secret, so the checkpoint stays at the entry that made them");
    }
    return;
  }
  Checkpoint checkpoint{.job_digest = job_digest_, .position = std::move(point.position)};
  for (std::size_t scope = 0; scope < scopes_.size(); ++scope) {
    VariableChanges& changed = checkpoint.scopes.emplace_back(changes(first_scopes_[scope], point.scopes[scope]));
    std::erase_if(changed, [&](const auto& change) {
      if (!change.second || !secrets.covers(change.first, *change.second)) return false;
      if (const auto set = secrets_.find(change.first); set != secrets_.end())
        checkpoint.withheld[change.first] = set->second.second;
      return true;
    });
  }
  if (caller_ == nullptr) {
    checkpoint.command_digest = command_digest(runner_.job());
    return file_.write(std::move(checkpoint));
  }
  const std::string folder = folder_of(top().runner_.job());
  const std::string& file = runner_.job().flow().source.file;
  checkpoint.is_beside_top = file.starts_with(folder);
  checkpoint.file = file.substr(checkpoint.is_beside_top ? folder.size() : 0);
  caller_->current_.position.sub_job = std::make_shared<Checkpoint>(std::move(checkpoint));
  caller_->progress_.save(false);
}

void Progress::finish(const Result& result) {
  const auto held = lock();
  if (!result.success) return save(!result.stopped);
  if (caller_ == nullptr) file_.remove();
}

}
