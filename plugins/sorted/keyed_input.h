#pragma once

#include <string>

#include "samovar/sdk/keys.h"
#include "samovar/sdk/streams.h"

namespace samovar {

/// A position in a stream whose rows have keys.
class KeyedInput {
 public:
  KeyedInput(Input& input, KeyEncoder keys);

  /// Takes the next batch if this one is used up, and says whether there is a row.
  bool fill();
  bool has_row() const { return row_ < keys_.size(); }
  bool has_ended() const { return ended_; }

  /// It has no rows before the first `fill` and at the end.
  const Batch& batch() const { return batch_; }
  std::uint32_t row() const { return row_; }
  const Text& key() const { return keys_[row_]; }
  /// From this row to the end of the batch.
  std::span<const Text> keys_ahead() const { return keys_.subspan(row_); }
  /// How many rows of the batch, from this one on, have this key.
  std::uint32_t run_length() const {
    std::uint32_t end = row_ + 1;
    while (end < keys_.size() && keys_[end] == key()) ++end;
    return end - row_;
  }
  void skip(std::uint32_t rows) { row_ += rows; }

  const KeyEncoder& encoder() const { return encoder_; }

 private:
  Input* input_;
  KeyEncoder encoder_;
  Batch batch_;
  Column key_column_;
  std::span<const Text> keys_;
  std::uint32_t row_ = 0;
  bool ended_ = false;
};

}
