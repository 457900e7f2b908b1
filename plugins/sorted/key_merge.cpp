#include "key_merge.h"

#include <utility>

#include "samovar/error.h"

namespace samovar {

std::vector<KeyEncoder> bind_merge_keys(const std::vector<MergeSource>& sources, const Binding& binding,
                                        const Conventions& conventions) {
  std::size_t count = SIZE_MAX;
  for (const MergeSource& source : sources) count = std::min(count, source.keys.size());
  std::vector<std::vector<std::size_t>> indexes;
  std::vector<ValueMeta> rules;
  for (const MergeSource& source : sources) {
    const RowMeta& fields = binding.info(source.step);
    indexes.emplace_back();
    if (fields.empty()) continue;
    indexes.back() = fields.indexes_of(source.keys);
    indexes.back().resize(count);
    for (std::size_t key = 0; key < count; ++key) {
      const ValueMeta& field = fields[indexes.back()[key]];
      if (rules.size() == key) rules.push_back(field);
      rules[key].type = comparison_type(rules[key].type, field.type);
    }
  }
  std::vector<KeyEncoder> encoders;
  encoders.reserve(sources.size());
  for (const MergeSource& source : sources) {
    encoders.emplace_back(binding.info(source.step), indexes[encoders.size()], rules, conventions);
  }
  return encoders;
}

KeyMerge::KeyMerge(const std::vector<MergeSource>& sources, const std::vector<KeyEncoder>& keys, Streams& streams) {
  for (const MergeSource& source : sources) {
    Input& input = streams.info(source.step);
    if (input.layout()->empty() && !source.keys.empty() && input.take()) {
      fail(ErrorKind::Invalid, "the key {} is not in the rows from {}, which have no fields",
           quote(source.keys.front()), quote(source.step.name));
    }
    sides_.push_back({{input, keys[sides_.size()]}, source.step.name});
  }
}

bool KeyMerge::fill(std::size_t index) {
  Side& side = sides_[index];
  if (side.input.has_row()) return true;
  detach(side.least, side.input.batch());
  detach(side.greatest, side.input.batch());
  return side.input.fill();
}

bool KeyMerge::fill() {
  bool any = false;
  for (std::size_t side = 0; side < size(); ++side) any |= fill(side);
  return any;
}

bool KeyMerge::find_least() {
  const Text* least = nullptr;
  matches_ = 0;
  for (Side& side : sides_) {
    side.at_least = false;
    if (side.input.has_ended()) continue;
    if (!side.input.has_row()) return false;
    const int order = least == nullptr ? -1 : compare_keys(side.input.key(), *least);
    if (order > 0) continue;
    if (order < 0) {
      for (Side* earlier = sides_.data(); earlier != &side; ++earlier) earlier->at_least = false;
      least = &side.input.key();
      matches_ = 0;
    }
    side.at_least = true;
    ++matches_;
  }
  for (Side& side : sides_) {
    if (side.at_least) pass(side);
  }
  return matches_ > 0;
}

void KeyMerge::pass(Side& side) {
  const Text& key = side.input.key();
  const auto move_here = [&](Mark& mark) {
    mark.key = key;
    mark.row = side.input.row();
    mark.in_current_batch = true;
  };
  if (!side.has_passed || compare_keys(key, side.greatest.key) >= 0) {
    move_here(side.greatest);
    if (!std::exchange(side.has_passed, true)) move_here(side.least);
    return;
  }
  check_late_key(side);
  if (compare_keys(key, side.least.key) < 0) move_here(side.least);
}

void KeyMerge::check_late_key(const Side& late) const {
  const KeyedInput& input = late.input;
  for (const Side& other : sides_) {
    if (other.at_least || !other.has_passed) continue;
    if (compare_keys(input.key(), other.least.key) < 0 || compare_keys(input.key(), other.greatest.key) > 0) continue;
    const Batch& earlier = late.greatest.in_current_batch ? input.batch() : late.greatest.batch;
    fail(ErrorKind::Failure,
         "the rows from {} are not in key order, so matches can be lost: ({}) comes after ({}); sort all inputs by "
         "their "
         "keys, with the same direction and case rule",
         quote(late.step), input.encoder().describe(input.batch(), input.row()),
         input.encoder().describe(earlier, late.greatest.row));
  }
}

void KeyMerge::detach(Mark& mark, const Batch& batch) {
  if (!std::exchange(mark.in_current_batch, false)) return;
  mark.batch = batch;
  mark.bytes = mark.key.view();
  mark.key = Text(mark.bytes);
}

}
