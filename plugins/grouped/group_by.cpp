#include "aggregate_set.h"
#include "columns.h"
#include "runs.h"
#include "samovar/sdk/batch_store.h"
#include "samovar/sdk/step.h"

namespace samovar::grouped {
namespace {

struct GroupBySettings {
  struct Field : AggregateField {
    void declare(Options& options) {
      AggregateField::declare(options, group_by_functions(), {"AGG_FIELDNAME", "AGG_SUBJECT", "AGG_TYPE", "AGG_VALUE"});
    }
  };
  std::vector<std::string> keys;
  std::vector<Field> aggregates;
  bool all_rows = false;
  bool add_line_number = false;
  std::string line_number_field;
  std::optional<bool> always_one_row;
  std::string directory;
  std::string prefix;

  void declare(Options& options) {
    options.list("group/field", "name", keys, "The fields whose runs of equal values make the groups.",
                 "GROUP_FIELDNAME");
    options.list("fields/field", aggregates, "What to compute for each group.");
    options.add("all_rows", all_rows, "Pass every row on with the results of its group.", "PASS_ALL_ROWS");
    options.add("add_linenr", add_line_number, "With all rows, number them within each group.",
                "GROUP_LINE_NUMBER_ENABLED");
    options.add("linenr_fieldname", line_number_field, "The field for that number.", "GROUP_LINE_NUMBER_FIELDNAME");
    options.add("give_back_row", always_one_row,
                "Write one row even without input; on by default if an aggregate is a count.", "ALLWAYS_PASS_A_ROW");
    options.add("directory", directory, "Not used: rows spill to the run's spill directory.", "TEMP_DIRECTORY");
    options.add("prefix", prefix, "Not used: spill files have no name.", "TEMP_FILE_PREFIX");
  }
  bool numbers_lines() const { return add_line_number && !line_number_field.empty(); }
};

/// Writes one row for each group.
class Summaries final : public RunConsumer {
 public:
  Summaries(AggregateSet& aggregates, const Indexes& keys, Layout layout, Output& output)
      : aggregates_(aggregates), keys_(keys), layout_(std::move(layout)), output_(output) {}

  void add(const Batch& rows, Groups groups) override { aggregates_.add(rows, groups); }

  void complete(const Batch& last_rows) override {
    std::vector<Column> columns = columns_at(last_rows, keys_);
    aggregates_.finish(last_rows.rows(), columns);
    output_.put(Batch(layout_, std::move(columns), last_rows.rows()));
  }

 private:
  AggregateSet& aggregates_;
  const Indexes& keys_;
  Layout layout_;
  Output& output_;
};

/// Holds the rows until their group is whole, then writes each with its results.
class AllRows final : public RunConsumer {
 public:
  AllRows(AggregateSet& aggregates, bool number_lines, Layout layout, Output& output, MemoryBudget& budget)
      : aggregates_(aggregates),
        number_lines_(number_lines),
        layout_(std::move(layout)),
        output_(output),
        held_(budget) {}

  /// A held row is followed by its cumulative results and its group.
  void add(const Batch& rows, Groups groups) override {
    std::vector<Column> added = aggregates_.add(rows, groups);
    ColumnBuilder ids(Type::Integer, rows.rows());
    std::copy(groups.ids.begin(), groups.ids.end(), ids.cells<std::int64_t>().begin());
    added.push_back(ids.finish());
    if (!held_layout_) {
      RowMeta fields = rows.fields();
      for (const Column& column : added) fields.add({.name = "held", .type = column.type()});
      held_layout_ = make_layout(std::move(fields));
    }
    held_.add(rows.extended(held_layout_, added));
  }

  void complete(const Batch& last_rows) override {
    std::vector<Column> results;
    aggregates_.finish(last_rows.rows(), results);
    std::vector<std::int64_t> lines(last_rows.rows());
    while (const std::optional<Batch> rows = held_.take()) {
      const auto ids = rows->columns().back().cells<std::int64_t>();
      const Selection groups(ids.begin(), ids.end());
      auto running = rows->columns().begin() + static_cast<std::ptrdiff_t>(last_rows.fields().size());
      std::vector<Column> columns(rows->columns().begin(), running);
      for (std::size_t i = 0; i < results.size(); ++i) {
        columns.push_back(aggregates_.is_running(i) ? *running++ : gather(results[i], groups));
      }
      if (number_lines_) columns.push_back(next_lines(groups, lines));
      output_.put(Batch(layout_, std::move(columns), rows->rows()));
    }
  }

 private:
  static Column next_lines(const Selection& groups, std::vector<std::int64_t>& lines) {
    ColumnBuilder numbers(Type::Integer);
    for (const std::uint32_t group : groups) numbers.append_cell(++lines[group]);
    return numbers.finish();
  }

  AggregateSet& aggregates_;
  bool number_lines_;
  Layout layout_;
  Output& output_;
  Layout held_layout_;
  BatchStore held_;
};

class GroupBy final : public WithSettings<GroupBySettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{
      .title = "Group by", .summary = "Aggregates each run of rows with equal keys.", .single_copy = true};

  std::optional<RowMeta> bind(Binding& binding) override {
    input_ = make_layout(fields_to_group(binding.input(), settings()));
    const RowMeta& input = *input_;
    keys_ = input.indexes_of(settings().keys);
    encoder_.emplace(input, keys_, conventions());
    aggregates_.emplace(settings().aggregates, settings().all_rows ? Grouping::RunsWithAllRows : Grouping::Runs, input,
                        context());
    RowMeta output = settings().all_rows ? input : fields_at(input, keys_);
    aggregates_->add_fields_to(output);
    if (settings().all_rows && settings().numbers_lines()) {
      output.add(plain_field(settings().line_number_field, Type::Integer, conventions(), 10, 0));
    }
    return output;
  }

  void run(Streams& streams) override {
    expect_no_rows_without(*input_, streams);
    if (settings().all_rows) {
      AllRows rows(*aggregates_, settings().numbers_lines(), output_layout(), streams, context().memory());
      split_runs(streams, {*encoder_, keys_}, rows);
      return;
    }
    Summaries summaries(*aggregates_, keys_, output_layout(), streams);
    if (!split_runs(streams, {*encoder_, keys_}, summaries) &&
        settings().always_one_row.value_or(aggregates_->has_count())) {
      BatchBuilder nulls(input_);
      nulls.append(Row(input_->size()));
      summaries.complete(nulls.finish());
    }
  }

 private:
  Layout input_;
  Indexes keys_;
  std::optional<KeyEncoder> encoder_;
  std::optional<AggregateSet> aggregates_;
};

}

SAMOVAR_STEP("GroupBy", GroupBy);

}
