#pragma once

#include <string>
#include <vector>

#include "keyed_input.h"
#include "samovar/sdk/conventions.h"

namespace samovar {

/// One sorted stream of a join, and the names of its keys.
struct MergeSource {
  InfoStep step;
  std::vector<std::string> keys;
};

/// One encoder for each source, all under the rules of the first source's keys. As in Kettle, keys that some source
/// has no counterpart for do not count. A source may have no fields, as long as it has no rows either.
std::vector<KeyEncoder> bind_merge_keys(const std::vector<MergeSource>& sources, const Binding& binding,
                                        const Conventions& conventions);

/// Walks sorted streams side by side, always to the least key at hand.
///
/// Real flows hold harmless disorder, so a key that comes after a greater one is an error only if it can have lost a
/// match: when a side that does not offer it now has already passed keys on both sides of it, or the key itself.
class KeyMerge {
 public:
  KeyMerge(const std::vector<MergeSource>& sources, const std::vector<KeyEncoder>& keys, Streams& streams);

  std::size_t size() const { return sides_.size(); }
  KeyedInput& input(std::size_t side) { return sides_[side].input; }

  /// Gives each side a row if it has one left, which may replace its batch. False once all have ended.
  bool fill();
  bool fill(std::size_t index);
  /// Finds the sides that are at the least key. The caller then skips at least one row of each. False, with nothing
  /// done, if `fill` is needed first.
  bool find_least();
  bool is_at_least(std::size_t side) const { return sides_[side].at_least; }
  /// How many sides are.
  std::size_t matches() const { return matches_; }

 private:
  /// A key that was passed, with the row that it came from.
  struct Mark {
    Text key{};
    std::uint32_t row = 0;
    bool in_current_batch = false;
    Batch batch;
    std::string bytes;
  };
  struct Side {
    KeyedInput input;
    std::string step;
    bool at_least = false;
    bool has_passed = false;
    Mark least{};
    Mark greatest{};
  };

  void pass(Side& side);
  void check_late_key(const Side& late) const;
  static void detach(Mark& mark, const Batch& batch);

  std::vector<Side> sides_;
  std::size_t matches_ = 0;
};

}
