#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "samovar/api.h"

/// Java's regular expressions. Positions count bytes of UTF-8.
namespace SAMOVAR_API samovar {

/// The flags of `java.util.regex.Pattern`.
struct RegexFlags {
  bool ignore_case = false;  ///< For ASCII letters only, unless `unicode_case` is set too.
  bool unicode_case = false;
  bool unicode_classes = false;
  bool multiline = false;
  bool dot_all = false;
  bool comments = false;
  bool unix_lines = false;
  bool literal = false;  ///< The pattern is plain text.
};

/// A compiled pattern: immutable, cheap to copy and safe to share between threads.
class Regex {
 public:
  /// Throws an Invalid error that shows the pattern, or an Unsupported one for a construct that only Java has.
  explicit Regex(std::string_view pattern, const RegexFlags& flags = {});

  const std::string& pattern() const;
  /// Not counting group 0, the whole match.
  std::size_t group_count() const;
  std::optional<std::size_t> find_group(std::string_view name) const;

  /// Whether the whole text matches. For occasional use, as on file names, which need not be valid UTF-8.
  bool matches(std::string_view text) const;

 private:
  friend class Matcher;
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

/// What stands in for a match, in Java's syntax: `$1` and `${name}` insert groups, and a backslash escapes.
class Replacement {
 public:
  /// As in Java, a malformed text fails only when there is a match to replace, with a Data error.
  Replacement(const Regex& regex, std::string_view text);
  static Replacement literal(std::string_view text);

  /// The text, if it is well-formed and refers to no group.
  std::optional<std::string_view> constant() const;

 private:
  friend class Matcher;
  Replacement() = default;
  std::string parse(const Regex& regex, std::string_view text);

  struct Part {
    std::string text;
    std::size_t group;  ///< Follows the text.
  };
  std::vector<Part> parts_;
  std::string tail_;
  std::string error_;
};

/// The state of one user of a pattern; keep it for many rows. A text must be valid UTF-8 and outlive the use of its
/// groups. A pattern that backtracks more than `step_limit` times from one position fails with an Error.
class Matcher {
 public:
  static constexpr unsigned step_limit = 100'000'000;

  explicit Matcher(Regex regex);
  Matcher(Matcher&&) noexcept;
  Matcher& operator=(Matcher&&) noexcept;
  ~Matcher();

  const Regex& regex() const { return regex_; }

  /// Whether the whole text matches.
  bool matches(std::string_view text);
  /// Looks for the first match that starts at or after `from`.
  bool find(std::string_view text, std::size_t from = 0);
  /// Looks for the match after the last one found.
  bool find_next();

  /// A part of the text, after a match. Empty if the group took no part.
  std::optional<std::string_view> group(std::size_t index) const;
  /// Of the whole match.
  std::size_t start() const { return offsets_[0]; }
  std::size_t end() const { return offsets_[1]; }

  /// Both append the changed text to `out`. Without a match they return false and append nothing.
  bool replace_all(std::string_view text, const Replacement& replacement, std::string& out);
  bool replace_first(std::string_view text, const Replacement& replacement, std::string& out);
  /// `Pattern.split`: a positive limit bounds the number of parts, and 0 drops empty parts at the end.
  void split(std::string_view text, int limit, std::vector<std::string_view>& parts);

 private:
  bool run(std::string_view text, std::size_t from, bool whole);
  bool replace(std::string_view text, const Replacement& replacement, bool all, std::string& out);

  struct State;
  Regex regex_;
  std::unique_ptr<State> state_;
  const std::size_t* offsets_;
  std::string_view text_;
};

}
