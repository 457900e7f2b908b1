#include <type_traits>
#include <utility>

#include "batch/packing.h"
#include "expr/aggregate_state.h"
#include "samovar/sdk/keys.h"

namespace samovar {
namespace {

using enum Aggregation;

enum class Holds : std::uint8_t { Nothing, Null, Value };

/// A cell that outlives its batch.
template <class Cell>
struct Kept {
  Cell cell{};
  Holds holds = Holds::Nothing;

  void keep(const Cell& value, Arena& /*arena*/) { cell = value; }
};

/// Its bytes have a room in the arena, which at least doubles when it is outgrown. So less is wasted than is in use.
template <PointingCell Cell>
struct Kept<Cell> {
  Cell cell{};
  char* room = nullptr;
  std::uint32_t room_size = 0;
  Holds holds = Holds::Nothing;

  void keep(const Cell& value, Arena& arena) {
    cell = value;
    const std::string_view bytes = value.external();
    if (bytes.empty()) return;
    if (bytes.size() > room_size) {
      const std::size_t wanted = std::max({bytes.size(), std::size_t{2} * room_size, Text::inline_capacity + 1});
      room_size = static_cast<std::uint32_t>(std::min<std::size_t>(wanted, UINT32_MAX));
      room = arena.reserve(room_size);
      arena.commit(room_size);
    }
    move_bytes(room, bytes);
    cell.relocate(room);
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

  std::size_t memory() const override {
    std::size_t bytes = (groups_.capacity() + keys_.capacity()) * sizeof(Group);
    for (const Buffer& buffer : bytes_.buffers()) bytes += buffer.size();
    return bytes;
  }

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
    ColumnBuilder results(type(), count);
    const auto cells = results.cells<Cell>();
    for (std::size_t group = 0; group < count; ++group) {
      cells[group] = groups_[group].cell;
      if (groups_[group].holds != Holds::Value) results.set_null(group);
    }
    results.arena() = std::exchange(bytes_, {});
    groups_ = LargeVector<Group>();
    keys_ = LargeVector<Group>();
    return results.finish();
  }

 private:
  /// Text has several orders, which its sort key stands for.
  static constexpr bool ranks_by_key = std::is_same_v<Cell, Text>;
  using Group = Kept<Cell>;

  void add_positions(const Column& values, Groups groups) {
    const bool takes_first = kind_ == FirstValue || kind_ == FirstRow;
    const bool takes_null = kind_ == FirstRow || kind_ == LastRow;
    const auto cells = values.cells<Cell>();
    const NullTest is_null(values);
    visit_groups(groups_, groups, [&](Group& group, std::size_t row) {
      if ((takes_first && group.holds != Holds::Nothing) || (is_null(row) && !takes_null)) return;
      group.holds = is_null(row) ? Holds::Null : Holds::Value;
      group.keep(cells[row], bytes_);
    });
  }

  /// A value wins if comparing it with the one held gives `Better`.
  template <int Better>
  void add_extremes(const Column& values, Groups groups) {
    const Column keys = ranks_by_key ? encoder_->encode(Batch(layout_, {values}, values.size())) : values;
    const auto ranks = keys.cells<Cell>();
    const auto cells = values.cells<Cell>();
    const NullTest is_null(values);
    if (ranks_by_key) keys_.resize(groups.count);
    visit_groups(groups_, groups, [&](Group& group, std::size_t row) {
      if (is_null(row)) {
        if (kind_ == MinOrNull || (kind_ == MinOrLazyNull && !values.stored().is_null(row))) group.holds = Holds::Null;
        return;
      }
      Group& rank = ranks_by_key ? keys_[groups.ids[row]] : group;
      if (group.holds == Holds::Null || (group.holds == Holds::Value && compare(ranks[row], rank.cell) != Better))
        return;
      group.holds = Holds::Value;
      group.keep(cells[row], bytes_);
      if (ranks_by_key) rank.keep(ranks[row], bytes_);
    });
  }

  static int compare(const Cell& a, const Cell& b) {
    if constexpr (ranks_by_key) {
      return compare_keys(a, b);
    } else {
      return compare_cells(a, b);
    }
  }

  Aggregation kind_;
  Layout layout_;
  std::optional<KeyEncoder> encoder_;
  LargeVector<Group> groups_;
  LargeVector<Group> keys_;  ///< Of the values in `groups_`, if they rank by key.
  Arena bytes_;
};

}

AggregateState make_pick(Aggregation kind, const ValueMeta& subject, const Conventions& conventions) {
  return with_cell(subject.type, [&](auto cell) -> AggregateState {
    return std::make_unique<Pick<decltype(cell)>>(kind, subject, conventions);
  });
}

}
