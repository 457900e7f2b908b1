#include <type_traits>
#include <utility>

#include "expr/aggregate_state.h"
#include "samovar/sdk/keys.h"

namespace samovar {
namespace {

using enum Aggregation;

/// A cell that outlives its batch. `keep` returns the number of bytes that it newly allocated.
template <class Cell>
struct Kept {
  Cell cell{};

  std::size_t keep(const Cell& value) {
    cell = value;
    return 0;
  }
};

template <PointingCell Cell>
struct Kept<Cell> {
  Cell cell{};
  std::vector<char> bytes;

  std::size_t keep(const Cell& value) {
    cell = value;
    const std::string_view external = value.external();
    if (external.empty()) return 0;
    const std::size_t before = bytes.capacity();
    bytes.assign(external.begin(), external.end());
    cell.relocate(bytes.data());
    return bytes.capacity() - before;
  }
};

template <class Cell>
class Pick final : public Aggregate::State {
 public:
  Pick(Aggregation kind, const ValueMeta& subject, const Conventions& conventions) : State(subject.type), kind_(kind) {
    if (!ranks_by_key || (kind != Min && kind != MinOrLazyNull && kind != MinOrNull && kind != Max)) return;
    ValueMeta ascending = subject;
    ascending.ordering.descending = false;
    layout_ = make_layout(RowMeta({ascending}));
    encoder_.emplace(*layout_, std::vector<std::size_t>{0}, conventions);
  }

  std::size_t memory() const override { return groups_.capacity() * sizeof(Group) + external_bytes_; }

  void add(const Column& values, Groups groups) override {
    switch (kind_) {
      case Min:
      case MinOrLazyNull:
      case MinOrNull: return add_extremes<-1>(values, groups);
      case Max: return add_extremes<1>(values, groups);
      default: return add_positions(values, groups);
    }
  }

  Column finish(std::size_t count) override {
    groups_.resize(count);
    ColumnBuilder results(type());
    for (const Group& group : std::exchange(groups_, {})) {
      if (group.holds != Holds::Value) {
        results.append_null();
        continue;
      }
      Cell cell = group.value.cell;
      if constexpr (PointingCell<Cell>) {
        if (!cell.is_inline()) cell.relocate(results.arena().copy(cell.external()).data());
      }
      results.append_cell(cell);
    }
    external_bytes_ = 0;
    return results.finish();
  }

 private:
  /// Text has several orders, which its sort key stands for.
  static constexpr bool ranks_by_key = std::is_same_v<Cell, Text>;
  enum class Holds : std::uint8_t { Nothing, Null, Value };
  struct NoKey {};
  struct Group {
    Kept<Cell> value;
    [[no_unique_address]] std::conditional_t<ranks_by_key, Kept<Text>, NoKey> key;
    Holds holds = Holds::Nothing;
  };

  void add_positions(const Column& values, Groups groups) {
    const bool takes_first = kind_ == FirstValue || kind_ == FirstRow;
    const bool takes_null = kind_ == FirstRow || kind_ == LastRow;
    const auto cells = values.cells<Cell>();
    const NullTest is_null(values);
    visit_groups(groups_, groups, [&](Group& group, std::size_t row) {
      if ((takes_first && group.holds != Holds::Nothing) || (is_null(row) && !takes_null)) return;
      group.holds = is_null(row) ? Holds::Null : Holds::Value;
      external_bytes_ += group.value.keep(cells[row]);
    });
  }

  /// A value wins if comparing it with the one held gives `Better`.
  template <int Better>
  void add_extremes(const Column& values, Groups groups) {
    const Column keys = ranks_by_key ? encoder_->encode(Batch(layout_, {values}, values.size())) : values;
    const auto ranks = keys.cells<Cell>();
    const auto cells = values.cells<Cell>();
    const NullTest is_null(values);
    visit_groups(groups_, groups, [&](Group& group, std::size_t row) {
      if (is_null(row)) {
        if (kind_ == MinOrNull || (kind_ == MinOrLazyNull && !values.stored().is_null(row))) group.holds = Holds::Null;
        return;
      }
      if (group.holds == Holds::Null || (group.holds == Holds::Value && compare(ranks[row], group) != Better)) return;
      group.holds = Holds::Value;
      external_bytes_ += group.value.keep(cells[row]);
      if constexpr (ranks_by_key) external_bytes_ += group.key.keep(ranks[row]);
    });
  }

  static int compare(const Cell& rank, const Group& group) {
    if constexpr (ranks_by_key) {
      return compare_keys(rank, group.key.cell);
    } else {
      return compare_cells(rank, group.value.cell);
    }
  }

  Aggregation kind_;
  Layout layout_;
  std::optional<KeyEncoder> encoder_;
  std::vector<Group> groups_;
  std::size_t external_bytes_ = 0;
};

}

AggregateState make_pick(Aggregation kind, const ValueMeta& subject, const Conventions& conventions) {
  return with_cell(subject.type, [&](auto cell) -> AggregateState {
    return std::make_unique<Pick<decltype(cell)>>(kind, subject, conventions);
  });
}

}
