#include "samovar/variables.h"

#include <charconv>
#include <map>
#include <mutex>

#include "samovar/error.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/strings.h"
#include "samovar/sdk/variable_names.h"

namespace samovar {
namespace {

using Map = std::map<std::string, std::string, std::less<>>;

constexpr int max_nesting = 50;
constexpr std::size_t max_expansions = 1'000'000;

/// Replaces each `open`...`close` for which `replace(inner, out)` appends something and returns true.
template <class Replace>
std::string substitute(std::string_view text, std::string_view open, std::string_view close, const Replace& replace) {
  std::string out;
  for (std::size_t start = text.find(open); start != std::string_view::npos; start = text.find(open)) {
    const std::size_t inner = start + open.size();
    const std::size_t end = text.find(close, inner);
    if (end == std::string_view::npos) break;
    out += text.substr(0, start);
    if (!replace(text.substr(inner, end - inner), out)) out += text.substr(start, end + close.size() - start);
    text.remove_prefix(end + close.size());
  }
  return out += text;
}

class NameExpansion {
 public:
  NameExpansion(const Map& values, std::string_view open, std::string_view close)
      : values_(values), open_(open), close_(close) {}

  std::string apply(std::string_view text, int depth = 0) {
    bool is_own_value = false;
    std::string expanded = substitute(text, open_, close_, [&](std::string_view name, std::string& out) {
      const auto found = values_.find(name);
      if (found == values_.end()) return false;
      is_own_value = is_own_value || found->second == text;
      if (is_own_value) return false;
      if (depth > max_nesting || ++expansions_ > max_expansions) {
        fail(ErrorKind::Invalid, "the variable {} contains itself, or nests more than {} deep", name, max_nesting);
      }
      out += apply(found->second, depth + 1);
      return true;
    });
    // Adding to an unset variable leaves its own reference in its value, which then stays as it is.
    return is_own_value ? std::string(text) : expanded;
  }

 private:
  const Map& values_;
  std::string_view open_;
  std::string_view close_;
  std::size_t expansions_ = 0;
};

std::string replace_names(const Map& values, std::string_view text) {
  return NameExpansion(values, "${", "}").apply(NameExpansion(values, "%%", "%%").apply(text));
}

/// "$[41,e9]" is "Aé". As in Kettle, a part that is not hexadecimal is the character 0.
bool append_characters(std::string_view codes, std::string& out) {
  if (codes.empty()) return false;
  std::u16string units;
  for (const std::string_view digits : split(codes, ',')) {
    std::uint16_t code = 0;
    const char* end = digits.data() + digits.size();
    if (std::from_chars(digits.data(), end, code, 16).ptr != end) code = 0;
    units += static_cast<char16_t>(code);
  }
  out += to_utf8(units);
  return true;
}

}

/// Copies share one map until one of them changes it.
struct Variables::State {
  std::shared_ptr<const Map> snapshot() const {
    const std::lock_guard lock(mutex);
    is_shared = true;
    return values;
  }

  template <class Change>
  void change(const Change& action) {
    const std::lock_guard lock(mutex);
    if (std::exchange(is_shared, false)) values = std::make_shared<Map>(*values);
    action(*values);
  }

  mutable std::mutex mutex;
  std::shared_ptr<Map> values = std::make_shared<Map>();
  mutable bool is_shared = false;
};

Variables::Variables() : state_(std::make_unique<State>()) {}
Variables::Variables(const Variables& other) : Variables() { *this = other; }
Variables::~Variables() = default;

Variables& Variables::operator=(const Variables& other) {
  if (this == &other) return *this;
  auto values = std::const_pointer_cast<Map>(other.state_->snapshot());
  const std::lock_guard lock(state_->mutex);
  state_->values = std::move(values);
  state_->is_shared = true;
  return *this;
}

std::optional<std::string> Variables::find(std::string_view name) const {
  const std::lock_guard lock(state_->mutex);
  const auto found = state_->values->find(name);
  if (found == state_->values->end()) return std::nullopt;
  return found->second;
}

std::string Variables::get(std::string_view name, std::string_view fallback) const {
  return find(name).value_or(std::string(fallback));
}

bool Variables::is_on(std::string_view name) const { return is_yes(get(name)); }

std::vector<std::pair<std::string, std::string>> Variables::list() const {
  const std::lock_guard lock(state_->mutex);
  return {state_->values->begin(), state_->values->end()};
}

void Variables::set(std::string_view name, std::string_view value) {
  state_->change([&](Map& values) { values.insert_or_assign(std::string(name), value); });
}

void Variables::unset(std::string_view name) {
  state_->change([&](Map& values) { values.erase(std::string(name)); });
}

std::string Variables::expand(std::string_view text) const {
  if (text.find_first_of("$%") == std::string_view::npos) return std::string(text);
  const std::lock_guard lock(state_->mutex);
  return substitute(replace_names(*state_->values, text), "$[", "]", append_characters);
}

std::string expand_names(const Variables& variables, std::string_view text) {
  const auto all = variables.list();
  return replace_names(Map(all.begin(), all.end()), text);
}

}
