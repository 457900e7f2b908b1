#include "samovar/batch.h"

#include <algorithm>
#include <utility>

#include "samovar/error.h"

namespace samovar {

Batch::Batch(Layout layout, std::vector<Column> columns, std::size_t rows)
    : layout_(std::move(layout)), columns_(std::move(columns)), rows_(rows) {
  if (!layout_) fail(ErrorKind::Failure, "a batch needs a layout");
  if (columns_.size() != layout_->size()) {
    fail(ErrorKind::Failure, "a batch has {} columns for the fields {}", columns_.size(), layout_->describe());
  }
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    const Column& column = columns_[index];
    const ValueMeta& field = fields()[index];
    if (column.type() == field.type && column.size() == rows) continue;
    fail(ErrorKind::Failure, "field {} needs {} values of type {}, but has {} of type {}", quote(field.name), rows,
         type_name(field.type), column.size(), type_name(column.type()));
  }
}

Row Batch::row(std::size_t index) const {
  Row values;
  values.reserve(columns_.size());
  for (const Column& column : columns_) {
    // A bad lazy value must fail its own row only.
    values.push_back(column.is_lazy() ? column.slice(index, 1).value(0) : column.value(index));
  }
  return values;
}

Batch Batch::slice(std::size_t first, std::size_t count) const {
  std::vector<Column> parts;
  parts.reserve(columns_.size());
  for (const Column& column : columns_) parts.push_back(column.slice(first, count));
  return {layout_, std::move(parts), count};
}

Batch Batch::extended(Layout layout, const std::vector<Column>& added) const {
  std::vector<Column> all;
  all.reserve(columns_.size() + added.size());
  all.insert(all.end(), columns_.begin(), columns_.end());
  all.insert(all.end(), added.begin(), added.end());
  return {std::move(layout), std::move(all), rows_};
}

std::size_t Batch::memory() const {
  std::vector<const Buffer*> buffers;
  buffers.reserve(4 * columns_.size());
  for (const Column& column : columns_) column.list_memory(buffers);
  std::sort(buffers.begin(), buffers.end(), [](const Buffer* a, const Buffer* b) { return a->data() < b->data(); });
  // Small batches consist mostly of what the allocator and the reference counts take.
  constexpr std::size_t overhead_per_buffer = 192;
  std::size_t bytes = sizeof(Batch);
  const char* last = nullptr;
  for (const Buffer* buffer : buffers) {
    if (std::exchange(last, buffer->data()) != buffer->data()) bytes += buffer->size() + overhead_per_buffer;
  }
  return bytes;
}

BatchBuilder::BatchBuilder(Layout layout) : layout_(std::move(layout)) {
  columns_.reserve(layout_->size());
  for (const ValueMeta& field : *layout_) columns_.emplace_back(field.type);
}

void BatchBuilder::append(const Row& row) {
  if (row.size() != columns_.size()) {
    fail(ErrorKind::Data, "a row has {} values for the fields {}", row.size(), layout_->describe());
  }
  for (std::size_t index = 0; index < row.size(); ++index) {
    if (row[index].is_null() || row[index].type() == columns_[index].type()) continue;
    fail(ErrorKind::Data, "field {} is of type {}, but its value is of type {}", quote((*layout_)[index].name),
         type_name(columns_[index].type()), type_name(row[index].type()));
  }
  for (std::size_t index = 0; index < row.size(); ++index) columns_[index].append(row[index]);
  end_row();
}

Batch BatchBuilder::finish() {
  std::vector<Column> finished;
  finished.reserve(columns_.size());
  for (ColumnBuilder& column : columns_) finished.push_back(column.finish());
  return {layout_, std::move(finished), std::exchange(rows_, 0)};
}

}
