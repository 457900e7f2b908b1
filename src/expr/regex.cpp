#include "samovar/sdk/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "expr/java_pattern.h"
#include "samovar/error.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/encoding.h"

namespace samovar {
namespace {

constexpr std::size_t max_stack_bytes = std::size_t{64} << 20;

struct Release {
  void operator()(pcre2_code* code) const { pcre2_code_free(code); }
  void operator()(pcre2_match_data* data) const { pcre2_match_data_free(data); }
  void operator()(pcre2_match_context* context) const { pcre2_match_context_free(context); }
  void operator()(pcre2_jit_stack* stack) const { pcre2_jit_stack_free(stack); }
};
template <class Object>
using Owned = std::unique_ptr<Object, Release>;

template <class Object>
Owned<Object> own(Object* object) {
  if (object == nullptr) throw std::bad_alloc();
  return Owned<Object>(object);
}

PCRE2_SPTR bytes_of(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

std::string describe(int error) {
  std::array<PCRE2_UCHAR, 256> message{};
  pcre2_get_error_message(error, message.data(), message.size());
  return reinterpret_cast<const char*>(message.data());
}

/// Machine code where the system allows it.
struct Program {
  Owned<pcre2_code> code;
  bool native = false;
  int error = 0;

  Program() = default;
  explicit Program(const std::string& text, std::uint32_t options = 0) {
    PCRE2_SIZE offset = 0;
    code.reset(pcre2_compile(bytes_of(text), text.size(), PCRE2_UTF | options, &error, &offset, nullptr));
    native = code && pcre2_jit_compile(code.get(), PCRE2_JIT_COMPLETE) == 0;
  }

  int match(std::string_view text, std::size_t from, pcre2_match_data* data, pcre2_match_context* context) const {
    const auto run = native ? pcre2_jit_match : pcre2_match;
    return run(code.get(), bytes_of(text), text.size(), from, PCRE2_NO_UTF_CHECK, data, context);
  }
};

struct LookBehind {
  Program body;  ///< Ends in a callout.
  bool negative;
  double reach;
};

}

struct Regex::Compiled {
  std::string pattern;
  Program anywhere;
  Program whole;
  std::vector<LookBehind> look_behinds;
  std::uint32_t groups = 0;
};

Regex::Regex(std::string_view pattern, const RegexFlags& flags) {
  auto compiled = std::make_shared<Compiled>();
  compiled->pattern = pattern;
  TranslatedPattern translated = translate_java_pattern(pattern, flags, false);
  compiled->anywhere = Program(translated.text);
  if (compiled->anywhere.error == PCRE2_ERROR_LOOKBEHIND_NOT_FIXED_LENGTH) {
    translated = translate_java_pattern(pattern, flags, true);
    compiled->anywhere = Program(translated.text);
  }
  const auto check = [&](const Program& program) {
    if (!program.code) fail_pattern(pattern, describe(program.error));
    std::uint32_t groups = 0;
    pcre2_pattern_info(program.code.get(), PCRE2_INFO_CAPTURECOUNT, &groups);
    return groups;
  };
  check(compiled->anywhere);
  compiled->whole = Program("(?:" + translated.text + ")\\z", PCRE2_ANCHORED);
  compiled->groups = check(compiled->whole);
  for (const auto& behind : translated.look_behinds) {
    constexpr std::uint32_t options = PCRE2_NO_AUTO_POSSESS | PCRE2_USE_OFFSET_LIMIT;
    compiled->look_behinds.push_back({Program("(?:" + behind.body + ")(?C)", options), behind.negative, behind.reach});
    if (check(compiled->look_behinds.back().body) > 0 || behind.body.find("(?C") != std::string::npos) {
      fail(ErrorKind::Unsupported,
           "the regular expression {} has a group in a look-behind of varying length; write it as (?:...)",
           quote(pattern));
    }
  }
  compiled_ = std::move(compiled);
}

const std::string& Regex::pattern() const { return compiled_->pattern; }
std::size_t Regex::group_count() const { return compiled_->groups; }

std::optional<std::size_t> Regex::find_group(std::string_view name) const {
  const int index = pcre2_substring_number_from_name(compiled_->whole.code.get(), bytes_of(std::string(name)));
  return index < 0 ? std::nullopt : std::optional<std::size_t>(index);
}

bool Regex::matches(std::string_view text) const {
  std::string valid(text);
  for (std::size_t at = 0; (at += valid_utf8_size(text.substr(at))) < text.size();) valid[at++] = '?';
  return Matcher(*this).matches(valid);
}

Replacement::Replacement(const Regex& regex, std::string_view text) {
  const std::string fault = parse(regex, text);
  if (!fault.empty()) error_ = fmt::format("{} is not a valid replacement: {}", quote(text), fault);
}

std::string Replacement::parse(const Regex& regex, std::string_view text) {
  const auto digit_at = [&](std::size_t at) { return at < text.size() && text[at] >= '0' && text[at] <= '9'; };
  for (std::size_t at = 0; at < text.size();) {
    const char character = text[at++];
    if (character != '$') {
      if (character == '\\' && at == text.size())
        return R"(it ends in a backslash; the character itself is written \\)";
      tail_ += character == '\\' ? text[at++] : character;
      continue;
    }
    std::optional<std::size_t> group;
    if (digit_at(at)) {
      group = text[at++] - '0';
      while (digit_at(at) && *group * 10 + (text[at] - '0') <= regex.group_count()) {
        group = *group * 10 + (text[at++] - '0');
      }
    } else if (const auto close = text.find('}', at); close != std::string_view::npos && text[at] == '{') {
      group = regex.find_group(text.substr(at + 1, close - at - 1));
      at = close + 1;
    }
    if (!group || *group > regex.group_count()) {
      return fmt::format(R"(a $ names no group of {}; the character itself is written \$)", quote(regex.pattern()));
    }
    parts_.push_back({std::exchange(tail_, {}), *group});
  }
  return {};
}

Replacement Replacement::literal(std::string_view text) {
  Replacement replacement;
  replacement.tail_ = text;
  return replacement;
}

std::optional<std::string_view> Replacement::constant() const {
  return parts_.empty() && error_.empty() ? std::optional<std::string_view>(tail_) : std::nullopt;
}

struct Matcher::State {
  const Regex::Compiled* compiled;
  Owned<pcre2_match_data> data;
  Owned<pcre2_match_context> context;
  Owned<pcre2_jit_stack> stack{};
  Owned<pcre2_match_data> behind_data{};
  Owned<pcre2_match_context> behind_context{};

