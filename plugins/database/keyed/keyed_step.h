#pragma once

#include "connection/commits.h"
#include "keyed/target.h"
#include "samovar/sdk/step.h"

namespace samovar::database {

/// A step that decides, row by row, how to change a table. It plans many rows ahead, keeps the plan as far as no row
/// depends on an earlier one's write, and carries that out in bulk where the result is the same: see
/// docs/database-writes.md.
class KeyedStep : public Step {
 public:
  using Step::Step;

  void open() override;
  void run(Streams& streams) override;
  void close() override;

 protected:
  struct Manner {
    std::int64_t commit_size;
    bool looks_up = true;          ///< A plan depends on what the table holds.
    bool passes_rejected = false;  ///< A rejected row takes the other hops too.
    bool remembers = false;        ///< A row that repeats a written one gets its result without a look at the table.
  };

  /// For the constructor.
  void set_up(const std::string& connection, Manner manner);
  Connection& connection() { return *connection_; }
  std::string table_name(const VarText& schema, const VarText& table);
  /// For `bind`: a row is rejected if one of these fields holds a lazy text that does not convert.
  void use_fields(const std::vector<std::size_t>& fields);

  /// Plans the first of the rows, and as many of the next as it likes. It changes nothing.
  virtual Plan plan(const Batch& rows) = 0;
  /// Called when the plan has been cut to the rows that will be carried out.
  virtual void before_writing(Plan& /*plan*/) {}
  /// By now the plan may have lost more rows.
  virtual void after_writing(const Plan& /*plan*/) {}
  /// The output rows, given an Integer column of their RowPlan::result.
  virtual Batch output(const Batch& input, const Column& results);

 private:
  /// The batch in hand, as far as it is done.
  struct Progress {
    Streams& streams;
    const Batch& input;
    ColumnBuilder results{Type::Integer};
    Selection passed{};
  };

  /// Rows of a plan that can be written before anything must be committed or reported.
  struct Chunk {
    std::size_t first;
    std::size_t end;
    std::size_t writes = 0;
  };

  void process(Streams& streams, const Batch& input);
  Batch resolved(const Batch& input, RowErrors& errors) const;
  bool cut(Plan& plan, const Batch& rows);
  bool may_write_in_bulk(Target& target);
  bool may_join_commits(Target& target);
  void carry_out(Plan& plan, const Batch& rows, bool independent, Progress& progress);
  Chunk next_chunk(const Plan& plan, std::size_t first, bool joins_commits) const;
  bool write_in_bulk(Plan& plan, const Batch& rows, Chunk chunk);
  void settle_repeats(Plan& planned, const Batch& rows, const Selection& repeats);
  std::size_t write_singly(Plan& plan, Chunk chunk, bool independent);
  bool skips_errors() const { return context().has_error_hop() && connection_->in_transaction(); }
  void report(const Plan& plan, std::size_t first, std::size_t end, Progress& progress);
  void pass_or_reject(const RowPlan& row, Progress& progress) const;

  std::optional<Connection> connection_;
  std::optional<Commits> commits_;
  Manner manner_{};
  std::vector<std::size_t> used_fields_;
  std::size_t window_ = 8 * few_rows;  ///< How many rows to plan ahead.
  std::size_t stride_ = INT32_MAX;     ///< How many rows to write at once.
  bool expects_repeats_ = true;        ///< No repeated row has yet had to be written again.
};

}
