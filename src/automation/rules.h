#pragma once

#include <optional>
#include <string>
#include <vector>

#include "automation/catalog.h"

/// When a job may run. These functions read only their arguments; the servers act on them and `why` prints them.
namespace samovar::automation {

enum class Severity : char { Low = 'L', Medium = 'M', High = 'H' };

/// Why a request cannot go on.
struct Obstacle {
  /// A Brief wait ends by itself soon, so no event reports it. Bypass is final.
  enum class Kind { Brief, Wait, Bypass };

  Kind kind;
  std::string reason;
  Severity severity = Severity::Low;
  /// When the clock alone may clear it.
  std::int64_t until = never;
};
using Verdict = std::optional<Obstacle>;

/// Whether the date fits the job's frequency, and is in its calendar if it uses one.
bool is_due(const Job& job, Day date);

/// The first half of admission: whether the job takes any request now. A failed job takes one for the date that failed,
/// unless that run had data files and this one `corrects` none of them.
Verdict check_free(const Job& job, Day date, bool corrects);
/// The second half: whether it takes this date.
Verdict check_date(const Catalog& catalog, const Job& job, Request::Kind kind, Day date);
/// Both halves, for a request in the Waiting lane.
Verdict check_admission(const Catalog& catalog, const Job& job, const Request& request);
/// Whether a request in the Forced, Replay or Pending lane may start, given a free slot.
Verdict check_start(const Catalog& catalog, const Job& job, const Request& request, const Moment& now);

/// Whether a group's head is to start, now that a member has succeeded for that date.
bool is_group_complete(const Catalog& catalog, const std::string& group, Day date);

struct Firings {
  /// Business dates, oldest first.
  std::vector<Day> dates;
  /// The trigger's new `last_day`.
  Day through;
};
/// What a time trigger owes. Going by days and the wall clock, it fires once for a time that occurs twice, and at the
/// next minute for one that the clocks skip. It catches up a year at most, and nothing from before it was first seen.
Firings due_firings(const Job& job, const Moment& now);

/// The business date that the source should have delivered by now and has not, unless that has been reported.
std::optional<Day> late_date(const Job& job, const Source& source, const Moment& now);

}
