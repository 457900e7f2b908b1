#include "connection/sql_text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <span>

#include "samovar/sdk/strings.h"

namespace samovar::database {
namespace {

struct Token {
  enum class Kind { Sign, Word, Quoted, Comment };
  Kind kind;
  std::string_view text;

  bool is(char sign) const { return kind == Kind::Sign && text[0] == sign; }
  bool is_blank() const { return kind == Kind::Comment || (kind == Kind::Sign && strip(text).empty()); }
};

bool is_word_letter(char letter) {
  return static_cast<unsigned char>(letter) >= 0x80 || std::isalnum(letter) != 0 || letter == '_';
}

class Tokens {
 public:
  Tokens(std::string_view sql, Family family, DollarQuotes dollar_quotes = DollarQuotes::Protect)
      : rest_(sql), family_(family), dollars_(family == Family::PostgreSql && dollar_quotes == DollarQuotes::Protect) {}

  bool done() const { return rest_.empty(); }

  Token next() {
    if (const std::size_t size = comment_size(); size > 0) return take(Token::Kind::Comment, size);
    if (const std::size_t size = quoted_size(); size > 0) return take(Token::Kind::Quoted, size);
    if (!is_word_letter(rest_[0])) return take(Token::Kind::Sign, 1);
    std::size_t size = 1;
    while (size < rest_.size() && (is_word_letter(rest_[size]) || rest_[size] == '$')) ++size;
    return take(Token::Kind::Word, size);
  }

