#include "samovar/sdk/success_condition.h"

#include "samovar/sdk/strings.h"

namespace samovar {

using Kind = SuccessCondition::Kind;

void SuccessCondition::declare(Options& options, std::string_view limit_path) {
  options.choice("success_condition", kind,
                 {{"success_if_no_errors", Kind::NoErrors},
                  {"success_when_at_least", Kind::EnoughDone},
                  {"success_if_errors_less", Kind::FewErrors},
                  {"success_if_error_files_less", Kind::FewerErrors},
                  {"success_if_bad_formed_files_less", Kind::FewerErrors}},
                 "When the entry is true. It stops as soon as it has too many errors.");
  options.add(limit_path, limit, "The number of successes or errors in that condition.");
}

Tally::Tally(const SuccessCondition& condition, const Context& context)
    : context_(context), kind_(condition.kind), limit_(parse_integer(context.expand(condition.limit)).value_or(10)) {}

Tally::Tally(const Context& context) : Tally({.kind = Kind::NoErrorsAtEnd}, context) {}

bool Tally::attempt(const std::function<void()>& work) {
  context_.check_stop();
  if (has_given_up()) {
    left_work_ = true;
    return false;
  }
  try {
    work();
    return true;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Stopped) throw;
    context_.log().write(LogLevel::Error, error.cause());
    if (!first_error_) first_error_.emplace(error.kind(), error.cause(), context_.name());
    ++errors_;
    return false;
  }
}

void Tally::report(Result& result) const {
  result.success = is_met();
  result.counters.errors = errors_;
  if (first_error_) result.error = first_error_;
}

bool Tally::has_given_up() const {
  if (errors_ == 0) return false;
  return kind_ == Kind::NoErrors || ((kind_ == Kind::FewErrors || kind_ == Kind::FewerErrors) && errors_ >= limit_);
}

bool Tally::is_met() const {
  switch (kind_) {
    case Kind::EnoughDone: return done_ >= limit_;
    case Kind::FewErrors: return errors_ <= limit_ && !left_work_;
    case Kind::FewerErrors: return errors_ < limit_;
    case Kind::NoErrors:
    case Kind::NoErrorsAtEnd: break;
  }
  return errors_ == 0;
}

}
