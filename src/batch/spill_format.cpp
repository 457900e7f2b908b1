// A spilled batch is, for each column: whether there is a null, the validity bits if so, the cells, and the bytes that
// they point to. What a spill costs is mostly the pages that the file takes, so the cells are packed: the words at one
// place in all the cells make a lane, which keeps only the bytes in which they differ from the least of them. Of a
// Text, the size goes in a lane and all the bytes follow.
#include "batch/spill_format.h"

#include <algorithm>
#include <array>
#include <utility>

#include "batch/packing.h"
#include "batch/validity.h"

namespace samovar {
namespace {

using Word = std::uint64_t;

constexpr std::size_t cell_alignment = 16;
/// A column's null flag and the heads of its lanes.
constexpr std::size_t most_head_bytes = 1 + 2 * (sizeof(Word) + 1);

template <class Plain>
Plain load(const char* from) {
  Plain value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class Plain>
char* store(char* to, const Plain& value) {
  std::memcpy(to, &value, sizeof value);
  return to + sizeof value;
}

/// Has the lowest `count` bytes set, of up to 8.
constexpr Word low_bytes(std::size_t count) { return ~(~Word{0} << 4 * count << 4 * count); }

template <class WordAt>
char* write_lane(char* to, std::size_t rows, WordAt word_at) {
  std::int64_t least = INT64_MAX;
  std::int64_t greatest = INT64_MIN;
  for (std::size_t row = 0; row < rows; ++row) {
    least = std::min(least, static_cast<std::int64_t>(word_at(row)));
    greatest = std::max(greatest, static_cast<std::int64_t>(word_at(row)));
  }
  const auto base = static_cast<Word>(least);
  const auto width = static_cast<std::uint8_t>((std::bit_width(static_cast<Word>(greatest) - base) + 7) / 8);
  to = store(store(to, base), width);
  for (std::size_t row = 0; row < rows; ++row, to += width) store(to, word_at(row) - base);
  return to;
}

class Lane {
 public:
  /// Moves `from` past the lane.
  Lane(const char*& from, std::size_t rows)
      : base_(load<Word>(from)),
        width_(load<std::uint8_t>(from + sizeof base_)),
        mask_(low_bytes(width_)),
        bytes_(from + sizeof base_ + 1) {
    from = bytes_ + rows * width_;
  }

  Word operator[](std::size_t row) const { return base_ + (load<Word>(bytes_ + row * width_) & mask_); }

 private:
  Word base_;
  std::size_t width_;
  Word mask_;
  const char* bytes_;
};

char* write_cells(char* to, std::span<const bool> cells) { return std::copy(cells.begin(), cells.end(), to); }

const char* read_cells(const char* from, std::span<bool> cells) {
  std::copy_n(from, cells.size(), cells.begin());
  return from + cells.size();
}

char* write_cells(char* to, std::span<const Text> cells) {
  to = write_lane(to, cells.size(), [cells](std::size_t row) { return Word{cells[row].size()}; });
  for (const Text& cell : cells) {
    const std::string_view bytes = cell.view();
    if (cell.is_inline()) {
      std::memcpy(to, bytes.data(), Text::inline_capacity);
    } else {
      move_bytes(to, bytes);
    }
    to += bytes.size();
  }
  return to;
}

// Text's own constructor branches on the size, since it may not read past the bytes. Here there is padding.
const char* read_cells(const char* from, std::span<Text> cells) {
  const Lane sizes(from, cells.size());
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const Word size = sizes[row];
    const Word first = load<Word>(from) & low_bytes(std::min<Word>(size, 4));
    const Word rest = load<Word>(from + 4) & low_bytes(std::clamp<Word>(size, 4, Text::inline_capacity) - 4);
    const Word is_inline = -static_cast<Word>(size <= Text::inline_capacity);
    const Word tail = (rest & is_inline) | (std::bit_cast<Word>(from) & ~is_inline);
    cells[row] = std::bit_cast<Text>(std::array{size | first << 32, tail});
    from += size;
  }
  return from;
}

template <class Cell>
char* write_cells(char* to, std::span<const Cell> cells) {
  for (std::size_t offset = 0; offset < sizeof(Cell); offset += sizeof(Word)) {
    to = write_lane(to, cells.size(),
                    [=](std::size_t row) { return load<Word>(reinterpret_cast<const char*>(&cells[row]) + offset); });
  }
  if constexpr (PointingCell<Cell>) {
    for (const Cell& cell : cells) to += cell.external().copy(to, std::string_view::npos);
  }
  return to;
}

template <class Cell>
const char* read_cells(const char* from, std::span<Cell> cells) {
  for (std::size_t offset = 0; offset < sizeof(Cell); offset += sizeof(Word)) {
    const Lane lane(from, cells.size());
    char* first = reinterpret_cast<char*>(cells.data()) + offset;
    for (std::size_t row = 0; row < cells.size(); ++row) store(first + row * sizeof(Cell), lane[row]);
  }
  if constexpr (PointingCell<Cell>) {
    for (Cell& cell : cells) {
      if (!cell.is_inline()) cell.relocate(std::exchange(from, from + cell.external().size()));
    }
  }
  return from;
}

Type stored_type(const SpillFile::Ticket& ticket, std::size_t index) {
  return ticket.lazy_columns.empty() ? (*ticket.layout)[index].type : ticket.lazy_columns[index].stored().type();
}

/// For the cells, then the validity bits.
std::size_t column_room(Type type, std::size_t rows) {
  return (rows * cell_size(type) + validity::bytes(rows) + cell_alignment - 1) / cell_alignment * cell_alignment;
}

}

Buffer encode_spilled(const Batch& batch) {
  const std::size_t rows = batch.rows();
  std::size_t most = 0;
  for (const Column& column : batch.columns()) {
    most += most_head_bytes + column_room(column.stored().type(), rows) + external_size(column.stored());
  }
  const auto memory = std::make_shared<const Buffer>(most);
  char* next = memory->data();
  for (const Column& column : batch.columns()) {
    const Column& stored = column.stored();
    const auto* bits = reinterpret_cast<const char*>(stored.validity());
    next = store(next, bits != nullptr);
    if (bits != nullptr) next = std::copy_n(bits, validity::bytes(rows), next);
    next = with_cell(stored.type(), [&]<class Cell>(Cell /*kind*/) { return write_cells(next, stored.cells<Cell>()); });
  }
  return {memory, memory->data(), static_cast<std::size_t>(next - memory->data())};
}

std::size_t decoded_size(const SpillFile::Ticket& ticket) {
  std::size_t bytes = 0;
  for (std::size_t index = 0; index < ticket.layout->size(); ++index) {
    bytes += column_room(stored_type(ticket, index), ticket.rows);
  }
  return bytes;
}

Batch decode_spilled(const Buffer& memory, const SpillFile::Ticket& ticket) {
  const std::size_t rows = ticket.rows;
  const auto owner = std::make_shared<const Buffer>(memory);
  std::vector<Column> columns;
  columns.reserve(ticket.layout->size());
  char* room = memory.data();
  const char* next = room + decoded_size(ticket);
  for (std::size_t index = 0; index < ticket.layout->size(); ++index) {
    const Type type = stored_type(ticket, index);
    char* cells = std::exchange(room, room + column_room(type, rows));
    // The parts have no size of their own, so that the one buffer is counted once.
    Buffer bits;
    if (load<bool>(next++)) {
      bits = Buffer(owner, room - validity::bytes(rows), 0);
      std::copy_n(std::exchange(next, next + validity::bytes(rows)), validity::bytes(rows), bits.data());
    }
    next = with_cell(type, [&]<class Cell>(Cell /*kind*/) {
      return read_cells(next, std::span(reinterpret_cast<Cell*>(cells), rows));
    });
    Column column(type, rows, Buffer(owner, cells, 0), std::move(bits), {memory});
    columns.push_back(ticket.lazy_columns.empty() ? std::move(column)
                                                  : ticket.lazy_columns[index].with_stored(std::move(column)));
  }
  return {ticket.layout, std::move(columns), rows};
}

}
