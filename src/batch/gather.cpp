#include "samovar/sdk/gather.h"

#include <algorithm>

#include "batch/packing.h"
#include "batch/validity.h"

namespace samovar {
namespace {

bool has_missing_row(std::span<const std::uint32_t> rows) {
  unsigned missing = 0;
  for (const std::uint32_t row : rows) missing |= static_cast<unsigned>(row == no_row);
  return missing != 0;
}

Buffer gather_validity(const std::uint64_t* source, std::span<const std::uint32_t> rows) {
  Buffer result(validity::bytes(rows.size()));
  bool has_null = false;
  for (std::size_t first = 0; first < rows.size(); first += 64) {
    std::uint64_t nulls = 0;
    for (std::size_t bit = 0, count = std::min<std::size_t>(64, rows.size() - first); bit < count; ++bit) {
      const std::uint32_t row = rows[first + bit];
      const bool is_null = row == no_row || (source != nullptr && !validity::is_set(source, row));
      nulls |= static_cast<std::uint64_t>(is_null) << bit;
    }
    validity::bits(result)[first / 64] = ~nulls;
    has_null |= nulls != 0;
  }
  return has_null ? result : Buffer();
}

Column gather_column(const Column& column, std::span<const std::uint32_t> rows, bool any_missing) {
  const Column& source = column.stored();
  Buffer cells(rows.size() * cell_size(source.type()));
  with_cell(source.type(), [&]<class Cell>(Cell zero) {
    const Cell* from = source.cells<Cell>().data();
    Cell* to = reinterpret_cast<Cell*>(cells.data());
    if (any_missing) {
      for (const std::uint32_t row : rows) *to++ = *(row == no_row ? &zero : from + row);
    } else {
      for (const std::uint32_t row : rows) *to++ = from[row];
    }
  });
  Buffer bits = any_missing || source.validity() != nullptr ? gather_validity(source.validity(), rows) : Buffer();
  const std::span<const Buffer> buffers = source.buffers();
  return column.with_stored(
      {source.type(), rows.size(), std::move(cells), std::move(bits), {buffers.begin(), buffers.end()}});
}

}

Column gather(const Column& column, std::span<const std::uint32_t> rows) {
  return gather_column(column, rows, has_missing_row(rows));
}

Batch gather(const Batch& batch, std::span<const std::uint32_t> rows) {
  const bool any_missing = has_missing_row(rows);
  std::vector<Column> columns;
  columns.reserve(batch.columns().size());
  for (const Column& column : batch.columns()) columns.push_back(gather_column(column, rows, any_missing));
  return {batch.layout(), std::move(columns), rows.size()};
}

Batch filter(const Batch& batch, std::span<const std::uint32_t> rows) {
  constexpr std::size_t sparse_share = 8;
  if (rows.size() == batch.rows()) return batch;
  if (rows.size() * sparse_share < batch.rows()) return compact(gather(batch, rows));
  if (rows.back() - rows.front() + 1 == rows.size()) return batch.slice(rows.front(), rows.size());
  return gather(batch, rows);
}

Column concat(std::span<const Column> parts) {
  const Column& model = parts.front();
  const bool stays_lazy = model.is_lazy() && std::all_of(parts.begin(), parts.end(), [&](const Column& part) {
                            return part.lazy_conversion() == model.lazy_conversion();
                          });
  const auto held = [&](const Column& part) -> const Column& { return stays_lazy ? part.stored() : part; };
  std::size_t rows = 0;
  std::size_t bytes = 0;
  for (const Column& part : parts) {
    rows += part.size();
    bytes += external_size(held(part));
  }

  const Type type = held(model).type();
  Buffer cells(rows * cell_size(type));
  Buffer bits;
  std::vector<Buffer> buffers;
  char* next_byte = bytes > 0 ? buffers.emplace_back(bytes).data() : nullptr;
  std::size_t first = 0;
  for (const Column& part : parts) {
    next_byte = pack_cells(held(part), cells.data() + first * cell_size(type), next_byte);
    validity::for_each_null(held(part).validity(), part.size(), [&](std::size_t row) {
      if (bits.data() == nullptr) bits = validity::all_set(rows);
      validity::bits(bits)[(first + row) / 64] &= ~(std::uint64_t{1} << ((first + row) % 64));
    });
    first += part.size();
  }
  Column whole(type, rows, std::move(cells), std::move(bits), std::move(buffers));
  return stays_lazy ? model.with_stored(std::move(whole)) : whole;
}

Batch concat(std::span<const Batch> parts) {
  std::size_t rows = 0;
  for (const Batch& part : parts) rows += part.rows();
  std::vector<Column> columns;
  std::vector<Column> pieces(parts.size());
  for (std::size_t field = 0; field < parts.front().columns().size(); ++field) {
    for (std::size_t part = 0; part < parts.size(); ++part) pieces[part] = parts[part].column(field);
    columns.push_back(concat(pieces));
  }
  return {parts.front().layout(), std::move(columns), rows};
}

Batch compact(const Batch& batch) { return concat(std::span(&batch, 1)); }

}
