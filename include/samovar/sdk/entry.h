#pragma once

#include <memory>
#include <string_view>

#include "samovar/result.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/plugin.h"

namespace SAMOVAR_API samovar {

/// An entry's variables are its job's own, so it sees what earlier entries have set.
class EntryContext : public Context {
 public:
  /// Ends this job, but not its parent, once this entry returns. Entries that run in parallel are stopped.
  virtual void stop_job() = 0;
  /// Adds a file to a result, with this entry as its origin. One of the same path is replaced.
  virtual void add_result_file(Result& result, ResultFile file) const = 0;
};

/// A job entry. The engine makes a new object each time that the walk reaches it. The constructor has no side effects.
class Entry {
 public:
  explicit Entry(EntryContext& context) : context_(context) {}
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  virtual ~Entry();

  /// `result` comes as the previous entry left it, `success` included. The entry changes what it has a say in: a test
  /// sets `success` alone. If it throws, the engine logs the error, counts it and makes the result false.
  virtual void run(Result& result) = 0;

 protected:
  EntryContext& context() const { return context_; }

 private:
  EntryContext& context_;
};

/// Gives an entry its settings, which are declared as a step's are.
template <class EntrySettings>
class JobEntry : public Entry {
 public:
  using Settings = EntrySettings;
  JobEntry(const Settings& settings, EntryContext& context) : Entry(context), settings_(settings) {}

 protected:
  const Settings& settings() const { return settings_; }

 private:
  const Settings& settings_;
};

/// Facts about an entry type, which its class states as `static constexpr EntryTraits traits`.
struct EntryTraits {
  std::string_view title{};          ///< As Spoon calls it.
  std::string_view summary{};        ///< For the reference page.
  bool evaluates = true;             ///< If not, only unconditional hops leave it.
  bool keeps_errors = false;         ///< A hop into it does not clear the result's error count.
  bool gives_up = false;             ///< It only declares failure, so a checkpoint resumes before it.
  bool only_sets_variables = false;  ///< A resumed job may run it again, for secrets that a checkpoint leaves out.
};

/// An entry type as the registry holds it.
struct EntryType {
  EntryTraits traits;
  std::shared_ptr<const void> (*declare)(Options& options);
  std::unique_ptr<Entry> (*create)(const void* settings, EntryContext& context);
};

template <class EntryClass>
inline constexpr EntryType entry_type_of{EntryClass::traits, declare_settings<typename EntryClass::Settings>,
                                         [](const void* settings, EntryContext& context) -> std::unique_ptr<Entry> {
                                           return std::make_unique<EntryClass>(
                                               *static_cast<const typename EntryClass::Settings*>(settings), context);
                                         }};

}

/// Offers an entry class under Kettle's type id, or under several joined by commas.
#define SAMOVAR_ENTRY(ids, EntryClass) SAMOVAR_EXPORT("entry", ids, &samovar::entry_type_of<EntryClass>)
