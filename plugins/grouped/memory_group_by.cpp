#include <algorithm>

#include "aggregate_set.h"
#include "columns.h"
#include "runs.h"
#include "samovar/sdk/bounded_keys.h"
#include "samovar/sdk/sorter.h"
#include "samovar/sdk/step.h"

namespace samovar::grouped {
namespace {

struct MemoryGroupBySettings {
  struct Field : AggregateField {
    void declare(Options& options) {
      AggregateField::declare(options, memory_group_by_functions(),
                              {"AGGREGATEFIELD", "SUBJECTFIELD", "AGGREGATETYPE", "VALUEFIELD"});
    }
  };
  std::vector<std::string> keys;
  std::vector<Field> aggregates;
  std::optional<bool> always_one_row;

  void declare(Options& options) {
    options.list("group/field", "name", keys, "The fields whose equal values make a group.", "GROUPFIELD");
    options.list("fields/field", aggregates, "What to compute for each group.");
    options.add("give_back_row", always_one_row,
                "Write one row even without input; on by default if an aggregate is a count.",
                "ALWAYSGIVINGBACKONEROW");
  }
};

/// The groups in hand, numbered in the order of their first rows, whose keys they keep.
class OpenGroups final : public RunConsumer {
 public:
  OpenGroups(AggregateSet& aggregates, const Indexes& keys, Layout layout, Output& output, std::size_t batch_rows)
      : aggregates_(aggregates), keys_(keys), layout_(std::move(layout)), output_(output), batch_rows_(batch_rows) {
    for (std::size_t i = 0; i < keys.size(); ++i) key_values_.emplace_back((*layout_)[i].type);
  }

  std::size_t memory() {
    std::size_t bytes = aggregates_.memory();
    for (ColumnBuilder& values : key_values_) {
      bytes += values.size() * cell_size(values.type());
      for (const Buffer& buffer : values.arena().buffers()) bytes += buffer.size();
    }
    return bytes;
  }

  void add(const Batch& rows, Groups groups) override {
    for (std::size_t row = 0; count_ < groups.count; ++row) {
      if (groups.ids[row] != count_) continue;
      for (std::size_t i = 0; i < keys_.size(); ++i) key_values_[i].append_from(rows.column(keys_[i]), row);
      ++count_;
    }
    aggregates_.add(rows, groups);
  }

  void complete(const Batch& /*last_rows*/) override { write(); }

  void write() {
    std::vector<Column> columns;
    for (ColumnBuilder& values : key_values_) columns.push_back(values.finish());
    aggregates_.finish(count_, columns);
    const Batch all(layout_, std::move(columns), std::exchange(count_, 0));
    for (std::size_t first = 0; first < all.rows(); first += batch_rows_) {
      output_.put(compact(all.slice(first, std::min(batch_rows_, all.rows() - first))));
    }
  }

 private:
  AggregateSet& aggregates_;
  const Indexes& keys_;
  Layout layout_;
  Output& output_;
  std::size_t batch_rows_;
  std::vector<ColumnBuilder> key_values_;
  std::size_t count_ = 0;
};

class MemoryGroupBy final : public WithSettings<MemoryGroupBySettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{
      .title = "Memory group by", .summary = "Aggregates the rows of each key, sorted or not.", .single_copy = true};

  std::optional<RowMeta> bind(Binding& binding) override {
    const RowMeta input = fields_to_group(binding.input(), settings());
    used_ = input.indexes_of(settings().keys);
    keys_ = all_but({}, used_.size());
    for (const AggregateField& field : settings().aggregates) {
      if (field.function == Function::CountAny) continue;
      const std::size_t subject = input.index_of(field.subject);
      if (std::find(used_.begin(), used_.end(), subject) == used_.end()) used_.push_back(subject);
    }
    used_layout_ = make_layout(fields_at(input, used_));
    std::vector<ValueMeta> rules;
    for (const std::size_t key : keys_) rules.push_back(hashing_rule((*used_layout_)[key]));
    encoder_.emplace(*used_layout_, keys_, rules, conventions());
    aggregates_.emplace(settings().aggregates, Grouping::Hashed, *used_layout_, context());
    RowMeta output = fields_at(*used_layout_, keys_);
    aggregates_->add_fields_to(output);
    return output;
  }

  void run(Streams& streams) override {
    expect_no_rows_without(*used_layout_, streams);
    OpenGroups groups(*aggregates_, keys_, output_layout(), streams, context().batch_rows());
    Sorter overflow(context(), *encoder_);
    const bool any_row = read(streams, groups, overflow);
    groups.write();
    split_runs(overflow, {*encoder_, keys_}, groups);
    if (!any_row && settings().always_one_row.value_or(aggregates_->has_count())) {
      Row row(keys_.size());
      for (const AggregateField& field : settings().aggregates) row.push_back(field.is_count() ? Value(0) : Value());
      streams.put_row(row);
    }
  }

 private:
  bool read(Input& input, OpenGroups& groups, Sorter& overflow) {
    // A text grows with its group's rows, so the budget holds only if such groups are made one after another.
    const bool sorts_all = aggregates_->has_concatenation() && !keys_.empty();
    BoundedKeys table(context().memory());
    bool any_row = false;
    while (const std::optional<Batch> batch = input.take()) {
      any_row = true;
      const Batch rows(used_layout_, columns_at(*batch, used_), batch->rows());
      if (sorts_all) {
        overflow.add(rows);
        continue;
      }
      Selection added;
      Selection ids = table.place(encoder_->encode(rows), added);
      const Batch placed = table.is_full() ? divert_unplaced(rows, ids, overflow) : rows;
      groups.add(placed, {ids, table.size()});
      table.account(groups.memory());
    }
    return any_row;
  }

  /// Returns the rows that have an id, and leaves only their ids.
  static Batch divert_unplaced(const Batch& rows, Selection& ids, Sorter& overflow) {
    Selection placed;
    Selection unplaced;
    for (std::uint32_t row = 0; row < ids.size(); ++row) (ids[row] == no_row ? unplaced : placed).push_back(row);
    if (!unplaced.empty()) overflow.add(filter(rows, unplaced));
    std::erase(ids, no_row);
    return filter(rows, placed);
  }

  Indexes used_;  ///< The keys, then the other subjects: all that is spilled.
  Layout used_layout_;
  Indexes keys_;
  std::optional<KeyEncoder> encoder_;
  std::optional<AggregateSet> aggregates_;
};

}

SAMOVAR_STEP("MemoryGroupBy", MemoryGroupBy);

}
