#pragma once

#include <vector>

#include "keys/comparand.h"

namespace samovar {

/// One field of a key: its prepared values and their rule.
struct KeyPart {
  Column values;
  const Comparand* rule;
};

/// The keys of `rows` rows, as KeyEncoder describes them.
Column write_keys(const std::vector<KeyPart>& parts, std::size_t rows);

}
