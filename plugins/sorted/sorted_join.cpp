#include "sorted_join.h"

#include <algorithm>

#include "cross_product.h"

namespace samovar {

/// One run of the join. Groups that lie within the current batches are noted as row numbers and gathered together.
/// A group that may go on in a later batch is put aside, within the memory budget.
class SortedJoin::Walk {
 public:
  Walk(SortedJoin& step, Streams& streams)
      : plan_(step.plan_),
        context_(step.context()),
        layout_(step.output_layout()),
        output_(streams),
        merge_(plan_.sources, step.keys_, streams),
        sides_(merge_.size()),
        capacity_(context_.batch_rows()) {
    for (std::size_t side = 0; side < sides_.size(); ++side) {
      sides_[side].index = plan_.first_changes_fastest ? sides_.size() - 1 - side : side;
      sides_[side].required = plan_.required[sides_[side].index];
      sides_[side].picked.resize(capacity_);
    }
  }

  void run() {
    while (merge_.fill()) {
      while (merge_.find_least()) join_group();
      flush();
    }
  }

 private:
  /// In the order of the slowest changing first.
  struct Side {
    std::size_t index = 0;
    bool required = false;
    std::uint32_t first = no_row;  ///< The group's rows in the current batch.
    std::uint32_t count = 1;
    Selection picked;
  };

  void join_group() {
    bool wanted = true;
    bool may_go_on = false;
    std::size_t combinations = 1;
    for (Side& side : sides_) {
      const KeyedInput& input = merge_.input(side.index);
      const bool present = merge_.is_at_least(side.index);
      side.first = present ? input.row() : no_row;
      side.count = present ? input.run_length() : 1;
      wanted &= present || !side.required;
      may_go_on |= present && side.count == input.keys_ahead().size();
      combinations = std::min(combinations * side.count, capacity_ + 1);
    }
    if (combinations > capacity_ || (may_go_on && merge_.matches() > 1)) return join_long_group(wanted);
    if (wanted) pick(combinations);
    for (const Side& side : sides_) {
      if (side.first != no_row) merge_.input(side.index).skip(side.count);
    }
  }

  void pick(std::size_t combinations) {
    if (picked_ + combinations > capacity_) flush();
    std::size_t repeats = combinations;
    for (Side& side : sides_) {
      repeats /= side.count;
      std::uint32_t* next = side.picked.data() + picked_;
      for (const std::uint32_t* end = next + combinations; next != end;) {
        for (std::uint32_t row = 0; row < side.count; ++row) next = std::fill_n(next, repeats, side.first + row);
      }
    }
    picked_ += combinations;
  }

  void flush() {
    if (picked_ == 0) return;
    std::vector<Batch> parts;
    parts.reserve(sides_.size());
    for (const Side& side : sides_) {
      parts.push_back(gather(merge_.input(side.index).batch(), std::span(side.picked).first(picked_)));
    }
    picked_ = 0;
    put(std::move(parts));
  }

  void put(std::vector<Batch> parts) {
    if (plan_.first_changes_fastest) std::reverse(parts.begin(), parts.end());
    output_.put(side_by_side(layout_, parts));
  }

  // The slowest side is read once, so only the others are stored.
  void join_long_group(bool wanted) {
    flush();
    std::deque<BatchStore> stores;
    std::vector<const BatchStore*> faster;
    for (auto side = sides_.begin() + 1; side != sides_.end(); ++side) {
      BatchStore& store = stores.emplace_back(context_.memory());
      read_group(*side, [&](const Batch& rows) {
        if (wanted) store.add(rows);
      });
      faster.push_back(&store);
    }
    const CrossProduct product(faster, capacity_, [this](const std::vector<Batch>& parts) { put(parts); });
    read_group(sides_.front(), [&](const Batch& rows) {
      if (wanted) product.expand(rows);
    });
  }

  /// A side without the key gives one row of nulls.
  void read_group(const Side& side, const std::function<void(const Batch&)>& use) {
    KeyedInput& input = merge_.input(side.index);
    if (side.first == no_row) return use(gather(input.batch(), std::span(&no_row, 1)));
    const std::string key(input.key().view());
    while (merge_.fill(side.index) && input.key().view() == key) {
      const std::uint32_t count = input.run_length();
      use(input.batch().slice(input.row(), count));
      input.skip(count);
    }
  }

  const Plan& plan_;
  StepContext& context_;
  Layout layout_;
  Output& output_;
  KeyMerge merge_;
  std::vector<Side> sides_;
  std::size_t capacity_;
  std::size_t picked_ = 0;
};

std::optional<RowMeta> SortedJoin::bind(Binding& binding) {
  plan_ = plan();
  keys_ = bind_merge_keys(plan_.sources, binding, conventions());
  RowMeta joined;
  for (const MergeSource& source : plan_.sources) {
    for (const ValueMeta& field : binding.info(source.step)) joined.add(field);
  }
  return joined;
}

void SortedJoin::run(Streams& streams) { Walk(*this, streams).run(); }

}
