#include "tree.h"

#include <simdjson.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "samovar/error.h"

namespace samovar::json {

namespace ondemand = simdjson::ondemand;

constexpr std::size_t few_members = 24;

std::vector<const Node*> Node::children() const {
  std::vector<const Node*> all;
  std::unordered_map<std::string_view, std::size_t> places;
  for (const Node* child = this + 1; child != this + span; child += child->span) {
    const std::size_t place =
        repeats_keys ? places.try_emplace(child->key.view(), all.size()).first->second : all.size();
    (place == all.size() ? all.emplace_back() : all[place]) = child;
  }
  return all;
}

/// simdjson's own tree will not do: it drops the digits of long numbers (json-input-big-numbers).
struct Tree::State {
  ondemand::parser parser;
  std::vector<Node> nodes;
  std::size_t used = 0;
  const char* error_place = nullptr;
  std::vector<std::string_view> keys;
  std::vector<std::string> distinct_keys;

  /// The text starts with a bracket or a brace.
  simdjson::error_code build(std::string& text) {
    used = 0;
    error_place = nullptr;
    text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
    ondemand::document document;
    if (const auto error = parser.iterate(text.data(), text.size(), text.capacity()).get(document)) return error;
    try {
      add(document.get_value(), {}, 0);
    } catch (const simdjson::simdjson_error& error) {
      if (document.current_location().get(error_place) != simdjson::SUCCESS) error_place = nullptr;
      return error.error();
    }
    const bool has_more = document.current_location().get(error_place) == simdjson::SUCCESS;
    return has_more ? simdjson::TAPE_ERROR : simdjson::SUCCESS;
  }

  /// Inlined, like the next two, because copying simdjson's iterators through the stack costs more than parsing.
  [[gnu::always_inline]] void add(ondemand::value value, std::string_view key, int depth) {
    switch (value.type()) {
      case ondemand::json_type::object:
      case ondemand::json_type::array: return add_container(value, key, depth + 1);
      case ondemand::json_type::string: return add_node(key, value.get_string(), Kind::String, depth);
      default: return add_word(key, value.raw_json_token(), depth);
    }
  }

  [[gnu::always_inline]] void add_node(std::string_view key, std::string_view text, Kind kind, int depth) {
    if (used == nodes.size()) nodes.resize(used + std::max<std::size_t>(used / 4, 16));
    nodes[used++] = {Text(key), text, 1, kind, false, static_cast<std::uint16_t>(depth)};
  }

  [[gnu::always_inline]] void add_word(std::string_view key, std::string_view word, int depth) {
    while (static_cast<unsigned char>(word.back()) <= ' ') word.remove_suffix(1);
    if (const Kind kind = kind_of_number(word); kind != Kind::String) return add_node(key, word, kind, depth);
    if (word != "null" && word != "true" && word != "false") throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    add_node(key, word, word == "null" ? Kind::Null : Kind::Boolean, depth);
  }

  [[gnu::flatten]] void add_container(ondemand::value value, std::string_view key, int depth) {
    if (depth > deepest) throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
    const std::size_t place = used;
    const bool is_array = value.type() == ondemand::json_type::array;
    add_node(key, {}, is_array ? Kind::Array : Kind::Object, depth - 1);
    std::size_t members = 0;
    if (is_array) {
      for (ondemand::value item : value.get_array()) add(item, {}, depth);
    } else {
      std::uint64_t seen = 0;
      for (auto member : value.get_object()) {
        const char* raw = member.key().value().raw();
        std::size_t size = 0;
        while (raw[size] != '"' && raw[size] != '\\') ++size;
        const std::string_view name = raw[size] == '"' ? std::string_view(raw, size) : member.unescaped_key().value();
        const std::uint64_t bit = 1ULL << (name.empty() ? 0 : name.size() * 7 + name.front() * 3 + name.back()) % 64;
        if (++members <= few_members && (seen & bit) != 0 && has(place, name)) nodes[place].repeats_keys = true;
        seen |= bit;
        add(member.value(), name, depth);
      }
    }
    nodes[place].span = static_cast<std::uint32_t>(used - place);
    if (members > few_members) nodes[place].repeats_keys = repeats_keys(nodes[place]);
  }

  /// For the object that is being added.
  bool has(std::size_t object, std::string_view key) const {
    for (std::size_t place = object + 1; place < used; place += nodes[place].span) {
      if (nodes[place].key.view() == key) return true;
    }
    return false;
  }

  /// For a large object, which is likely to have the keys of the last one.
  bool repeats_keys(const Node& object) {
    keys.clear();
    for (const Node* member = &object + 1; member != &object + object.span; member += member->span) {
      keys.push_back(member->key.view());
    }
    if (std::equal(keys.begin(), keys.end(), distinct_keys.begin(), distinct_keys.end())) return false;
    if (std::unordered_set(keys.begin(), keys.end()).size() < keys.size()) return true;
    distinct_keys.assign(keys.begin(), keys.end());
    return false;
  }
};

Tree::Tree() : state_(std::make_unique<State>()) {}
Tree::~Tree() = default;

const Node& Tree::parse(std::string_view name, std::int64_t first_line) {
  const std::size_t start = text_.find_first_not_of(" \t\r\n");
  if (start == std::string::npos) text_ = "{}";
  const bool is_container = start == std::string::npos || text_[start] == '{' || text_[start] == '[';
  if (is_container && state_->build(text_) == simdjson::SUCCESS) return state_->nodes[0];

  text_ = to_strict_list(text_);
  const simdjson::error_code error = state_->build(text_);
  const std::vector<Node>& nodes = state_->nodes;
  if (error == simdjson::SUCCESS && state_->used > 1 && nodes[1].span + 1 == state_->used) return nodes[1];
  if (error == simdjson::DEPTH_ERROR) fail(ErrorKind::Data, "{} nests deeper than {} levels", name, deepest);
  const char* first = text_.data();
  const char* place = state_->error_place != nullptr ? state_->error_place : first + text_.size();
  fail(ErrorKind::Data, "{}, line {}: expected one JSON value: {}", name, first_line + std::count(first, place, '\n'),
       error == simdjson::SUCCESS ? "there are several" : simdjson::error_message(error));
}

}
