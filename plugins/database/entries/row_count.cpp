#include <algorithm>

#include "entries/table_settings.h"
#include "samovar/sdk/convert.h"

// Evaluate rows number in a table, and Wait for SQL.
namespace samovar::database {
namespace {

/// The bits say whether a count below, at and above the limit passes.
enum class Passes { Below = 1, At = 2, AtMost = 3, Above = 4, NotAt = 5, AtLeast = 6 };

struct RowCountSettings : TableSettings {
  Passes passes = Passes::At;
  VarText limit;
  bool is_custom = false, variables = false, adds_rows = false, clears_rows = false;
  std::string sql;

  void declare_with(Options& options, std::string_view limit_tag) {
    TableSettings::declare(options);
    options.choice("success_condition", passes,
                   {{"rows_count_equal", Passes::At},
                    {"rows_count_different", Passes::NotAt},
                    {"rows_count_smaller", Passes::Below},
                    {"rows_count_smaller_equal", Passes::AtMost},
                    {"rows_count_greater", Passes::Above},
                    {"rows_count_greater_equal", Passes::AtLeast}},
                   "How the number of rows must compare with the limit.");
    options.add(limit_tag, limit, "The limit.");
    options.add("is_custom_sql", is_custom, "Counts the rows that a query returns, not those of the table.");
    options.add("custom_sql", sql, "That query.");
    options.add("is_usevars", variables, "Replaces variables in it.");
    options.add("add_rows_result", adds_rows, "Adds its rows to the result.");
    options.add("clear_result_rows", clears_rows, "Removes the result's earlier rows.");
  }
};

struct RowCount {
  std::int64_t rows = 0;
  std::vector<Batch> kept{};
  bool passes = false;

  void add_to(Result& result) const {
    if (kept.empty()) return;
    std::vector<Batch>& batches = result.rows ? *result.rows : result.rows.emplace();
    batches.insert(batches.end(), kept.begin(), kept.end());
  }
};

RowCount count_rows(const RowCountSettings& settings, Context& context, Result& result) {
  const std::int64_t limit = context.expand_integer(settings.limit, "the limit", 0);
  Connection connection(context, settings.connection);
  RowCount count;
  if (settings.is_custom) {
    if (settings.clears_rows && result.rows) result.rows->clear();
    if (settings.sql.empty()) fail(ErrorKind::Invalid, "there is no query");
    const auto cursor = connection.stream(settings.variables ? context.expand({settings.sql}) : settings.sql);
    while (const auto batch = cursor->next()) {
      count.rows += static_cast<std::int64_t>(batch->rows());
      if (settings.adds_rows) count.kept.push_back(*batch);
    }
  } else {
    const Batch one = connection.query("SELECT count(*) FROM " + settings.quoted_table(context, connection.dialect()));
    count.rows =
        Converter(one.fields()[0], Type::Integer, context.conventions()).convert(one.column(0).value(0)).integer();
  }
  const Passes side = count.rows < limit ? Passes::Below : Passes::Above;
  count.passes = (static_cast<int>(settings.passes) & static_cast<int>(count.rows == limit ? Passes::At : side)) != 0;
  return count;
}

struct EvalSettings : RowCountSettings {
  void declare(Options& options) { declare_with(options, "limit"); }
};

class EvalTableContent : public JobEntry<EvalSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Evaluate rows number in a table",
                                      .summary = "Compares the number of rows of a table or query with a limit."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    const RowCount count = count_rows(settings(), context(), result);
    count.add_to(result);
    result.success = count.passes;
    result.counters.read = count.rows;
    const bool is_error =
        !count.passes && context().variables().is_on("KETTLE_COMPATIBILITY_SET_ERROR_ON_SPECIFIC_JOB_ENTRIES");
    result.counters.errors = is_error ? 1 : 0;
  }
};

struct WaitSettings : RowCountSettings {
  VarText timeout, cycle;
  bool passes_on_timeout = false;

  void declare(Options& options) {
    declare_with(options, "rows_count_value");
    options.add("maximum_timeout", timeout, "The most seconds to wait, or 0 for no limit.");
    options.add("check_cycle_time", cycle, "The seconds between two counts.");
    options.add("success_on_timeout", passes_on_timeout, "Is true when the time is up.");
  }
};

class WaitForSql : public JobEntry<WaitSettings> {
 public:
  static constexpr EntryTraits traits{.title = "Wait for SQL",
                                      .summary = "Waits until the number of rows of a table or query fits a limit."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    using Clock = std::chrono::steady_clock;
    const auto seconds = [&](const VarText& text, std::string_view what, std::int64_t usual) {
      const std::int64_t given = context().expand_integer(text, what, usual);
      return std::chrono::seconds(given > 0 ? std::min<std::int64_t>(given, INT32_MAX) : usual);
    };
    const Clock::time_point end = Clock::now() + seconds(settings().timeout, "the time-out", INT32_MAX);
    const Clock::duration cycle = seconds(settings().cycle, "the cycle time", 60);
    Connection(context(), settings().connection).open();
    RowCount count = try_to_count(result);
    while (!count.passes && Clock::now() < end) {
      context().sleep(std::min(cycle, end - Clock::now()));
      count = try_to_count(result);
    }
    if (count.passes) count.add_to(result);
    if (!count.passes) context().log().print(LogLevel::Basic, "The time is up, with {} rows", count.rows);
    result.success = count.passes || settings().passes_on_timeout;
    result.counters.errors = result.success ? 0 : 1;
  }

 private:
  /// The table may be yet to come, so a query that fails is only a count that does not pass.
  RowCount try_to_count(Result& result) {
    try {
      return count_rows(settings(), context(), result);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Data && error.kind() != ErrorKind::Io) throw;
      context().log().warning(error.what());
      return {};
    }
  }
};

}
}

SAMOVAR_ENTRY("EVAL_TABLE_CONTENT", samovar::database::EvalTableContent);
SAMOVAR_ENTRY("WAIT_FOR_SQL", samovar::database::WaitForSql);
