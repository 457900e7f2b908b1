#include "trans/inlet.h"

#include <algorithm>

#include "samovar/sdk/layouts.h"
#include "trans/batch_joiner.h"

namespace samovar {
namespace {

/// Stands in for values that another hop sent in the wrong type. As in Kettle they fail only a step that uses them.
class WrongType final : public LazyConversion {
 public:
  static Column in_place_of(const Column& column, const ValueMeta& expected, std::string message) {
    ColumnBuilder marks(Type::String, column.size());
    std::fill_n(marks.cells<Text>().data(), column.size(), Text("?"));
    marks.inherit_nulls(column);
    return Column::lazy(marks.finish(), std::make_shared<WrongType>(expected, std::move(message)));
  }

  WrongType(ValueMeta field, std::string message) : field_(std::move(field)), message_(std::move(message)) {
    field_.trim = Trim::Both;  // so that no writer takes the marks for text that it may copy
  }

  const ValueMeta& field() const override { return field_; }

  Column convert(const Column& marks, RowErrors& errors) const override {
    for (std::size_t row = 0; row < marks.size(); ++row) {
      if (!marks.is_null(row)) errors.add(row, field_.name, message_);
    }
    return Column::constant(field_.type, {}, marks.size());
  }

 private:
  ValueMeta field_;
  std::string message_;
};

}

void Inlet::add(RowSet& row_set) {
  row_sets_.push_back(&row_set);
  open_.push_back(&row_set);
}

void Inlet::hand_over(Port& port) {
  port_ = &port;
  for (RowSet* row_set : row_sets_) row_set->set_consumer(port.waiter);
}

void Inlet::wait_for(const RowSet& row_set, const std::function<bool()>& is_ready) {
  while (!is_ready()) {
    Waiter* producer = &row_set.producer();
    port_->waiter.sleep_unless([&] { return is_ready() || &row_set.producer() != producer; }, {{producer}});
  }
}

void Inlet::settle_layout() {
  for (const RowSet* row_set : row_sets_) wait_for(*row_set, [&] { return row_set->layout() != nullptr; });
  layout_ = row_sets_.empty() ? make_layout({}) : row_sets_.front()->layout();
  const auto fits = [&](const RowSet* row_set) { return have_same_fields(*row_set->layout(), *layout_); };
  if (!rules_.layout_is_used || std::all_of(row_sets_.begin(), row_sets_.end(), fits)) return;
  for (const RowSet* row_set : row_sets_) {
    wait_for(*row_set, [&] { return row_set->has_batch() || row_set->is_drained(); });
    if (row_set->has_batch() || layout_->empty()) layout_ = row_set->layout();
    if (row_set->has_batch()) return;
  }
}

bool Inlet::is_ready() const {
  return held_ || std::any_of(open_.begin(), open_.end(), [](const RowSet* row_set) { return row_set->has_batch(); }) ||
         std::all_of(open_.begin(), open_.end(), [](const RowSet* row_set) { return row_set->is_drained(); });
}

void Inlet::keep_hop_order() {
  constexpr std::chrono::milliseconds patience{500};
  const auto now = std::chrono::steady_clock::now;
  if (!hop_order_ends_) hop_order_ends_ = now() + patience;
  const auto first_has_news = [this] { return open_.front()->has_batch() || open_.front()->is_drained(); };
  const auto another_is_full = [this] {
    return std::any_of(open_.begin() + 1, open_.end(), [](const RowSet* row_set) { return !row_set->has_room(); });
  };
  while (true) {
    is_in_hop_order_ = !another_is_full() && now() < *hop_order_ends_;
    if (!is_in_hop_order_ || first_has_news()) return;
    port_->flush();
    port_->waiter.sleep_unless([&] { return first_has_news() || another_is_full(); },
                               {.awaited = {&open_.front()->producer()}, .until = hop_order_ends_});
  }
}

std::optional<Batch> Inlet::take() {
  port_->stop.check();
  std::optional<Batch> batch = held_ ? std::exchange(held_, std::nullopt) : await_batch();
  if (!batch) return batch;
  if (open_.size() > 1 && !is_in_hop_order_ && BatchJoiner::is_small(*batch, rules_.batch_rows))
    batch = join_small_batches(std::move(*batch));
  counters_.read += static_cast<std::int64_t>(batch->rows());
  if (is_lookup_) counters_.looked_up += static_cast<std::int64_t>(batch->rows());
  return batch;
}

std::optional<Batch> Inlet::await_batch() {
  while (true) {
    std::erase_if(open_, [](const RowSet* row_set) { return row_set->is_drained(); });
    // After the look at the row sets: a sender that was stopped has closed them too, and that is not the end of data.
    port_->stop.check();
    if (open_.empty()) return std::nullopt;
    if (is_in_hop_order_ && open_.size() > 1) {
      keep_hop_order();
      if (is_in_hop_order_ && !open_.front()->has_batch()) continue;
      turn_ = 0;
    }
    if (auto batch = take_ready()) return batch;
    sleep_until_news();
  }
}

std::optional<Batch> Inlet::take_ready() {
  for (std::size_t tried = 0; tried < open_.size(); ++tried) {
    RowSet& row_set = *open_[turn_++ % open_.size()];
    if (row_set.has_batch()) return conform(row_set.take(), row_set);
  }
  return std::nullopt;
}

void Inlet::sleep_until_news() {
  port_->flush();
  Waiter::Reason reason;
  for (const RowSet* row_set : open_) reason.awaited.push_back(&row_set->producer());
  const auto is_unchanged = [](const RowSet* one, const Waiter* awaited) {
    return !one->has_batch() && !one->is_drained() && &one->producer() == awaited;
  };
  port_->waiter.sleep_unless(
      [&] { return !std::equal(open_.begin(), open_.end(), reason.awaited.begin(), is_unchanged); }, reason);
}

Batch Inlet::join_small_batches(Batch first) {
  BatchJoiner joiner(std::move(first), rules_.batch_rows);
  while (!joiner.is_full() && (held_ = take_ready()) && joiner.can_add(*held_))
    joiner.add(*std::exchange(held_, std::nullopt));
  return joiner.finish();
}

Batch Inlet::conform(Batch batch, const RowSet& from) const {
  if (batch.layout() == layout_ || (rules_.mixed_layouts && !rules_.safe_mode)) return batch;
  const auto mismatch = [&] {
    return fmt::format("its inputs differ: rows from {} have the fields ({}), but others have ({})",
                       from.producer().name(), batch.fields().describe(), layout_->describe());
  };
  if (batch.fields().size() != layout_->size() || (rules_.safe_mode && !have_same_fields(batch.fields(), *layout_))) {
    throw Error(ErrorKind::Invalid, mismatch());
  }
  std::vector<Column> columns = batch.columns();
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const ValueMeta& field = (*layout_)[index];
    if (columns[index].type() != field.type) columns[index] = WrongType::in_place_of(columns[index], field, mismatch());
  }
  return {layout_, std::move(columns), batch.rows()};
}

}
