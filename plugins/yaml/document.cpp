#include "document.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <sstream>
#include <unordered_map>
#include <utility>

#include "samovar/error.h"

namespace samovar::yaml {
namespace {

using Kind = Node::Kind;

constexpr int deepest = 200;

/// A repeated key keeps its place and takes its last value. Merged keys never replace others.
std::vector<NodePtr> settled_entries(const std::vector<NodePtr>& written) {
  std::vector<NodePtr> entries;
  std::unordered_map<std::string, std::size_t> places;
  const auto put = [&](const NodePtr& key, const NodePtr& value, bool replaces) {
    const auto [place, is_new] = places.try_emplace(key->items.empty() ? key->text : text_of(*key), entries.size());
    if (is_new) entries.insert(entries.end(), {key, value});
    if (replaces) entries[place->second + 1] = value;
  };
  for (std::size_t at = 0; at + 1 < written.size(); at += 2) {
    const NodePtr& value = written[at + 1];
    if (written[at]->kind != Kind::Plain || written[at]->text != "<<") {
      put(written[at], value, true);
      continue;
    }
    for (const NodePtr& map : value->kind == Kind::List ? value->items : std::vector{value}) {
      for (std::size_t key = 0; map->kind == Kind::Map && key < map->items.size(); key += 2) {
        put(map->items[key], map->items[key + 1], false);
      }
    }
  }
  return entries;
}

class Builder final : public YAML::EventHandler {
 public:
  explicit Builder(std::size_t text_size) : alias_allowance_(10'000'000 + 10 * text_size) {}

  const Node& root() const { return *root_; }

 private:
  using Mark = YAML::Mark;
  using Anchor = YAML::anchor_t;

  void OnDocumentStart(const Mark& mark) override {
    // The library takes a stray comma for an endless series of empty documents.
    if (std::exchange(start_, mark.pos) == mark.pos) throw YAML::ParserException(mark, "unexpected character");
    anchored_.clear();
  }
  void OnDocumentEnd() override {}
  void OnNull(const Mark& /*mark*/, Anchor anchor) override { add(std::make_shared<Node>(), anchor); }
  void OnScalar(const Mark& /*mark*/, const std::string& tag, Anchor anchor, const std::string& text) override {
    const Kind kind = tag == "!" || tag.ends_with(":str") ? Kind::Quoted : Kind::Plain;
    add(std::make_shared<Node>(Node{kind, text, {}, text.size() + 1}), anchor);
  }
  void OnAlias(const Mark& mark, Anchor anchor) override {
    const NodePtr node = anchored_[anchor];
    if (!node) throw YAML::ParserException(mark, "an alias lies inside its own anchor");
    if (node->weight > alias_allowance_) {
      throw YAML::ParserException(mark, "aliases add over 10 MB and ten times the size of the text");
    }
    alias_allowance_ -= node->weight;
    check_depth(mark, node->height);
    add(node, YAML::NullAnchor);
  }
  void OnSequenceStart(const Mark& mark, const std::string&, Anchor anchor, YAML::EmitterStyle::value) override {
    open(mark, Kind::List, anchor);
  }
  void OnMapStart(const Mark& mark, const std::string&, Anchor anchor, YAML::EmitterStyle::value) override {
    open(mark, Kind::Map, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override {
    open_.back().first.items = settled_entries(open_.back().first.items);
    close();
  }

  void check_depth(const Mark& mark, int more) const {
    if (std::ssize(open_) + more > deepest) throw YAML::ParserException(mark, "it nests deeper than 200 levels");
  }
  void open(const Mark& mark, Kind kind, Anchor anchor) {
    check_depth(mark, 1);
    open_.emplace_back(Node{.kind = kind, .height = 1}, anchor);
  }
  void close() {
    auto [node, anchor] = std::move(open_.back());
    open_.pop_back();
    add(std::make_shared<Node>(std::move(node)), anchor);
  }
  void add(const NodePtr& node, Anchor anchor) {
    if (anchor != YAML::NullAnchor) anchored_[anchor] = node;
    if (open_.empty()) {
      root_ = node;
      return;
    }
    Node& parent = open_.back().first;
    parent.items.push_back(node);
    parent.weight += node->weight;
    parent.height = std::max(parent.height, node->height + 1);
  }

  std::size_t alias_allowance_;
  int start_ = -1;
  std::vector<std::pair<Node, Anchor>> open_;
  std::unordered_map<Anchor, NodePtr> anchored_;
  NodePtr root_;
};

}

const Node* Node::find(std::string_view key) const {
  for (std::size_t at = 0; kind == Kind::Map && at < items.size(); at += 2) {
    if (items[at]->text == key) return items[at + 1].get();
  }
  return nullptr;
}

void read_documents(const std::string& text, const std::string& name, const std::function<void(const Node&)>& take) {
  std::istringstream stream(text);
  Builder builder(text.size());
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) take(builder.root());
  } catch (const YAML::Exception& error) {
    fail(ErrorKind::Data, "{} cannot be read as YAML: line {}: {}", name, error.mark.line + 1, error.msg);
  }
}

}
