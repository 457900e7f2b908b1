#include "trans/batch_joiner.h"

#include <algorithm>

#include "batch/validity.h"

namespace samovar {

BatchJoiner::BatchJoiner(Batch first, std::size_t batch_rows) : batch_rows_(batch_rows) {
  add(std::move(first));
  most_bytes_ = bytes_ + (std::size_t{2} << 20);
}

bool BatchJoiner::is_full() const {
  constexpr std::size_t most_parts = 64;
  return rows_ >= batch_rows_ / 2 || bytes_ >= most_bytes_ || parts_.size() == most_parts;
}

bool BatchJoiner::can_add(const Batch& batch) const {
  const std::vector<Column>& model = parts_.front().columns();
  const auto is_alike = [](const Column& a, const Column& b) {
    return a.type() == b.type() && a.lazy_conversion() == b.lazy_conversion();
  };
  return is_small(batch, batch_rows_) &&
         std::equal(model.begin(), model.end(), batch.columns().begin(), batch.columns().end(), is_alike);
}

void BatchJoiner::add(Batch batch) {
  for (const Column& column : batch.columns()) {
    for (const Buffer& buffer : column.stored().buffers()) {
      if (buffers_.insert(buffer.data()).second) bytes_ += buffer.size();
    }
  }
  rows_ += batch.rows();
  parts_.push_back(std::move(batch));
}

Batch BatchJoiner::finish() const {
  if (parts_.size() == 1) return parts_.front();
  std::vector<Column> columns(parts_.front().columns().size());
  for (std::size_t index = 0; index < columns.size(); ++index) columns[index] = join_column(index);
  return {parts_.front().layout(), std::move(columns), rows_};
}

Column BatchJoiner::join_column(std::size_t index) const {
  const Column& model = parts_.front().column(index);
  ColumnBuilder whole(model.stored().type(), rows_);
  std::size_t first = 0;
  for (const Batch& part : parts_) {
    const Column& piece = part.column(index).stored();
    with_cell(piece.type(), [&]<class Cell>(Cell /*kind*/) {
      std::copy_n(piece.cells<Cell>().data(), piece.size(), whole.cells<Cell>().data() + first);
    });
    validity::for_each_null(piece.validity(), piece.size(), [&](std::size_t row) { whole.set_null(first + row); });
    whole.share_buffers(piece);
    first += piece.size();
  }
  return model.with_stored(whole.finish());
}

}
