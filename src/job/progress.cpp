#include "job/progress.h"

#include <xxhash.h>

#include <algorithm>

#include "samovar/sdk/secrets.h"

namespace samovar {
namespace {

std::string digest(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string describe_command(const Job& job) {
  std::string text;
  for (const Parameter& parameter : job.flow().parameters) {
    if (!is_secret_name(parameter.name)) text += job.parameter(parameter.name).value_or("") + '\0';
  }
  for (const std::string& argument : job.arguments()) text += argument + '\0';
  return text;
}

/// Tells secrets by their names and their obfuscation, and finds them inside other values, such as a URL.
class Secrets {
 public:
  explicit Secrets(const Variables& variables) : values_(variables) {}

  bool covers(std::string_view name, std::string_view value) const {
    return !value.empty() && (is_secret_name(name) || is_obfuscated(value) || values_.hide(value) != value);
  }

  bool are_in(const Batch& rows) const {
    for (std::size_t field = 0; field < rows.fields().size(); ++field) {
      if (rows.fields()[field].type != Type::String) continue;
      for (const Text& text : rows.column(field).cells<Text>()) {
        if (covers(rows.fields()[field].name, text.view())) return true;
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

void apply_changes(const VariableChanges& changed, Variables& variables) {
  for (const auto& [name, value] : changed) value ? variables.set(name, *value) : variables.unset(name);
}

}

Progress::Progress(const EntryRunner& runner, std::string path)
    : runner_(runner),
      path_(std::move(path)),
      job_digest_(digest(runner.job().flow().document.root().to_string())),
      command_digest_(digest(describe_command(runner.job()))),
      first_job_variables_(runner.job().variables()),
      first_engine_variables_(runner.job().engine().variables()) {}

std::optional<Position> Progress::resume() {
  std::optional<Checkpoint> checkpoint = read_checkpoint(path_);
  if (!checkpoint) return std::nullopt;
  const auto refuse = [&](std::string_view why) {
    fail(ErrorKind::Invalid, "cannot resume from {}: {} since it was written; delete it to start over", path_, why);
  };
  if (checkpoint->job_digest != job_digest_) refuse("the job file has changed");
  if (checkpoint->command_digest != command_digest_) refuse("the parameters or arguments have changed");

  Job& job = runner_.job();
  const auto restore_variables = [&] {
    apply_changes(checkpoint->job_variables, job.variables());
    apply_changes(checkpoint->engine_variables, job.engine().variables());
  };
  restore_variables();  // the entries that set secrets may need them
  restore_secrets(*checkpoint);
  restore_variables();  // and may have reset them
  const std::optional<std::size_t> entry = checkpoint->position.entry;
  job.log().print(LogLevel::Minimal, "Resuming from {} at {}", path_,
                  entry ? fmt::format("entry [{}]", runner_.meta(*entry).name) : "the unfinished parallel branches");
  return std::move(checkpoint->position);
}

void Progress::restore_secrets(const Checkpoint& checkpoint) {
  for (const auto& [name, entry] : checkpoint.withheld) {
    const Variables& variables = runner_.job().variables();
    const bool can_repeat = runner_.traits(entry).only_sets_variables;
    if (can_repeat && !secrets_.contains(name)) {
      Result result;
      runner_.run(entry, result);
      note_secrets(entry);
    }
    if (variables.get(name).empty()) {
      fail(ErrorKind::Invalid,
           "cannot resume from {}: the secret variable {}, which entry [{}] set, is not stored; give it as "
           "SAMOVAR_VAR_{} "
           "or in kettle.properties",
           path_, name, runner_.meta(entry).name, name);
    }
  }
}

Trail& Progress::start_trail(const Position& position) { return trail_.emplace(*this, nullptr, position); }

void Progress::note_secrets(std::size_t entry) {
  const Variables& variables = runner_.job().variables();
  const Secrets secrets(variables);
  for (const auto& [name, value] : changes(first_job_variables_, variables)) {
    if (value && secrets.covers(name, *value) && secrets_[name].first != *value) secrets_[name] = {*value, entry};
  }
}

void Progress::save(bool has_failed) {
  Trail::Point point = trail_->resume_point(has_failed);
  const Secrets secrets(point.job_variables);
  if (secrets.are_in(point.position)) {
    if (!std::exchange(has_warned_, true)) {
      runner_.job().log().warning("the result rows hold a secret, so the checkpoint stays at the entry that made them");
    }
    return;
  }
  Checkpoint checkpoint{job_digest_,
                        command_digest_,
                        changes(first_job_variables_, point.job_variables),
                        changes(first_engine_variables_, point.engine_variables),
                        {},
                        std::move(point.position)};
  for (VariableChanges* changed : {&checkpoint.job_variables, &checkpoint.engine_variables}) {
    std::erase_if(*changed, [&](const auto& change) {
      if (!change.second || !secrets.covers(change.first, *change.second)) return false;
      if (const auto set = secrets_.find(change.first); set != secrets_.end())
        checkpoint.withheld[change.first] = set->second.second;
      return true;
    });
  }
  write_checkpoint(path_, checkpoint);
}

void Progress::finish(const Result& result) {
  const std::lock_guard lock(mutex_);
  if (result.success) return remove_checkpoint(path_);
  save(!result.stopped);
}

}
