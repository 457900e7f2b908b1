#pragma once

#include "samovar/sdk/spill.h"

namespace samovar {

/// The bytes that stand for a batch in a spill file. Only the writing process can read them.
Buffer encode_spilled(const Batch& batch);

/// The room that `decode_spilled` needs for the cells of the ticket's batch.
std::size_t decoded_size(const SpillFile::Ticket& ticket);

/// `memory` has that room, then the encoded bytes. The batch lives in it.
Batch decode_spilled(const Buffer& memory, const SpillFile::Ticket& ticket);

}
