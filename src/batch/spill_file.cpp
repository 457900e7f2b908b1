#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "batch/packing.h"
#include "batch/validity.h"
#include "samovar/error.h"
#include "samovar/sdk/spill.h"

// A spilled batch is, for each column: a header, the validity bits if there is a null, the cells, and the bytes that
// they point to in the order of the cells. Each part starts on a multiple of 8. Only the writing process reads it.

namespace samovar {
namespace {

struct ColumnHeader {
  std::size_t validity_bytes;
  std::size_t cell_bytes;
  std::size_t external_bytes;

  std::size_t total() const { return sizeof(ColumnHeader) + validity_bytes + cell_bytes + external_bytes; }
};

std::size_t aligned(std::size_t bytes) { return (bytes + 7) / 8 * 8; }

Buffer encode(const Batch& batch) {
  std::vector<ColumnHeader> headers;
  std::size_t total = 0;
  for (const Column& column : batch.columns()) {
    const Column& stored = column.stored();
    headers.push_back({stored.validity() != nullptr ? validity::bytes(batch.rows()) : 0,
                       aligned(batch.rows() * cell_size(stored.type())), aligned(external_size(stored))});
    total += headers.back().total();
  }
  Buffer encoded(total);
  char* next = encoded.data();
  for (std::size_t index = 0; index < headers.size(); ++index) {
    const ColumnHeader& header = headers[index];
    const Column& stored = batch.column(index).stored();
    std::memcpy(next, &header, sizeof header);
    char* cells =
        std::copy_n(reinterpret_cast<const char*>(stored.validity()), header.validity_bytes, next + sizeof header);
    pack_cells(stored, cells, cells + header.cell_bytes);
    next += header.total();
  }
  return encoded;
}

Batch decode(const Buffer& encoded, const SpillFile::Ticket& ticket) {
  const auto owner = std::make_shared<const Buffer>(encoded);
  std::vector<Column> columns;
  char* next = encoded.data();
  for (std::size_t index = 0; index < ticket.layout->size(); ++index) {
    ColumnHeader header{};
    std::memcpy(&header, next, sizeof header);
    const Column* model = ticket.lazy_columns.empty() ? nullptr : &ticket.lazy_columns[index];
    const Type type = model != nullptr ? model->stored().type() : (*ticket.layout)[index].type;
    char* cells = next + sizeof header + header.validity_bytes;
    with_cell(type, [&]<class Cell>(Cell /*kind*/) {
      if constexpr (PointingCell<Cell>) {
        const char* bytes = cells + header.cell_bytes;
        for (Cell& cell : std::span(reinterpret_cast<Cell*>(cells), header.external_bytes > 0 ? ticket.rows : 0)) {
          if (cell.is_inline()) continue;
          cell.relocate(bytes);
          bytes += cell.external().size();
        }
      }
    });
    // The parts have no size of their own, so that the one buffer is counted once.
    Buffer bits = header.validity_bytes > 0 ? Buffer(owner, next + sizeof header, 0) : Buffer();
    Column column(type, ticket.rows, Buffer(owner, cells, 0), std::move(bits), {encoded});
    columns.push_back(model != nullptr ? model->with_stored(std::move(column)) : std::move(column));
    next += header.total();
  }
  return {ticket.layout, std::move(columns), ticket.rows};
}

/// Repeats a pread or pwrite until the whole buffer is through.
template <class Transfer>
bool transfer_all(Transfer transfer, int descriptor, const Buffer& buffer, std::uint64_t offset) {
  for (std::size_t done = 0; done < buffer.size();) {
    const auto moved =
        transfer(descriptor, buffer.data() + done, buffer.size() - done, static_cast<off_t>(offset + done));
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    done += static_cast<std::size_t>(moved);
  }
  return true;
}

}

SpillFile::SpillFile(MemoryBudget& budget)
    : budget_(budget),
      descriptor_(open(budget.spill_directory_.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600)) {
  if (descriptor_ < 0)
    fail_with_errno("cannot create a spill file in " + budget.spill_directory_ + " (java.io.tmpdir)");
}

SpillFile::~SpillFile() { close(descriptor_); }

SpillFile::Ticket SpillFile::write(const Batch& batch) {
  const Buffer encoded = encode(batch);
  Ticket ticket{batch.layout(), {}, end_.fetch_add(encoded.size()), encoded.size(), batch.rows()};
  const std::vector<Column>& columns = batch.columns();
  if (std::any_of(columns.begin(), columns.end(), [](const Column& column) { return column.is_lazy(); })) {
    for (const Column& column : columns) {
      ticket.lazy_columns.push_back(column.with_stored(ColumnBuilder(column.stored().type()).finish()));
    }
  }
  if (!transfer_all(pwrite, descriptor_, encoded, ticket.offset)) {
    fail_with_errno("cannot write a spill file in " + budget_.spill_directory_ + " (java.io.tmpdir)");
  }
  budget_.spilled_ += encoded.size();
  return ticket;
}

Batch SpillFile::read(const Ticket& ticket) const {
  const Buffer encoded(ticket.bytes);
  if (!transfer_all(pread, descriptor_, encoded, ticket.offset)) {
    fail_with_errno("cannot read a spill file in " + budget_.spill_directory_);
  }
  return decode(encoded, ticket);
}

}
