#include "samovar/sdk/options.h"

#include <algorithm>
#include <array>
#include <limits>

#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

[[noreturn]] void refuse_value(std::string_view path, std::string_view text, std::string_view expected) {
  fail(ErrorKind::Invalid, "option <{}> is {}, but must be {}", split(path, '|').front(), quote(text), expected);
}

/// Some steps save Kettle's number for a trim type, and others its name.
constexpr std::array<Choice<Trim>, 8> trims{{
    {"none", Trim::None},
    {"left", Trim::Left},
    {"right", Trim::Right},
    {"both", Trim::Both},
    {"0", Trim::None},
    {"1", Trim::Left},
    {"2", Trim::Right},
    {"3", Trim::Both},
}};

}

Options::Options(XmlNode xml) : xml_(xml) {}
Options::Options(std::vector<OptionInfo>& described) : described_(&described) {}

std::string_view Options::read(std::string_view path) const {
  while (true) {
    const std::size_t bar = path.find('|');
    std::string_view text;
    if (!position_) {
      text = xml_.text(path.substr(0, bar));
    } else if (const std::vector<XmlNode> all = xml_.children(path.substr(0, bar)); *position_ < all.size()) {
      text = all[*position_].text();
    }
    if (!text.empty() || bar == std::string_view::npos) return text;
    path.remove_prefix(bar + 1);
  }
}

OptionInfo* Options::describe(std::string_view path, std::string_view kind, std::string default_value, Doc doc,
                              Key key) {
  if (described_ == nullptr) return nullptr;
  described_->push_back(
      {std::string(path), std::string(kind), std::move(default_value), std::string(doc), std::string(key), {}, {}});
  return &described_->back();
}

void Options::add(std::string_view path, std::string& member, Doc doc, Key key) {
  describe(path, "text", member, doc, key);
  if (const std::string_view text = read(path); !text.empty()) member = text;
}

void Options::add(std::string_view path, VarText& member, Doc doc, Key key) {
  add(path, member.raw, doc, key);
  if (described_ != nullptr) described_->back().kind = "text with variables";
}

void Options::add(std::string_view path, bool& member, Doc doc, Key key) {
  describe(path, "flag", member ? "Y" : "N", doc, key);
  if (const std::string_view text = strip(read(path)); !text.empty()) member = is_yes(text);
}

void Options::add(std::string_view path, std::optional<bool>& member, Doc doc, Key key) {
  describe(path, "flag", "", doc, key);
  if (const std::string_view text = strip(read(path)); !text.empty()) member = is_yes(text);
}

void Options::add(std::string_view path, int& member, Doc doc, Key key) {
  std::int64_t wide = member;
  add(path, wide, doc, key);
  if (wide != static_cast<int>(wide)) refuse_value(path, read(path), "a whole number within 32 bits");
  member = static_cast<int>(wide);
}

void Options::add(std::string_view path, std::int64_t& member, Doc doc, Key key) {
  describe(path, "integer", std::to_string(member), doc, key);
  const std::string_view text = strip(read(path));
  if (text.empty()) return;
  const auto number = parse_integer(text);
  if (!number) refuse_value(path, text, "a whole number");
  member = *number;
}

void Options::add(std::string_view path, double& member, Doc doc, Key key) {
  if (describe(path, "number", "", doc, key) != nullptr) described_->back().default_value = fmt::format("{}", member);
  const std::string_view text = strip(read(path));
  if (text.empty()) return;
  const auto number = parse_double(text);
  if (!number) refuse_value(path, text, "a number");
  member = *number;
}

void Options::add(std::string_view path, Type& member, Doc doc, Key key) {
  describe(path, "type", std::string(type_name(member)), doc, key);
  const std::string_view text = strip(read(path));
  if (text.empty()) return;
  // A few steps save the type's number.
  const std::optional<std::int64_t> number = parse_integer(text);
  const auto type =
      number ? find_type(type_name(static_cast<Type>(std::clamp<std::int64_t>(*number, 0, 255)))) : find_type(text);
  if (!type) fail(ErrorKind::Unsupported, "option <{}> names the type {}, which Samovar lacks", path, quote(text));
  member = *type;
}

void Options::add(std::string_view path, Trim& member, Doc doc, Key key) {
  choice(path, member, std::span<const Choice<Trim>>(trims), doc, key);
}

void Options::add(std::string_view path, InfoStep& member, Doc doc, Key key) {
  describe(path, "step", member.name, doc, key);
  member.name = read(path);
  if (!member.name.empty()) root().info_steps_.push_back(member.name);
}

void Options::add(std::string_view path, TargetStep& member, Doc doc, Key key) {
  describe(path, "step", member.name, doc, key);
  member.name = read(path);
  if (!member.name.empty()) root().target_steps_.push_back(member.name);
}

void Options::add(std::string_view path, XmlNode& member, Doc doc, Key key) {
  describe(path, "xml", "", doc, key);
  for (const std::string_view alternative : split(path, '|')) {
    member = xml_.child(alternative);
    if (member) return;
  }
}

int Options::choose(std::string_view path, int fallback, std::span<const Choice<int>> choices, Doc doc, Key key) {
  const std::string_view text = strip(read(path));
  for (const Choice<int>& one : choices) {
    if (!text.empty() && equals_ignoring_case(one.code, text)) return one.value;
  }
  if (text.empty() && described_ == nullptr) return fallback;

  std::vector<std::string> codes;
  std::string default_code;
  for (const Choice<int>& one : choices) {
    const auto has_same_value = [&](const Choice<int>& other) { return other.value == one.value; };
    if (std::any_of(choices.data(), &one, has_same_value)) continue;
    codes.emplace_back(one.code);
    if (one.value == fallback) default_code = one.code;
  }
  if (!text.empty()) {
    fail(ErrorKind::Unsupported, "option <{}> is {}, but must be one of {}", path, quote(text), join(codes, ", "));
  }
  describe(path, "choice", default_code, doc, key)->choices = std::move(codes);
  return fallback;
}

std::vector<Options> Options::items_at(std::string_view path, Doc doc, std::string_view counted) {
  std::vector<Options> items;
  if (OptionInfo* list = describe(path, counted.empty() ? "list" : "parallel list", "", doc, {})) {
    items.emplace_back(list->items);
    return items;
  }
  for (const std::string_view alternative : split(path, '|')) {
    if (counted.empty()) {
      for (const XmlNode& element : xml_.children(alternative)) items.emplace_back(element);
    } else {
      const XmlNode parent = xml_.child(alternative);
      for (std::size_t n = 0, count = parent.children(counted).size(); n < count; ++n) {
        items.emplace_back(parent).position_ = n;
      }
    }
    if (!items.empty()) break;
  }
  for (Options& item : items) item.root_ = &root();
  return items;
}

void Options::unsupported(std::string_view path, std::string_view what) {
  describe(path, "unsupported", "", what, {});
  if (is_yes(strip(read(path)))) fail(ErrorKind::Unsupported, "option <{}> is not supported: {}", path, what);
}

}
