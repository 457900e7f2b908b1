#include "system_facts.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <fstream>
#include <thread>

#include "samovar/expr/dates.h"
#include "samovar/sdk/date_mask.h"
#include "samovar/sdk/flow.h"
#include "samovar/sdk/locale.h"
#include "samovar/sdk/log_tables.h"
#include "samovar/sdk/spill.h"

namespace samovar {
namespace {

using Facts = std::vector<SystemFact>;

/// The release whose behaviour Samovar follows.
constexpr const char* kettle_version = "9.5.0.0";

Value or_null(std::string_view text) { return text.empty() ? Value() : Value(text); }

template <class Count>
Value integer(Count count) {
  return static_cast<std::int64_t>(count);
}

/// The first or last instant of the day, week, month, quarter or year that lies `shift` of them from now.
struct Bound {
  DateUnit unit;
  int shift;
  bool is_end;
  bool us_weeks = false;
  int days_early = 0;

  Value operator()(StepContext& context) const {
    const TimeZone zone(context.conventions().zone);
    WallClock clock(zone);
    const WeekRules weeks =
        unit == DateUnit::Week && !us_weeks ? date_symbols(context.conventions()).weeks : WeekRules{};
    const std::int64_t within = add_to_date(current_millis(), shift + (is_end ? 1 : 0), unit, clock).value_or(0);
    const std::int64_t first_day = clock.day(truncate_date(within, unit, clock, weeks)) - days_early;
    return Value::of_date(clock.instant(first_day * millis_per_day) - (is_end ? 1 : 0));
  }
};

void add_periods(Facts& facts) {
  struct Period {
    DateUnit unit;
    std::array<std::string, 3> names;
  };
  const Period periods[] = {{DateUnit::Day, {"yesterday", "today", "tomorrow"}},
                            {DateUnit::Week, {"last week", "this week", "next week"}},
                            {DateUnit::Month, {"last month", "this month", "next month"}},
                            {DateUnit::Quarter, {"prev quarter", "this quarter", "next quarter"}},
                            {DateUnit::Year, {"prev year", "this year", "next year"}}};
  for (const Period& period : periods) {
    int shift = -1;
    for (const std::string& name : period.names) {
      const auto add = [&](const char* suffix, bool is_end, bool us_weeks = false, int days_early = 0) {
        facts.push_back({name + suffix, Type::Date, Bound{period.unit, shift, is_end, us_weeks, days_early}, true});
      };
      add(" start", false);
      add(" end", true);
      if (period.unit == DateUnit::Week) {
        add(" open end", true, true, 1);
        add(" start us", false, true);
        add(" end us", true, true);
      }
      ++shift;
    }
  }
}

Value modified_date(StepContext& context) {
  const DateMask mask("yyyy/MM/dd HH:mm:ss.SSS", context.conventions());
  const auto date = mask.parse_date(context.flow().meta().document().root().text("info/modified_date"));
  return date ? Value::of_date(*date) : Value();
}

/// From the record of the transformation, or of the job that runs it.
std::function<Value(StepContext&)> recorded(bool of_job, std::int64_t RunRecord::*member) {
  return [=](StepContext& context) {
    const bool is_id = member == &RunRecord::batch_id;
    Execution* run = &context.execution();
    while (of_job && run != nullptr && !run->flow().is_job) run = run->parent();
    if (run == nullptr) return is_id ? Value(0) : Value();
    // A sub-job without a batch of its own belongs to its parent's.
    while (of_job && is_id && run_record(*run).batch_id == 0 && run->parent() != nullptr) run = run->parent();
    return is_id ? Value(run_record(*run).batch_id) : Value::of_date(run_record(*run).*member);
  };
}

void add_run(Facts& facts) {
  const auto fixed = [](const Value& value) { return [value](StepContext&) { return value; }; };
  const auto started = [](StepContext& context) { return Value::of_date(context.execution().start_time()); };
  const Facts run = {
      {"system date (variable)", Type::Date, [](StepContext&) { return Value::of_date(current_millis()); }, true},
      {"system date (fixed)", Type::Date, started},
      {"start date range", Type::Date, recorded(false, &RunRecord::start_date)},
      {"end date range", Type::Date, recorded(false, &RunRecord::end_date)},
      {"job start date range", Type::Date, recorded(true, &RunRecord::start_date)},
      {"job end date range", Type::Date, recorded(true, &RunRecord::end_date)},
      {"batch ID", Type::Integer, recorded(false, &RunRecord::batch_id)},
      {"job batch ID", Type::Integer, recorded(true, &RunRecord::batch_id)},
      {"copy of step", Type::Integer, [](StepContext& context) { return integer(context.copy()); }},
      {"transformation name", Type::String, [](StepContext& context) { return or_null(context.flow().meta().name()); }},
      {"transformation file name", Type::String,
       [](StepContext& context) { return or_null(context.flow().meta().source().file); }},
      {"User modified", Type::String,
       [](StepContext& context) {
         return or_null(context.flow().meta().document().root().text("info/modified_user"));
       }},
      {"Date modified", Type::Date, modified_date},
      {"kettle version", Type::String, fixed(kettle_version)},
      {"kettle build version", Type::String, fixed(kettle_version)},
      {"kettle build date", Type::Date, fixed({})}};
  facts.insert(facts.end(), run.begin(), run.end());
  for (std::size_t index = 0; index < 10; ++index) {
    facts.push_back({fmt::format("command line argument {}", index + 1), Type::String, [index](StepContext& context) {
                       const std::vector<std::string>& arguments = context.execution().arguments();
                       return index < arguments.size() ? Value(arguments[index]) : Value();
                     }});
  }
}

void add_previous_result(Facts& facts) {
  const auto add = [&](const char* name, Type type, const std::function<Value(const Result&)>& read) {
    facts.push_back({std::string("previous result ") + name, type,
                     [read](StepContext& context) { return read(context.execution().previous_result()); }});
  };
  // Outside a job there is no entry that could have succeeded.
  add("result", Type::Boolean, [](const Result& result) { return Value(result.success && result.entry_number > 0); });
  add("is stopped", Type::Boolean, [](const Result& result) { return Value(result.stopped); });
  add("exist status", Type::Integer, [](const Result& result) { return Value(result.exit_status); });
  add("entry nr", Type::Integer, [](const Result& result) { return Value(result.entry_number); });
  add("log text", Type::String, [](const Result& result) { return or_null(result.log_text); });
  add("nr files", Type::Integer, [](const Result& result) { return integer(result.files.size()); });
  add("nr files retrieved", Type::Integer, [](const Result& result) { return Value(result.files_retrieved); });
  add("nr rows", Type::Integer, [](const Result& result) {
    std::size_t rows = 0;
    for (const Batch& batch : result.rows.value_or(std::vector<Batch>())) rows += batch.rows();
    return integer(rows);
  });
  constexpr std::pair<const char*, std::int64_t Counters::*> counters[] = {
      {"nr errors", &Counters::errors},         {"nr lines input", &Counters::input},
      {"nr lines output", &Counters::output},   {"nr lines read", &Counters::read},
      {"nr lines written", &Counters::written}, {"nr lines updated", &Counters::updated},
      {"nr lines deleted", &Counters::deleted}, {"nr lines rejected", &Counters::rejected},
      {"nr lines rejeted", &Counters::rejected}};  // as older versions saved it
  for (const auto& [name, counter] : counters) {
    add(name, Type::Integer, [member = counter](const Result& result) { return Value(result.counters.*member); });
  }
}

Value host_name(StepContext& context) {
  std::array<char, 256> name{};
  if (gethostname(name.data(), name.size() - 1) != 0) fail_with_errno("cannot get the host's name");
  const std::string given = context.variables().get("KETTLE_SYSTEM_HOSTNAME");
  return given.empty() ? name.data() : given;
}

Value ip_address(StepContext& /*context*/) {
  ifaddrs* list = nullptr;
  if (getifaddrs(&list) != 0) fail_with_errno("cannot list the network interfaces");
  std::array<char, INET_ADDRSTRLEN> text{"127.0.0.1"};
  for (const ifaddrs* one = list; one != nullptr; one = one->ifa_next) {
    if (one->ifa_addr == nullptr || one->ifa_addr->sa_family != AF_INET || (one->ifa_flags & IFF_LOOPBACK) != 0)
      continue;
    inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(one->ifa_addr)->sin_addr, text.data(), text.size());
    break;
  }
  freeifaddrs(list);
  return text.data();
}

/// The process's virtual and resident bytes.
std::pair<std::size_t, std::size_t> process_memory() {
  std::size_t pages = 0;
  std::size_t resident = 0;
  if (!(std::ifstream("/proc/self/statm") >> pages >> resident)) fail_with_errno("cannot read /proc/self/statm");
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return {pages * page, resident * page};
}

/// The run's memory budget stands in for Java's heap.
void add_machine(Facts& facts) {
  using System = struct sysinfo;
  const auto system = [](auto System::*size) {
    return [size](StepContext&) {
      System info{};
      sysinfo(&info);
      return integer(info.*size * info.mem_unit);
    };
  };
  const auto budget = [](StepContext& context) { return integer(context.memory().limit()); };
  const auto unused = [](StepContext& context) {
    return integer(context.memory().limit() - std::min(context.memory().limit(), process_memory().second));
  };
  const Facts machine = {{"Hostname", Type::String, host_name},
                         {"Hostname real", Type::String, host_name},
                         {"IP address", Type::String, ip_address},
                         {"Current PID", Type::Integer, [](StepContext&) { return integer(getpid()); }},
                         {"available processors", Type::Integer,
                          [](StepContext&) { return integer(std::thread::hardware_concurrency()); }},
                         {"jvm max memory", Type::Integer, budget},
                         {"jvm total memory", Type::Integer, budget},
                         {"jvm free memory", Type::Integer, unused, true},
                         {"jvm available memory", Type::Integer, unused, true},
                         {"jvm cpu time", Type::Integer,
                          [](StepContext&) { return integer(std::clock() / (CLOCKS_PER_SEC / 1000)); }, true},
                         {"committed virtual memory size", Type::Integer,
                          [](StepContext&) { return integer(process_memory().first); }, true},
                         {"total physical memory size", Type::Integer, system(&System::totalram)},
                         {"free physical memory size", Type::Integer, system(&System::freeram), true},
                         {"total swap space size", Type::Integer, system(&System::totalswap)},
                         {"free swap space size", Type::Integer, system(&System::freeswap), true}};
  facts.insert(facts.end(), machine.begin(), machine.end());
}

}

const std::vector<SystemFact>& system_facts() {
  static const Facts all = [] {
    Facts facts{{"", Type::None, [](StepContext&) { return Value(); }}};
    add_run(facts);
    add_periods(facts);
    add_previous_result(facts);
    add_machine(facts);
    return facts;
  }();
  return all;
}

}
