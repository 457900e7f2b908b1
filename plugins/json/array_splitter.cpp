#include "array_splitter.h"

#include <algorithm>
#include <utility>

namespace samovar::json {
namespace {

std::optional<std::vector<std::string>> keys_to_array(const Path& path) {
  if (path.refers_to_root) return {};
  std::vector<std::string> keys;
  for (const Segment& segment : path.segments) {
    const bool takes_each = segment.is_deep ? segment.type == Segment::Type::Keys
                                            : segment.type == Segment::Type::Wildcard || segment.filter;
    if (takes_each) return keys;
    if (segment.keys.size() != 1) break;
    keys.push_back(segment.keys[0]);
  }
  return {};
}

}

std::optional<std::vector<std::string>> shared_array(const std::vector<Path>& paths) {
  if (paths.empty()) return {};
  auto keys = keys_to_array(paths[0]);
  for (const Path& path : paths) {
    if (keys_to_array(path) != keys) return {};
  }
  return keys;
}

void ArraySplitter::feed(std::string_view block) {
  while (!block.empty()) block.remove_prefix(part_.empty() ? feed_outside(block) : feed_inside(block));
}

inline bool ArraySplitter::is_quoted(char byte) {
  if (quote_ == 0) {
    if (byte == '"' || byte == '\'') quote_ = byte;
    return quote_ != 0;
  }
  if (byte == quote_ && !is_escaped_) quote_ = 0;
  is_escaped_ = byte == '\\' && !is_escaped_;
  return true;
}

std::size_t ArraySplitter::feed_outside(std::string_view block) {
  std::size_t taken = 0;
  while (taken < block.size() && part_.empty()) {
    const char byte = block[taken++];
    rest_ += byte;
    if (byte == '\n') ++line_;
    if (is_quoted(byte)) {
      key_ += byte;
      continue;
    }
    if (byte == ']' || byte == '}') {
      depth_on_path_ = std::min(depth_on_path_, --depth_);
    } else if (byte == '[' || byte == '{') {
      const bool is_on_path = depth_on_path_ == depth_ && (depth_ == 0 || key_ == '"' + keys_[depth_ - 1] + '"');
      if (byte == '[' && (cuts_all_ || (is_on_path && depth_ == keys_.size()))) part_ = "[";
      if (is_on_path && depth_ < keys_.size() && byte == '{') ++depth_on_path_;
      array_depth_ = ++depth_;
    }
    if (byte == ',' || byte == '{') key_.clear();
  }
  return taken;
}

std::size_t ArraySplitter::feed_inside(std::string_view block) {
  for (std::size_t at = 0; at < block.size(); ++at) {
    const char byte = block[at];
    if (is_quoted(byte)) continue;
    if (byte == '[' || byte == '{') ++depth_;
    const bool closes = byte == ']' || byte == '}';
    if (depth_ == array_depth_ && (closes || (byte == ',' && part_.size() + at >= part_size_))) {
      part_.append(block.substr(0, at)) += ']';
      const std::int64_t first_line = line_;
      line_ += std::count(part_.begin(), part_.end(), '\n');
      take_(std::exchange(part_, closes ? "" : "["), first_line);
      return closes ? at : at + 1;
    }
    if (closes) --depth_;
  }
  part_ += block;
  return block.size();
}

}