  /// Callouts return 0 to go on and 1 to backtrack.
  static int ends_at(pcre2_callout_block* block, void* end) {
    return block->current_position == *static_cast<std::size_t*>(end) ? 0 : 1;
  }

  /// A look-behind holds if its body has a match that ends at the position.
  static int look_behind(pcre2_callout_block* block, void* self) {
    const auto& state = *static_cast<State*>(self);
    const LookBehind& behind = state.compiled->look_behinds[block->callout_number - 1];
    const std::string_view text(reinterpret_cast<const char*>(block->subject), block->subject_length);
    std::size_t end = block->current_position;
    auto from = static_cast<std::size_t>(std::max(static_cast<double>(end) - behind.reach, 0.0));
    while (from > 0 && (text[from] & 0xC0) == 0x80) --from;
    pcre2_set_offset_limit(state.behind_context.get(), end);
    pcre2_set_callout(state.behind_context.get(), ends_at, &end);
    const int result = behind.body.match(text, from, state.behind_data.get(), state.behind_context.get());
    if (result < PCRE2_ERROR_NOMATCH) return result;
    return (result >= 0) == behind.negative ? 1 : 0;
  }
};

Matcher::Matcher(Regex regex)
    : regex_(std::move(regex)),
      state_(new State{regex_.compiled_.get(), own(pcre2_match_data_create(regex_.compiled_->groups + 1, nullptr)),
                       own(pcre2_match_context_create(nullptr))}),
      offsets_(pcre2_get_ovector_pointer(state_->data.get())) {
  pcre2_set_match_limit(state_->context.get(), step_limit);
  pcre2_set_heap_limit(state_->context.get(), max_stack_bytes / 1024);
  if (!state_->compiled->look_behinds.empty()) {
    state_->behind_data = own(pcre2_match_data_create(1, nullptr));
    state_->behind_context = own(pcre2_match_context_copy(state_->context.get()));
    pcre2_set_callout(state_->context.get(), State::look_behind, state_.get());
  }
}

Matcher::Matcher(Matcher&&) noexcept = default;
Matcher& Matcher::operator=(Matcher&&) noexcept = default;
Matcher::~Matcher() = default;

bool Matcher::run(std::string_view text, std::size_t from, bool whole) {
  text_ = text.data() == nullptr ? "" : text;
  const Program& program = whole ? state_->compiled->whole : state_->compiled->anywhere;
  int result = program.match(text_, from, state_->data.get(), state_->context.get());
  if (result == PCRE2_ERROR_JIT_STACKLIMIT && !state_->stack) {
    state_->stack = own(pcre2_jit_stack_create(max_stack_bytes / 64, max_stack_bytes, nullptr));
    pcre2_jit_stack_assign(state_->context.get(), nullptr, state_->stack.get());
    result = program.match(text_, from, state_->data.get(), state_->context.get());
  }
  if (result < PCRE2_ERROR_NOMATCH) {
    fail(ErrorKind::Failure,
         "the regular expression {} ran away on {} and was stopped ({}); look for a repetition inside a repetition",
         quote(regex_.pattern()), quote(text), describe(result));
  }
  return result >= 0;
}

bool Matcher::matches(std::string_view text) { return run(text, 0, true); }

bool Matcher::find(std::string_view text, std::size_t from) { return from <= text.size() && run(text, from, false); }

bool Matcher::find_next() {
  std::size_t from = end();
  if (from == start()) {
    if (from == text_.size()) return false;
    next_code_point(text_, from);
  }
  return run(text_, from, false);
}

std::optional<std::string_view> Matcher::group(std::size_t index) const {
  const std::size_t first = offsets_[2 * index];
  if (first == PCRE2_UNSET) return std::nullopt;
  return text_.substr(first, offsets_[2 * index + 1] - first);
}

bool Matcher::replace(std::string_view text, const Replacement& replacement, bool all, std::string& out) {
  if (!find(text)) return false;
  if (!replacement.error_.empty()) throw Error(ErrorKind::Data, replacement.error_);
  std::size_t copied = 0;
  do {
    out += text.substr(copied, start() - copied);
    for (const auto& part : replacement.parts_) out.append(part.text).append(group(part.group).value_or(""));
    out += replacement.tail_;
    copied = end();
  } while (all && find_next());
  out += text.substr(copied);
  return true;
}

bool Matcher::replace_all(std::string_view text, const Replacement& replacement, std::string& out) {
  return replace(text, replacement, true, out);
}

bool Matcher::replace_first(std::string_view text, const Replacement& replacement, std::string& out) {
  return replace(text, replacement, false, out);
}

void Matcher::split(std::string_view text, int limit, std::vector<std::string_view>& parts) {
  parts.clear();
  std::size_t taken = 0;
  for (bool found = find(text); found && (limit <= 0 || std::ssize(parts) + 1 < limit); found = find_next()) {
    if (end() == 0) continue;
    parts.push_back(text.substr(taken, start() - taken));
    taken = end();
  }
  parts.push_back(text.substr(taken));
  while (limit == 0 && taken > 0 && !parts.empty() && parts.back().empty()) parts.pop_back();
}

}
