#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "batch/spill_format.h"
#include "samovar/error.h"
#include "samovar/sdk/spill.h"

namespace samovar {
namespace {

/// Repeats a pread or pwrite until the whole buffer is through.
template <class Transfer>
bool transfer_all(Transfer transfer, int descriptor, std::span<char> buffer, std::uint64_t offset) {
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
  const Buffer encoded = encode_spilled(batch);
  Ticket ticket{batch.layout(), {}, end_.fetch_add(encoded.size()), encoded.size(), batch.rows()};
  const std::vector<Column>& columns = batch.columns();
  if (std::any_of(columns.begin(), columns.end(), [](const Column& column) { return column.is_lazy(); })) {
    for (const Column& column : columns) {
      ticket.lazy_columns.push_back(column.with_stored(ColumnBuilder(column.stored().type()).finish()));
    }
  }
  ticket.bytes += decoded_size(ticket);
  if (!transfer_all(pwrite, descriptor_, {encoded.data(), encoded.size()}, ticket.offset)) {
    fail_with_errno("cannot write a spill file in " + budget_.spill_directory_ + " (java.io.tmpdir)");
  }
  budget_.spilled_ += encoded.size();
  return ticket;
}

Batch SpillFile::read(const Ticket& ticket) const {
  const Buffer memory(ticket.bytes);
  const auto encoded = std::span(memory.data(), memory.size()).subspan(decoded_size(ticket));
  if (!transfer_all(pread, descriptor_, encoded, ticket.offset)) {
    fail_with_errno("cannot read a spill file in " + budget_.spill_directory_);
  }
  return decode_spilled(memory, ticket);
}

}