  bool skip(char sign) {
    const bool found = rest_.starts_with(sign);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

 private:
  Token take(Token::Kind kind, std::size_t size) {
    const Token token{kind, rest_.substr(0, size)};
    rest_.remove_prefix(token.text.size());
    return token;
  }

  std::size_t through(std::string_view end, std::size_t from) const {
    const std::size_t at = rest_.find(end, from);
    return at == std::string_view::npos ? rest_.size() : at + end.size();
  }

  std::size_t comment_size() const {
    if (rest_.starts_with("--") || (family_ == Family::MySql && rest_[0] == '#')) return rest_.find_first_of("\r\n");
    return rest_.starts_with("/*") ? through("*/", 2) : 0;
  }

  std::size_t string_size(std::size_t opening, bool backslashes) const {
    std::size_t at = opening + 1;
    for (; at < rest_.size(); ++at) {
      const bool is_quote = rest_[at] == rest_[opening];
      if (is_quote && rest_.substr(at + 1, 1) != rest_.substr(at, 1)) break;
      if (is_quote || (backslashes && rest_[at] == '\\')) ++at;
    }
    return at + 1;
  }

  std::size_t dollar_size() const {
    std::size_t at = 1;
    while (at < rest_.size() && is_word_letter(rest_[at])) ++at;
    return rest_.substr(at, 1) == "$" ? through(rest_.substr(0, at + 1), at + 1) : 0;
  }

  std::size_t quoted_size() const {
    const char first = rest_[0];
    if (first == '\'' || first == '"') return string_size(0, family_ == Family::MySql);
    if (first == '`' && (family_ == Family::MySql || family_ == Family::Sqlite)) return string_size(0, false);
    if (first == '[' && (family_ == Family::SqlServer || family_ == Family::Sqlite)) return through("]", 1);
    if (family_ == Family::PostgreSql && (rest_.starts_with("E'") || rest_.starts_with("e'"))) {
      return string_size(1, true);
    }
    return first == '$' && dollars_ ? dollar_size() : 0;
  }

  std::string_view rest_;
  Family family_;
  bool dollars_;
};

using Translation = std::pair<std::string_view, std::string_view>;

constexpr auto postgresql_escapes = std::to_array<Translation>(
    {{"d", "DATE"}, {"t", "TIME"}, {"ts", "TIMESTAMP"}, {"escape", "ESCAPE"}, {"oj", ""}, {"fn", ""}});
constexpr auto mysql_escapes = std::to_array<Translation>({{"call", "CALL"}, {"escape", "ESCAPE"}});
/// What stands for a function's name and opening bracket, where PostgreSQL has another name.
constexpr auto postgresql_functions = std::to_array<Translation>({{"ucase", "upper("},
                                                                  {"lcase", "lower("},
                                                                  {"ifnull", "coalesce("},
                                                                  {"char", "chr("},
                                                                  {"log", "ln("},
                                                                  {"truncate", "trunc("},
                                                                  {"database", "current_database("},
                                                                  {"curdate", "date(now()"},
                                                                  {"curtime", "timetz(now()"},
                                                                  {"year", "extract(year FROM "},
                                                                  {"quarter", "extract(quarter FROM "},
                                                                  {"month", "extract(month FROM "},
                                                                  {"week", "extract(week FROM "},
                                                                  {"dayofyear", "extract(doy FROM "},
                                                                  {"dayofmonth", "extract(day FROM "},
                                                                  {"hour", "extract(hour FROM "},
                                                                  {"minute", "extract(minute FROM "},
                                                                  {"second", "extract(second FROM "}});

/// If the next word is in the table, takes it and returns its translation.
std::optional<Translation> take_word(Tokens& tokens, std::span<const Translation> table) {
  for (Tokens ahead = tokens; !ahead.done();) {
    const Token token = ahead.next();
    if (token.is_blank()) continue;
    for (const Translation& one : table) {
      if (!equals_ignoring_case(one.first, token.text)) continue;
      tokens = ahead;
      return one;
    }
    break;
  }
  return {};
}

/// What stands for the start of an escape, after its brace. Empty if it is none, or is left to the server.
std::optional<std::string> translate_escape(Tokens& tokens, Family family) {
  const auto escape =
      family == Family::MySql ? take_word(tokens, mysql_escapes) : take_word(tokens, postgresql_escapes);
  if (!escape) return {};
  const auto function = escape->first == "fn" ? take_word(tokens, postgresql_functions) : std::nullopt;
  while (function && !tokens.done() && !tokens.next().is('(')) continue;
  return " " + std::string(function ? function->second : escape->second);
}

}

std::vector<std::string> split_at_marks(std::string_view sql, Family family) {
  std::vector<std::string> pieces(1);
  std::size_t end = std::string::npos;
  for (Tokens tokens(sql, family); !tokens.done();) {
    const Token token = tokens.next();
    if (token.is(';')) {
      end = std::min(end, pieces.back().size());
    } else if (!token.is_blank()) {
      end = std::string::npos;
    }
    if (token.is('?') && (family != Family::PostgreSql || !tokens.skip('?'))) {
      pieces.emplace_back();
    } else {
      pieces.back() += token.text;
    }
  }
  if (end != std::string::npos) pieces.back().resize(end);
  return pieces;
}

std::vector<std::string> split_script(std::string_view script, Family family, DollarQuotes dollar_quotes) {
  std::vector<std::string> statements;
  std::string statement;
  for (Tokens tokens(script, family, dollar_quotes); !tokens.done();) {
    const Token token = tokens.next();
    const bool dropped = token.is(';') || (token.kind == Token::Kind::Comment && !token.text.starts_with("/*+"));
    statement += dropped ? " " : token.text;
    if (!token.is(';') && !tokens.done()) continue;
    if (!strip(statement).empty()) statements.emplace_back(strip(statement));
    statement.clear();
  }
  return statements;
}

std::string without_escapes(std::string_view sql, Family family) {
  if ((family != Family::PostgreSql && family != Family::MySql) || sql.find('{') == std::string_view::npos) {
    return std::string(sql);
  }
  std::string plain;
  std::string closers;
  for (Tokens tokens(sql, family); !tokens.done();) {
    const Token token = tokens.next();
    if (token.is('{')) {
      const auto opener = translate_escape(tokens, family);
      plain += opener.value_or("{");
      closers += opener ? ' ' : '}';
    } else if (token.is('}') && !closers.empty()) {
      plain += closers.back();
      closers.pop_back();
    } else {
      plain += token.text;
    }
  }
  return plain;
}

std::string first_word(std::string_view sql, Family family) {
  for (Tokens tokens(sql, family); !tokens.done();) {
    const Token token = tokens.next();
    if (!token.is_blank() && !token.is('(')) return lower_ascii(token.text);
  }
  return {};
}

bool is_data_statement(std::string_view sql, Family family) {
  constexpr std::array<std::string_view, 9> words{"select", "with",   "values", "table",  "insert",
                                                  "update", "delete", "merge",  "replace"};
  return std::find(words.begin(), words.end(), first_word(sql, family)) != words.end();
}

}
