#include <array>

#include "key_merge.h"
#include "samovar/sdk/layouts.h"
#include "samovar/sdk/step.h"
#include "senders.h"

namespace samovar {
namespace {

struct MergeRowsSettings {
  InfoStep reference;
  InfoStep compare;
  std::vector<std::string> keys;
  std::vector<std::string> values;
  std::string flag_field;

  void declare(Options& options) {
    options.add("reference", reference, "The stream of old rows.");
    options.add("compare", compare, "The stream of new rows.");
    options.list("keys/key", "", keys, "The fields that pair rows, by which both streams are sorted.", "KEY_FIELDS");
    options.list("values/value", "", values, "The fields that tell whether a row has changed.", "VALUE_FIELDS");
    options.add("flag_field", flag_field, "The new field: identical, changed, new or deleted.", "FLAG_FIELD");
  }
};

/// The two streams' row numbers for each output row.
using Pairs = std::array<Selection, 2>;

class MergeRows : public WithSettings<MergeRowsSettings> {
 public:
  MergeRows(const Settings& settings, StepContext& context) : WithSettings(settings, context) {
    require_steps(context, {settings.reference, settings.compare});
  }
  static constexpr StepTraits traits{.title = "Merge rows (diff)",
                                     .summary = "Flags how the rows of one sorted stream differ from those of another.",
                                     .single_copy = true};

  std::optional<RowMeta> bind(Binding& binding) override {
    if (settings().flag_field.empty()) fail(ErrorKind::Invalid, "the flag field has no name");
    sources_ = {{settings().reference, settings().keys}, {settings().compare, settings().keys}};
    keys_ = bind_merge_keys(sources_, binding, conventions());
    const RowMeta& reference = binding.info(settings().reference);
    const RowMeta& compare = binding.info(settings().compare);
    for (const std::string& name : settings().values) {
      if (compare.empty()) break;  // then it has no rows either
      const std::size_t index = compare.index_of(name);
      values_.emplace_back(index,
                           Comparator(index < reference.size() ? reference[index] : compare[index], conventions()));
    }
    prefers_reference_ =
        context().variables().is_on("KETTLE_COMPATIBILITY_MERGE_ROWS_USE_REFERENCE_STREAM_WHEN_IDENTICAL");
    if (!is_interchangeable(reference, compare)) return std::nullopt;
    return with_flag(reference);
  }

  void run(Streams& streams) override {
    KeyMerge merge(sources_, keys_, streams);
    layout_ = output_layout() ? output_layout() : announce_layout(merge, streams);
    while (merge.fill()) {
      Pairs pairs;
      while (merge.find_least()) {
        for (std::size_t side = 0; side < pairs.size(); ++side) {
          pairs[side].push_back(merge.is_at_least(side) ? merge.input(side).row() : no_row);
          if (merge.is_at_least(side)) merge.input(side).skip(1);
        }
      }
      streams.put(flagged(merge.input(0).batch(), merge.input(1).batch(), pairs));
    }
  }

 private:
  RowMeta with_flag(RowMeta fields) const {
    fields.add({.name = settings().flag_field, .origin = context().name()});
    return fields;
  }

  Layout announce_layout(KeyMerge& merge, Output& output) const {
    merge.fill();
    const Batch& reference = merge.input(0).batch();
    const Batch& compare = merge.input(1).batch();
    if (!reference.empty() && !compare.empty()) {
      require_same_fields(settings().reference.name, reference.fields(), settings().compare.name, compare.fields());
    }
    Layout layout = make_layout(with_flag((reference.empty() && !compare.empty() ? compare : reference).fields()));
    output.announce(layout);
    return layout;
  }

  /// For each pair that has both rows, whether they differ.
  std::vector<bool> changes(const Batch& reference, const Batch& compare, const Pairs& pairs) const {
    Pairs matched;
    for (std::size_t row = 0; row < pairs[0].size(); ++row) {
      if (pairs[0][row] == no_row || pairs[1][row] == no_row) continue;
      matched[0].push_back(pairs[0][row]);
      matched[1].push_back(pairs[1][row]);
    }
    std::vector<bool> changed(matched[0].size());
    if (changed.empty()) return changed;
    std::vector<std::int8_t> order(changed.size());
    RowErrors errors;
    for (const auto& [index, comparator] : values_) {
      comparator.differ(gather(reference.column(index), matched[0]), gather(compare.column(index), matched[1]), order,
                        errors);
      for (std::size_t row = 0; row < order.size(); ++row) changed[row] = changed[row] || order[row] != 0;
    }
    errors.throw_first();
    return changed;
  }

  Batch flagged(const Batch& reference, const Batch& compare, const Pairs& pairs) const {
    const std::vector<bool> changed = changes(reference, compare, pairs);
    auto next_change = changed.begin();
    ColumnBuilder flags(Type::String);
    Pairs taken;
    std::vector<bool> from_reference;
    for (std::size_t row = 0; row < pairs[0].size(); ++row) {
      std::string_view flag = pairs[0][row] == no_row ? "new" : "deleted";
      if (pairs[0][row] != no_row && pairs[1][row] != no_row) flag = *next_change++ ? "changed" : "identical";
      flags.append_text(flag);
      from_reference.push_back(pairs[1][row] == no_row || (prefers_reference_ && flag == "identical"));
      const std::size_t side = from_reference.back() ? 0 : 1;
      taken[side].push_back(pairs[side][row]);
    }
    return interleaved(reference, compare, taken, from_reference).extended(layout_, {flags.finish()});
  }

  static Batch interleaved(const Batch& reference, const Batch& compare, const Pairs& taken,
                           const std::vector<bool>& from_reference) {
    if (taken[0].empty()) return filter(compare, taken[1]);
    if (taken[1].empty()) return filter(reference, taken[0]);
    std::array<std::uint32_t, 2> next{0, static_cast<std::uint32_t>(taken[0].size())};
    Selection order;
    for (const bool is_reference : from_reference) order.push_back(next[is_reference ? 0 : 1]++);
    return gather(concat(std::array{gather(reference, taken[0]), gather(compare, taken[1])}), order);
  }

  std::vector<MergeSource> sources_;
  std::vector<KeyEncoder> keys_;
  std::vector<std::pair<std::size_t, Comparator>> values_;
  bool prefers_reference_ = false;
  Layout layout_;
};

}

SAMOVAR_STEP("MergeRows", MergeRows);

}
