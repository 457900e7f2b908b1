#include "keyed_input.h"

namespace samovar {

KeyedInput::KeyedInput(Input& input, KeyEncoder keys)
    : input_(&input), encoder_(std::move(keys)), batch_(BatchBuilder(input.layout()).finish()) {}

bool KeyedInput::fill() {
  if (has_row() || ended_) return !ended_;
  std::optional<Batch> next = input_->take();
  ended_ = !next;
  batch_ = next ? std::move(*next) : batch_.slice(0, 0);
  key_column_ = encoder_.encode(batch_);
  keys_ = key_column_.cells<Text>();
  row_ = 0;
  return !ended_;
}

}
