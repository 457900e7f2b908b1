#include <algorithm>
#include <deque>

#include "columns.h"
#include "runs.h"
#include "samovar/sdk/batch_store.h"
#include "samovar/sdk/step.h"

namespace samovar::grouped {
namespace {

struct AnalyticSettings {
  enum class Direction { Lead, Lag };
  struct Field {
    std::string name;
    std::string subject;
    Direction direction = Direction::Lead;
    int distance = 0;

    void declare(Options& options) {
      options.add("aggregate", name, "The name of the new field.", "OUTPUT.AGGREGATE_FIELD");
      options.add("subject", subject, "The field to read.", "OUTPUT.SUBJECT_FIELD");
      options.choice("type", direction, {{"LEAD", Direction::Lead}, {"LAG", Direction::Lag}},
                     "Whether to look ahead or back.", "OUTPUT.AGGREGATE_TYPE");
      options.add("valuefield", distance, "How many rows away to look.", "OUTPUT.VALUE_FIELD");
    }
    std::int64_t offset() const { return direction == Direction::Lead ? distance : -std::int64_t{distance}; }
  };
  std::vector<std::string> keys;
  std::vector<Field> fields;

  void declare(Options& options) {
    options.list("group/field", "name", keys, "The fields whose runs of equal values limit the view.", "GROUP_FIELDS");
    options.list("fields/field", fields, "The new fields.");
  }
};

/// A stretch of a stream whose rows are found by their number in the stream.
class Window {
 public:
  std::int64_t end() const { return end_; }

  void add(Batch batch) {
    const auto rows = static_cast<std::int64_t>(batch.rows());
    parts_.push_back({std::exchange(end_, end_ + rows), std::move(batch)});
  }

  void forget_before(std::int64_t row) {
    while (parts_.size() > 1 && parts_[1].first <= row) parts_.pop_front();
  }

  /// One column of the rows from `first` to before `last`, of which there is at least one.
  Column column(std::size_t index, std::int64_t first, std::int64_t last) const {
    auto part =
        std::partition_point(parts_.begin(), parts_.end(), [&](const Part& one) { return one.first <= first; }) - 1;
    std::vector<Column> pieces;
    for (; first < last; ++part) {
      const auto skipped = static_cast<std::size_t>(first - part->first);
      const std::size_t count = std::min(part->rows.rows() - skipped, static_cast<std::size_t>(last - first));
      pieces.push_back(part->rows.column(index).slice(skipped, count));
      first += static_cast<std::int64_t>(count);
    }
    return pieces.size() == 1 ? pieces.front() : concat(pieces);
  }

 private:
  struct Part {
    std::int64_t first;
    Batch rows;
  };
  std::deque<Part> parts_;
  std::int64_t end_ = 0;
};

class AnalyticQuery final : public WithSettings<AnalyticSettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{.title = "Analytic query",
                                     .summary = "Adds values from earlier or later rows of the same run of keys.",
                                     .single_copy = true};

  std::optional<RowMeta> bind(Binding& binding) override {
    const RowMeta& input = binding.input();
    const Indexes keys = input.indexes_of(settings().keys);
    runs_.emplace(KeyEncoder(input, keys, conventions()), keys);
    RowMeta output = input;
    for (const auto& field : settings().fields) {
      subjects_.push_back(input.index_of(field.subject));
      output.add(derived_field(input[subjects_.back()], field.name));
      ahead_ = std::max(ahead_, field.offset());
      behind_ = std::max(behind_, -field.offset());
    }
    RowMeta seen = fields_at(input, subjects_);
    seen.add({.name = "run", .type = Type::Integer});
    window_layout_ = make_layout(std::move(seen));
    return output;
  }

  void run(Streams& streams) override {
    BatchStore waiting(context().memory());
    std::deque<std::int64_t> ends;  // of the waiting batches
    while (const std::optional<Batch> rows = streams.take()) {
      std::vector<Column> seen = columns_at(*rows, subjects_);
      seen.push_back(run_numbers(*rows));
      window_.add(Batch(window_layout_, std::move(seen), rows->rows()));
      waiting.add(*rows);
      ends.push_back(window_.end());
      for (; !ends.empty() && ends.front() + ahead_ <= window_.end(); ends.pop_front()) write(*waiting.take(), streams);
    }
    while (const std::optional<Batch> rows = waiting.take()) write(*rows, streams);
  }

 private:
  Column run_numbers(const Batch& rows) {
    ColumnBuilder numbers(Type::Integer, rows.rows());
    const auto cells = numbers.cells<std::int64_t>();
    std::fill(cells.begin(), cells.end(), 0);
    for (const std::uint32_t start : runs_->starts(rows)) cells[start] = 1;
    for (std::int64_t& cell : cells) cell = run_count_ += cell;
    return numbers.finish();
  }

  void write(const Batch& rows, Output& output) {
    std::vector<Column> added;
    for (std::size_t i = 0; i < subjects_.size(); ++i)
      added.push_back(shifted(i, static_cast<std::int64_t>(rows.rows())));
    output.put(rows.extended(output_layout(), added));
    written_ += static_cast<std::int64_t>(rows.rows());
    window_.forget_before(written_ - behind_);
  }

  /// The new field at `index` for the next `count` rows.
  Column shifted(std::size_t index, std::int64_t count) const {
    const std::int64_t wanted = written_ + settings().fields[index].offset();
    const std::int64_t first = std::max<std::int64_t>(wanted, 0);
    const std::int64_t last = std::min(wanted + count, window_.end());
    Selection sources(count, no_row);
    if (first >= last) return gather(window_.column(index, written_, written_ + 1), sources);
    const Column own_runs = window_.column(subjects_.size(), written_, written_ + count);
    const Column other_runs = window_.column(subjects_.size(), first, last);
    const auto own = own_runs.cells<std::int64_t>();
    const auto other = other_runs.cells<std::int64_t>();
    for (std::uint32_t source = 0; source < other.size(); ++source) {
      const auto row = static_cast<std::size_t>(first - wanted + source);
      if (own[row] == other[source]) sources[row] = source;
    }
    return gather(window_.column(index, first, last), sources);
  }

  std::optional<RunKeys> runs_;
  Indexes subjects_;
  std::int64_t ahead_ = 0;
  std::int64_t behind_ = 0;
  Layout window_layout_;  ///< The subjects, then the number of the row's run.
  Window window_;
  std::int64_t run_count_ = 0;
  std::int64_t written_ = 0;
};

}

SAMOVAR_STEP("AnalyticQuery", AnalyticQuery);

}
