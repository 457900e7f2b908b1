#pragma once

#include <algorithm>
#include <span>

#include "samovar/cells.h"

namespace SAMOVAR_API samovar {

/// For a loop that is at `row` and reads each text: asks for the bytes of a later one. Long texts lie scattered over a
/// reader's buffer, which has left the cache by the time a later step gets its rows. GCC drops a call to this unless
/// it is inlined first.
[[gnu::always_inline]] inline void prefetch_text(std::span<const Text> cells, std::size_t row,
                                                 std::size_t rows_ahead = 24) {
  const std::string_view text = cells[std::min(row + rows_ahead, cells.size() - 1)].view();
  __builtin_prefetch(text.data());
  __builtin_prefetch(text.data() + text.size());
}

}
