#include "write/formula.h"

#include <algorithm>

#include "samovar/error.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/regex.h"
#include "samovar/sdk/strings.h"

namespace samovar::excel {
namespace {

/// Its groups are numbered as `Group` says. What is in square brackets names a table's column or another workbook.
constexpr std::string_view token_pattern = R"re((?sx)
  (?: ( '(?:[^']|'')++' | (?:\[\d+\])? [\p{L}\d_.:]++ ) ! )?
    ( \$?[A-Za-z]{1,3}\$?\d+ (?: :\$?[A-Za-z]{1,3}\$?\d+ )? | \$?[A-Za-z]{1,3}:\$?[A-Za-z]{1,3} | \$?\d+:\$?\d+ )
    (?! [\p{L}\d_.(\[!] )
  | ( (?:\d+\.?\d*|\.\d+) (?:[eE][-+]?\d+)? )
  | ( "(?:[^"]|"")*+" )
  | ( [\p{L}_\\][\p{L}\d_.]*+ )
  | ( \s+ )
  | \#[A-Z/0]+[!?]? | '(?:[^']|'')*+' | \[(?:[^\]']|'.)*+\] | <[>=] | >= | .
)re";
enum Group : std::size_t { Whole, Sheet, Range, Number, Text, Word, Blank };

/// Without the marks at its ends, and with doubled ones single.
std::string unquoted(std::string_view text) {
  std::string plain;
  for (std::size_t at = 1; at + 1 < text.size(); at += text[at] == text[0] ? 2 : 1) plain += text[at];
  return plain;
}

/// Takes "$A$1", "A" or "1". Empty if it lies outside any sheet, which makes it a name.
std::optional<Corner> corner_of(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_of("0123456789"), text.size());
  const bool has_row = digits < text.size();
  const bool has_column = text.find_first_not_of('$') < digits;
  const auto place = parse_place((has_column ? "" : "A") + std::string(text) + (has_row ? "" : "1"));
  if (!place) return {};
  return Corner{has_row ? std::optional(place->row) : std::nullopt,
                has_column ? std::optional(place->column) : std::nullopt,
                has_row && digits > 0 && text[digits - 1] == '$', has_column && text[0] == '$'};
}

std::string corner_name(const Corner& corner) {
  std::string name;
  if (corner.column) name += (corner.fixes_column ? "$" : "") + column_name(*corner.column);
  if (corner.row) name += (corner.fixes_row ? "$" : "") + std::to_string(*corner.row + 1);
  return name;
}

Token token_of(const Matcher& found) {
  const std::string_view written = found.group(Whole).value();
  if (found.group(Number)) return {Token::Kind::Number, written};
  if (found.group(Text)) return {Token::Kind::Text, written, unquoted(written)};
  if (found.group(Word)) return {Token::Kind::Word, written};
  if (!found.group(Range)) return {found.group(Blank) ? Token::Kind::Blank : Token::Kind::Other, written};
  const std::string_view sheet = found.group(Sheet).value_or("");
  Token reference{Token::Kind::Reference, written, sheet.starts_with('\'') ? unquoted(sheet) : std::string(sheet)};
  for (const std::string_view end : split(found.group(Range).value(), ':')) {
    const std::optional<Corner> corner = corner_of(end);
    if (!corner) return {Token::Kind::Word, written};
    reference.corners.push_back(*corner);
  }
  return reference;
}

}

std::vector<Token> tokens_of(std::string_view formula) {
  if (valid_utf8_size(formula) < formula.size()) fail(ErrorKind::Io, "a formula is damaged: it is not UTF-8");
  static const Regex pattern(token_pattern);
  Matcher matcher(pattern);
  std::vector<Token> tokens;
  for (std::size_t at = 0; at < formula.size() && matcher.find(formula, at); at += tokens.back().written.size()) {
    tokens.push_back(token_of(matcher));
  }
  return tokens;
}

std::string with_references(std::string_view formula,
                            const std::function<void(const std::string& sheet, Corner& corner)>& change) {
  std::string changed;
  for (Token& token : tokens_of(formula)) {
    if (token.kind != Token::Kind::Reference) {
      changed += token.written;
      continue;
    }
    changed += token.written.substr(0, token.written.rfind('!') + 1);
    for (Corner& corner : token.corners) {
      change(token.text, corner);
      changed += (&corner == token.corners.data() ? "" : ":") + corner_name(corner);
    }
  }
  return changed;
}

}
