#pragma once

#include <functional>

#include "samovar/sdk/streams.h"

namespace SAMOVAR_API samovar {

/// The whole run of a filter step. `test` gives a byte for each row, 1 or 0, which sends it to one target or the other;
/// without targets, the rows with 1 go on. A row that it reports ends the run, after the rows before it.
void filter_stream(Streams& streams, const TargetStep& true_step, const TargetStep& false_step,
                   const std::function<std::vector<std::uint8_t>(const Batch&, RowErrors&)>& test);

/// As Streams::put_screened, but a row takes the error hop once for each of its errors.
void put_screened_by_each(Streams& streams, const Batch& output, const Batch& input, std::vector<RowError> errors);

}
