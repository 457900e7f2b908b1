#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "samovar/row_meta.h"
#include "samovar/xml.h"

namespace SAMOVAR_API samovar {

/// An option's text that may hold variables. Each copy expands it for itself: see Context::expand.
struct VarText {
  std::string raw{};
  bool empty() const { return raw.empty(); }
};

/// Names a step whose hop into this one is an info stream, read with Streams::info and not with Streams::take.
struct InfoStep {
  std::string name{};
};

/// Names a step that this one sends chosen rows to, with Streams::target.
struct TargetStep {
  std::string name{};
};

/// One spelling of an option with fixed values, matched ignoring case. A value may have several spellings.
template <class Enum>
struct Choice {
  std::string_view code;
  Enum value;
};

/// An option as the reference page and metadata injection see it.
struct OptionInfo {
  std::string path;  ///< From the step's element, or from the list's item.
  std::string kind;  ///< text, text with variables, flag, integer, number, choice, step, xml, list or unsupported.
  std::string default_value;
  std::string doc;
  std::string injection_key;
  std::vector<std::string> choices;
  std::vector<OptionInfo> items;  ///< The options of each item of a list.
};

/// A settings struct declares its options once, in `void declare(Options&)`. The engine calls that to load them from
/// XML and to describe them, so it must declare the same options whatever their values.
///
///     struct Settings {
///       VarText limit{"10"};
///       void declare(Options& options) { options.add("limit", limit, "How many rows to write.", "LIMIT"); }
///     };
///
/// `path` is an XmlNode path, with alternatives joined by "|" where Kettle has renamed a tag. A member keeps its
/// initial value, its default, when the tag is absent or empty. `doc` is one sentence. `key` is Kettle's injection key.
/// A text that is not a value of the option's type is refused.
class Options {
 public:
  /// Loads from `xml`.
  explicit Options(XmlNode xml);
  /// Describes into `described`.
  explicit Options(std::vector<OptionInfo>& described);

  using Doc = std::string_view;
  using Key = std::string_view;

  void add(std::string_view path, std::string& member, Doc doc, Key key = {});
  void add(std::string_view path, VarText& member, Doc doc, Key key = {});
  void add(std::string_view path, bool& member, Doc doc, Key key = {});
  /// For a flag whose default depends on other options.
  void add(std::string_view path, std::optional<bool>& member, Doc doc, Key key = {});
  void add(std::string_view path, int& member, Doc doc, Key key = {});
  void add(std::string_view path, std::int64_t& member, Doc doc, Key key = {});
  void add(std::string_view path, double& member, Doc doc, Key key = {});
  void add(std::string_view path, Type& member, Doc doc, Key key = {});
  void add(std::string_view path, Trim& member, Doc doc, Key key = {});
  void add(std::string_view path, InfoStep& member, Doc doc, Key key = {});
  void add(std::string_view path, TargetStep& member, Doc doc, Key key = {});
  /// The element itself, for a structure that nests without bound. It lives as long as the settings.
  void add(std::string_view path, XmlNode& member, Doc doc, Key key = {});

  template <class Enum>
  void choice(std::string_view path, Enum& member, std::span<const Choice<std::type_identity_t<Enum>>> choices, Doc doc,
              Key key = {}) {
    std::vector<Choice<int>> numbered;
    for (const auto& one : choices) numbered.push_back({one.code, static_cast<int>(one.value)});
    member = static_cast<Enum>(choose(path, static_cast<int>(member), numbered, doc, key));
  }
  template <class Enum>
  void choice(std::string_view path, Enum& member, std::initializer_list<Choice<std::type_identity_t<Enum>>> choices,
              Doc doc, Key key = {}) {
    choice(path, member, std::span(choices.begin(), choices.size()), doc, key);
  }

  /// One item for each element at `path`, such as "fields/field". An item has a `declare` of its own.
  template <class Item>
  void list(std::string_view path, std::vector<Item>& items, Doc doc) {
    for (Options& options : items_at(path, doc)) items.emplace_back().declare(options);
  }
  /// A list of single values, each at `value_path` in its element; the empty path is the element's own text.
  template <class Item>
  void list(std::string_view path, std::string_view value_path, std::vector<Item>& items, Doc doc, Key key = {}) {
    for (Options& options : items_at(path, doc)) options.add(value_path, items.emplace_back(), doc, key);
  }
  /// A list that Kettle saves without item elements, as repeated tags in the element at `path`: the nth item has the
  /// nth of each tag, and there are as many items as tags named `counted`.
  template <class Item>
  void parallel_list(std::string_view path, std::string_view counted, std::vector<Item>& items, Doc doc) {
    for (Options& options : items_at(path, doc, counted)) items.emplace_back().declare(options);
  }

  /// A flag that Samovar cannot honour: a file that turns it on is refused. `what` names the feature.
  void unsupported(std::string_view path, std::string_view what);

  /// The names that were loaded into InfoStep and TargetStep members, in order.
  const std::vector<std::string>& info_steps() const { return info_steps_; }
  const std::vector<std::string>& target_steps() const { return target_steps_; }

 private:
  std::string_view read(std::string_view path) const;
  OptionInfo* describe(std::string_view path, std::string_view kind, std::string default_value, Doc doc, Key key);
  int choose(std::string_view path, int fallback, std::span<const Choice<int>> choices, Doc doc, Key key);
  std::vector<Options> items_at(std::string_view path, Doc doc, std::string_view counted = {});
  Options& root() { return root_ != nullptr ? *root_ : *this; }

  XmlNode xml_;
  std::optional<std::size_t> position_;  ///< In a parallel list.
  std::vector<OptionInfo>* described_ = nullptr;
  Options* root_ = nullptr;
  std::vector<std::string> info_steps_;
  std::vector<std::string> target_steps_;
};

struct NoSettings {
  void declare(Options& /*options*/) {}
};

/// Makes default settings and has them declare their options.
template <class Settings>
std::shared_ptr<const void> declare_settings(Options& options) {
  auto settings = std::make_shared<Settings>();
  settings->declare(options);
  return settings;
}

}
