#pragma once

#include <functional>
#include <optional>

#include "samovar/result.h"
#include "samovar/sdk/context.h"

namespace SAMOVAR_API samovar {

/// When a job entry that works through many files is true.
struct SuccessCondition {
  enum class Kind {
    NoErrors,       ///< Gives up at the first error.
    NoErrorsAtEnd,  ///< Tries everything first.
    EnoughDone,     ///< At least `limit` successes.
    FewErrors,      ///< Gives up at `limit` errors, and is true if nothing was left to do by then.
    FewerErrors,    ///< Fewer than `limit` errors.
  };

  Kind kind = Kind::NoErrors;
  VarText limit{"10"};

  /// The options <success_condition> and `limit_path`.
  void declare(Options& options, std::string_view limit_path);
};

/// Counts the successes and errors of one run of such an entry.
class Tally {
 public:
  Tally(const SuccessCondition& condition, const Context& context);
  /// For an entry without a condition: it tries everything, and any error makes it false.
  explicit Tally(const Context& context);

  /// Does the work unless the entry has given up, and returns whether it was done without throwing. An Error that it
  /// throws is logged and counted. Attempts may nest. Looks for a stop first.
  bool attempt(const std::function<void()>& work);
  void count_done() { ++done_; }

  std::int64_t done() const { return done_; }
  std::int64_t errors() const { return errors_; }
  /// Sets the result's success, error count and error.
  void report(Result& result) const;

 private:
  bool has_given_up() const;
  bool is_met() const;

  const Context& context_;
  SuccessCondition::Kind kind_;
  std::int64_t limit_;
  std::int64_t done_ = 0;
  std::int64_t errors_ = 0;
  bool left_work_ = false;
  std::optional<Error> first_error_;
};

}
