#pragma once

#include <functional>

#include "path.h"

namespace samovar::json {

/// The keys that lead to the one array whose members all the paths go through one by one, if there is such an array.
std::optional<std::vector<std::string>> shared_array(const std::vector<Path>& paths);

/// Cuts that array out of a document that arrives in blocks, as a series of shorter arrays. It only follows brackets
/// and quotes: parsing the parts and the rest is what checks the document.
class ArraySplitter {
 public:
  using Take = std::function<void(std::string array, std::int64_t first_line)>;

  /// Without keys it cuts out every array that lies in no other.
  ArraySplitter(std::optional<std::vector<std::string>> keys, std::size_t part_size, Take take)
      : cuts_all_(!keys),
        keys_(std::move(keys).value_or(std::vector<std::string>())),
        part_size_(part_size),
        take_(std::move(take)) {}

  void feed(std::string_view block);
  /// The document so far with the array left empty. If the array has not ended, that is not valid JSON.
  std::string& rest() { return rest_; }
  std::size_t held() const { return rest_.size() + part_.size(); }

 private:
  /// Both return how much of the block they took.
  std::size_t feed_outside(std::string_view block);
  std::size_t feed_inside(std::string_view block);
  /// Whether the byte belongs to a string or to its quotes.
  bool is_quoted(char byte);

  bool cuts_all_;
  std::vector<std::string> keys_;
  std::size_t part_size_;
  Take take_;
  std::string rest_;
  std::string part_;  ///< Empty outside the array.
  std::string key_;
  std::size_t depth_ = 0;
  std::size_t depth_on_path_ = 0;
  std::size_t array_depth_ = 0;
  std::int64_t line_ = 1;
  char quote_ = 0;
  bool is_escaped_ = false;
};

}
