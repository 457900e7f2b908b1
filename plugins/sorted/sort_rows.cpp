#include "samovar/sdk/sorter.h"
#include "samovar/sdk/step.h"

namespace samovar {
namespace {

struct SortKey {
  std::string name;
  bool ascending = false;
  bool case_sensitive = true;
  bool collate = false;
  int strength = 2;
  bool presorted = false;

  void declare(Options& options) {
    options.add("name", name, "The field to sort by.", "NAME");
    options.add("ascending", ascending, "Put the least value first.", "SORT_ASCENDING");
    // Kettle's injection key says the opposite of what it sets.
    options.add("case_sensitive", case_sensitive, "Tell capitals from small letters.", "IGNORE_CASE");
    options.add("collator_enabled", collate, "Order text by the rules of the default locale.", "COLLATOR_ENABLED");
    options.add("collator_strength", strength, "What the collator tells apart: 0 letters, 1 accents, 2 case, 3 all.",
                "COLLATOR_STRENGTH");
    options.add("presorted", presorted, "Sort each run of equal values of this field on its own.", "PRESORTED");
  }
};

struct SortRowsSettings {
  std::vector<SortKey> keys;
  bool unique = false;
  VarText tuning;

  void declare(Options& options) {
    options.list("fields/field", keys, "The keys; later ones break ties.");
    options.add("unique_rows", unique, "Pass only the first row of each key.", "ONLY_PASS_UNIQUE_ROWS");
    constexpr std::string_view unused = "Not needed: the run's memory budget decides when and where rows spill.";
    options.add("directory", tuning, unused, "SORT_DIRECTORY");
    options.add("prefix", tuning, unused, "SORT_FILE_PREFIX");
    options.add("sort_size", tuning, unused, "SORT_SIZE_ROWS");
    options.add("free_memory", tuning, unused, "FREE_MEMORY_TRESHOLD");
    options.add("compress", tuning, unused, "COMPRESS_TEMP_FILES");
  }
};

class SortRows : public WithSettings<SortRowsSettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{
      .title = "Sort rows", .summary = "Sorts the rows; those with equal keys keep their order.", .single_copy = true};

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    std::vector<std::size_t> presorted;
    for (const SortKey& key : settings().keys) {
      if (key.strength < 0 || key.strength > 3) {
        fail(ErrorKind::Invalid, "the collator strength of {} is {}, but must be 0 to 3", quote(key.name),
             key.strength);
      }
      const std::size_t index = key_fields_.emplace_back(fields.index_of(key.name));
      fields[index].ordering = {!key.ascending, !key.case_sensitive, key.collate, key.collate ? key.strength : 0};
      fields[index].lazy_mask.reset();
      if (key.presorted) presorted.push_back(index);
    }
    RowMeta sorted = fields;
    std::vector<std::size_t> order = key_fields_;
    if (!presorted.empty()) {
      group_keys_.emplace(binding.input(), presorted, conventions());
      order.insert(order.begin(), sorted.add({.name = "group", .type = Type::Integer}));
    }
    keys_.emplace(sorted, order, conventions());
    sorted_layout_ = make_layout(std::move(sorted));
    return fields;
  }

  void run(Streams& streams) override {
    Sorter sorter(context(), keys_.value());
    while (const auto batch = streams.take()) {
      std::vector<Column> columns = with_keys_converted(*batch);
      std::size_t finished_rows = 0;
      bool group_ends = false;
      if (group_keys_) {
        const Selection starts = group_starts(*batch);
        columns.push_back(number_groups(starts, batch->rows()));
        group_ends = !starts.empty();
        finished_rows = group_ends ? starts.back() : 0;
      }
      const Batch rows(sorted_layout_, std::move(columns), batch->rows());
      if (group_ends) {
        sorter.add(rows.slice(0, finished_rows));
        drain(sorter, streams);
      }
      sorter.add(rows.slice(finished_rows, rows.rows() - finished_rows));
    }
    drain(sorter, streams);
  }

 private:
  // A lazy key is written through its mask afterwards (sort-rows-lazy-csv).
  std::vector<Column> with_keys_converted(const Batch& batch) const {
    std::vector<Column> columns = batch.columns();
    RowErrors errors;
    for (const std::size_t index : key_fields_) columns[index] = columns[index].resolve(errors);
    errors.throw_first();
    return columns;
  }

  /// Kettle does not look at the key of a later group's second row, so a lone row is sorted with the next group.
  Selection group_starts(const Batch& batch) {
    Selection starts;
    for (const std::uint32_t start : groups_.starts(group_keys_.value().encode(batch))) {
      const std::size_t row = rows_read_ + start;
      if (row == unchecked_row_) continue;
      starts.push_back(start);
      if (row > 0) unchecked_row_ = row + 1;
    }
    rows_read_ += batch.rows();
    return starts;
  }

  /// Presorted groups are numbered, and the number leads the key, so that one sort serves many small groups.
  Column number_groups(const Selection& starts, std::size_t rows) {
    ColumnBuilder numbers(Type::Integer, rows);
    auto start = starts.begin();
    for (std::size_t row = 0; row < rows; ++row) {
      if (start != starts.end() && *start == row) {
        ++start;
        ++group_number_;
      }
      numbers.cells<std::int64_t>()[row] = group_number_;
    }
    return numbers.finish();
  }

  void drain(Sorter& sorter, Output& output) const {
    RunFinder distinct;
    while (auto sorted = sorter.take()) {
      const Batch rows = settings().unique ? filter(*sorted, distinct.starts(keys_.value().encode(*sorted))) : *sorted;
      std::vector<Column> columns = rows.columns();
      columns.resize(output_layout()->size());
      output.put({output_layout(), std::move(columns), rows.rows()});
    }
  }

  std::vector<std::size_t> key_fields_;
  Layout sorted_layout_;
  std::optional<KeyEncoder> keys_;
  std::optional<KeyEncoder> group_keys_;
  RunFinder groups_;
  std::size_t rows_read_ = 0;
  std::optional<std::size_t> unchecked_row_;
  std::int64_t group_number_ = 0;
};

}

SAMOVAR_STEP("SortRows", SortRows);

}
