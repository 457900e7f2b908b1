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

  void process(Streams& streams, const Batch& input);
  Batch resolved(const Batch& input, RowErrors& errors) const;
  bool cut(Plan& plan);
  bool may_write_in_bulk(Target& target);
  void carry_out(Plan& plan, bool independent, Progress& progress);
  std::pair<std::size_t, std::size_t> next_chunk(const Plan& plan, std::size_t first) const;
  void report(const Plan& plan, std::size_t first, std::size_t end, Progress& progress);
  void pass_or_reject(const RowPlan& row, Progress& progress) const;

  std::optional<Connection> connection_;
  std::optional<Commits> commits_;
  Manner manner_{};
  std::vector<std::size_t> used_fields_;
  std::size_t window_ = 8 * few_rows;  ///< How many rows to plan ahead.
  std::size_t stride_ = INT32_MAX;     ///< How many rows to write at once.
};

}
