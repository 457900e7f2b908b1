#include <algorithm>
#include <numeric>

#include "keyed_input.h"
#include "samovar/sdk/flow.h"
#include "samovar/sdk/sorter.h"
#include "samovar/sdk/step.h"

namespace samovar {
namespace {

struct MergeKey {
  std::string name;
  bool ascending = false;

  void declare(Options& options) {
    options.add("name", name, "A field that the inputs are sorted by.", "FIELD_NAME");
    options.add("ascending", ascending, "The direction for later steps; the merge follows the one that Sort rows set.",
                "ASCENDING");
  }
};

struct SortedMergeSettings {
  std::vector<MergeKey> keys;
  void declare(Options& options) { options.list("fields/field", keys, "The keys; later ones break ties."); }
};

bool is_less(const Text& a, const Text& b) { return compare_keys(a, b) < 0; }

/// Takes the next batch, if it is needed, and throws if its rows are out of order.
bool fill_in_order(KeyedInput& input) {
  if (input.has_row() || input.has_ended()) return input.has_row();
  const Batch before = input.batch();
  if (!input.fill()) return false;
  const KeyEncoder& encoder = input.encoder();
  const auto disorder = [&](std::size_t row, const Batch& earlier, std::size_t earlier_row) {
    fail(ErrorKind::Failure, "an input is not in key order: ({}) comes after ({})",
         encoder.describe(input.batch(), row), encoder.describe(earlier, earlier_row));
  };
  if (!before.empty()) {
    const Column last = encoder.encode(before.slice(before.rows() - 1, 1));
    if (is_less(input.key(), last.cells<Text>().front())) disorder(0, before, before.rows() - 1);
  }
  const auto keys = input.keys_ahead();
  const std::size_t row = std::is_sorted_until(keys.begin(), keys.end(), is_less) - keys.begin();
  if (row < keys.size()) disorder(row, input.batch(), row - 1);
  return true;
}

/// Whether every hop out of the step leads to Sort rows, so that disorder in the merged stream cannot matter.
bool is_sorted_again(StepContext& context) {
  const TransMeta& trans = context.flow().meta();
  bool has_hop = false;
  for (const Hop& hop : trans.hops()) {
    if (trans.steps()[hop.from].name != context.name()) continue;
    if (trans.steps()[hop.to].type != "SortRows") return false;
    has_hop = true;
  }
  return has_hop;
}

/// Taking the least head each time, as Kettle does, orders unsorted inputs by each key's greatest predecessor.
std::vector<Text> running_maximum(std::span<const Text> keys) {
  std::vector<Text> maxima(keys.size());
  std::partial_sum(keys.begin(), keys.end(), maxima.begin(), [](Text a, Text b) { return std::max(a, b, is_less); });
  return maxima;
}

/// The rows that no later batch can come before: those up to the earliest end of a current batch. Among equal keys an
/// earlier input comes first.
Batch merge_round(const std::vector<KeyedInput*>& inputs, bool are_sorted) {
  std::vector<std::vector<Text>> maxima(inputs.size());
  std::vector<std::span<const Text>> ranks;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    if (!are_sorted) maxima[index] = running_maximum(inputs[index]->keys_ahead());
    ranks.push_back(are_sorted ? inputs[index]->keys_ahead() : maxima[index]);
  }
  const auto first_to_end =
      std::min_element(ranks.begin(), ranks.end(), [](auto a, auto b) { return is_less(a.back(), b.back()); });
  const Text bound = first_to_end->back();
  std::vector<Batch> parts;
  std::vector<Text> keys;
  for (auto next = ranks.begin(); next != ranks.end(); ++next) {
    KeyedInput& input = *inputs[next - ranks.begin()];
    const std::span<const Text> ahead = *next;
    const auto end = next <= first_to_end ? std::upper_bound(ahead.begin(), ahead.end(), bound, is_less)
                                          : std::lower_bound(ahead.begin(), ahead.end(), bound, is_less);
    if (end == ahead.begin()) continue;
    keys.insert(keys.end(), ahead.begin(), end);
    parts.push_back(input.batch().slice(input.row(), end - ahead.begin()));
    input.skip(parts.back().rows());
  }
  return parts.size() == 1 ? parts.front() : gather(concat(parts), sort_order(keys));
}

class SortedMerge : public WithSettings<SortedMergeSettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{
      .title = "Sorted merge", .summary = "Interleaves sorted streams into one sorted stream.", .single_copy = true};

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    std::vector<std::size_t> indexes;
    for (const MergeKey& key : settings().keys) {
      fields[indexes.emplace_back(fields.index_of(key.name))].ordering.descending = !key.ascending;
    }
    keys_.emplace(binding.input(), indexes, conventions());
    return fields;
  }

  void run(Streams& streams) override {
    const bool checks_order = !is_sorted_again(context());
    std::vector<KeyedInput> inputs;
    // Among equal keys Kettle starts with the last hop (dw-product-dimension-from-xml-and-json).
    std::vector<Input*> hops = streams.inputs();
    std::reverse(hops.begin(), hops.end());
    for (Input* hop : hops) inputs.emplace_back(*hop, keys_.value());
    while (true) {
      std::vector<KeyedInput*> live;
      for (KeyedInput& input : inputs) {
        if (checks_order ? fill_in_order(input) : input.fill()) live.push_back(&input);
      }
      if (live.empty()) return;
      streams.put(merge_round(live, checks_order).extended(output_layout(), {}));
    }
  }

 private:
  std::optional<KeyEncoder> keys_;
};

}

SAMOVAR_STEP("SortedMerge", SortedMerge);

}
