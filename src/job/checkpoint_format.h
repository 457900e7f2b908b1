#pragma once

#include <map>
#include <string>
#include <string_view>

#include "job/position.h"

namespace samovar {

/// Encoded lists of result rows and result files, by their digests. A checkpoint only names them, since a loop over
/// rows makes many checkpoints with the same lists.
using ResultLists = std::map<std::string, std::string>;

std::string digest(std::string_view bytes);

/// An item is "<size>:<bytes>\n".
void append_item(std::string& bytes, std::string_view item);
/// Throws an Invalid error unless `bytes` start with a whole item.
std::string_view take_item(std::string_view& bytes);

/// Adds the lists that the result names.
std::string encode_checkpoint(Checkpoint checkpoint, ResultLists& lists);
Checkpoint decode_checkpoint(std::string_view bytes, const ResultLists& lists);

}
