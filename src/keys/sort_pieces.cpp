#include "keys/sort_pieces.h"

#include <utility>

#include "batch/packing.h"
#include "samovar/sdk/sorter.h"

namespace samovar {
namespace {

using Rows = std::span<const std::uint32_t>;

/// Hands out buffers, either each on its own or as parts of slabs that are large enough for huge pages.
class Allocator {
 public:
  explicit Allocator(bool packed) : packed_(packed) {}

  Buffer allocate(std::size_t size) {
    if (!packed_ || size > slab_bytes / 4) return Buffer(size);
    const std::size_t taken = (size + 2 * Buffer::padding - 1) / Buffer::padding * Buffer::padding;
    if (!slab_ || used_ + taken > slab_bytes) {
      slab_ = std::make_shared<const Buffer>(slab_bytes);
      used_ = 0;
    }
    return {slab_, slab_->data() + std::exchange(used_, used_ + taken), size};
  }

 private:
  static constexpr std::size_t slab_bytes = std::size_t{2} << 20;
  bool packed_;
  std::shared_ptr<const Buffer> slab_;
  std::size_t used_ = 0;
};

/// One column of all the pieces laid end to end, from which rows are then picked in any order.
class LinedUp {
 public:
  LinedUp(std::size_t rows, bool packed)
      : rows_(rows), cells_(rows * sizeof(Text)), present_(rows), long_rows_(rows + 1), allocator_(packed) {}

  void load(const std::vector<Piece>& pieces, std::size_t index) {
    model_ = &pieces.front().batch->column(index);
    keeps_form_ = std::all_of(pieces.begin(), pieces.end(), [&](const Piece& piece) {
      return piece.batch->column(index).lazy_conversion() == model_->lazy_conversion();
    });
    type_ = keeps_form_ ? model_->stored().type() : model_->type();
    has_nulls_ = false;
    std::size_t row = 0;
    for (const Piece& piece : pieces) {
      const Column& column = piece.batch->column(index);
      append(keeps_form_ ? column.stored() : column, piece, row);
      row += piece.count;
    }
  }

  template <class Cell>
  std::span<Cell> cells() const {
    return {reinterpret_cast<Cell*>(cells_.data()), rows_};
  }

  Column pick(Rows rows) {
    Column picked = with_cell(type_, [&]<class Cell>(Cell) { return pick_cells<Cell>(rows); });
    return keeps_form_ ? model_->with_stored(std::move(picked)) : picked;
  }

 private:
  void append(const Column& column, const Piece& piece, std::size_t row) {
    with_cell(type_, [&]<class Cell>(Cell) {
      std::copy_n(column.cells<Cell>().data() + piece.first, piece.count, cells<Cell>().data() + row);
      if constexpr (std::is_same_v<Cell, Text>) {
        // Long texts come into the cache far sooner in this order than in the one in which they are picked.
        for (const Text& cell : cells<Text>().subspan(row, column.buffers().empty() ? 0 : piece.count)) {
          __builtin_prefetch(cell.data() + cell.size() - 1, 0, 2);
        }
      }
    });
    const std::uint64_t* validity = column.validity();
    if (validity == nullptr) return;
    if (!std::exchange(has_nulls_, true)) std::fill(present_.begin(), present_.end(), 1);
    std::uint8_t* present = present_.data() + row;
    for (std::size_t at = piece.first, end = at + piece.count; at < end; ++at) {
      *present++ = validity[at / 64] >> (at % 64) & 1;
    }
  }

  template <class Cell>
  Column pick_cells(Rows rows) {
    const Buffer buffer = allocator_.allocate(rows.size() * sizeof(Cell));
    const Cell* from = cells<Cell>().data();
    const std::span to(reinterpret_cast<Cell*>(buffer.data()), rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) to[row] = from[rows[row]];
    std::vector<Buffer> buffers;
    if constexpr (PointingCell<Cell>) buffers = own_bytes(to);
    return {type_, rows.size(), buffer, has_nulls_ ? pick_validity(rows) : Buffer(), std::move(buffers)};
  }

  template <class Cell>
  std::vector<Buffer> own_bytes(std::span<Cell> cells) {
    std::uint32_t* long_rows = long_rows_.data();
    std::size_t count = 0;
    for (std::uint32_t row = 0; row < cells.size(); ++row) {
      long_rows[count] = row;
      count += cells[row].is_inline() ? 0 : 1;
    }
    if (count == 0) return {};
    std::size_t size = 0;
    for (const std::uint32_t row : Rows(long_rows, count)) {
      size += cells[row].external().size();
      __builtin_prefetch(cells[row].external().data());
    }
    const Buffer buffer = allocator_.allocate(size);
    char* next = buffer.data();
    for (const std::uint32_t row : Rows(long_rows, count)) {
      const std::string_view bytes = cells[row].external();
      move_bytes(next, bytes);
      cells[row].relocate(std::exchange(next, next + bytes.size()));
    }
    return {buffer};
  }

  Buffer pick_validity(Rows rows) {
    Buffer buffer = allocator_.allocate((rows.size() + 63) / 64 * sizeof(std::uint64_t));
    auto* words = reinterpret_cast<std::uint64_t*>(buffer.data());
    const std::uint8_t* present = present_.data();
    for (std::size_t first = 0; first < rows.size(); first += 64) {
      std::uint64_t word = UINT64_MAX;
      for (std::size_t at = std::min(first + 64, rows.size()); at > first; --at)
        word = word << 1 | present[rows[at - 1]];
      words[first / 64] = word;
    }
    return buffer;
  }

  std::size_t rows_;
  Buffer cells_;
  std::vector<std::uint8_t> present_;
  Selection long_rows_;
  Allocator allocator_;
  const Column* model_ = nullptr;
  Type type_ = Type::None;
  bool keeps_form_ = true;  ///< False if the pieces are not all lazy in the same way, and so are converted.
  bool has_nulls_ = false;
};

}

std::vector<Batch> sort_pieces(const std::vector<Piece>& pieces, const Cut& cut) {
  std::size_t rows = 0;
  for (const Piece& piece : pieces) rows += piece.count;
  if (rows == 0) return {};
  LinedUp column(rows, cut.packed);
  const std::size_t key_index = pieces.front().batch->columns().size() - 1;
  column.load(pieces, key_index);
  const Selection order = sort_order(column.cells<Text>());

  std::vector<Rows> selections;
  for (std::size_t first = 0; first < rows; first += selections.back().size()) {
    selections.push_back(Rows(order).subspan(first, std::min(first == 0 ? cut.first_rows : cut.rows, rows - first)));
  }
  std::vector columns(selections.size(), std::vector<Column>(cut.layout->size()));
  for (std::size_t index = cut.layout->size(); index-- > 0;) {
    if (index != key_index) column.load(pieces, index);
    for (std::size_t at = 0; at < selections.size(); ++at) columns[at][index] = column.pick(selections[at]);
  }
  std::vector<Batch> batches;
  batches.reserve(selections.size());
  for (const Rows selection : selections) {
    batches.emplace_back(cut.layout, std::move(columns[batches.size()]), selection.size());
  }
  return batches;
}

}
