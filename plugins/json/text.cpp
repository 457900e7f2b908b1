#include "samovar/decimal.h"
#include "samovar/error.h"
#include "samovar/sdk/json_text.h"
#include "samovar/sdk/number_text.h"
#include "samovar/sdk/strings.h"
#include "tree.h"

namespace samovar::json {
namespace {

/// Copies the string that starts at `at`, in double quotes, and returns where it ends.
std::size_t copy_string(std::string_view text, std::size_t at, std::string& out) {
  const char quote_mark = text[at];
  out += '"';
  for (++at; at < text.size() && text[at] != quote_mark; ++at) {
    if (text[at] == '\\' && at + 1 < text.size()) {
      if (text[++at] != '\'') out += '\\';
      out += text[at];
    } else if (text[at] == '"' || static_cast<unsigned char>(text[at]) < ' ') {
      out += fmt::format("\\u{:04X}", static_cast<int>(text[at]));
    } else {
      out += text[at];
    }
  }
  if (at < text.size()) out += '"';
  return at + 1;
}

/// The same for a word without quotes. Only a key ends at a colon.
std::size_t copy_word(std::string_view text, std::size_t at, bool is_key, std::string& out) {
  const std::size_t end = std::min(text.find_first_of(is_key ? ":,]}\n" : ",]}\n", at), text.size());
  const std::string_view word = strip(text.substr(at, end - at));
  if (!is_key && is_bare_value(word)) {
    out += word;
  } else {
    append_json_string(out, word);
  }
  return end;
}

struct StrictList {
  std::string out = "[";
  std::string open = "[";
  char last = '[';  ///< The last punctuation, or 'v' after a value.

  /// Both return where the token ends.
  std::size_t copy_token(std::string_view text, std::size_t at) {
    const char next = text[at];
    if (next == ',') {
      if (last == 'v') last = ',';
    } else if (next == ']' || next == '}' || next == ':') {
      if (next != ':' && open.size() > 1) open.pop_back();
      out += next;
      last = next == ':' ? ':' : 'v';
    } else if (static_cast<unsigned char>(next) > ' ') {
      return copy_start_of_value(text, at);
    } else if (next == '\n') {
      out += next;
    }
    return at + 1;
  }

  std::size_t copy_start_of_value(std::string_view text, std::size_t at) {
    const char next = text[at];
    out += last == ',' || (last == 'v' && open.size() == 1) ? ',' : ' ';
    if (next == '[' || next == '{') {
      open += last = next;
      out += next;
      return at + 1;
    }
    const bool is_key = open.back() == '{' && last != ':';
    last = 'v';
    return next == '"' || next == '\'' ? copy_string(text, at, out) : copy_word(text, at, is_key, out);
  }
};

void append_number(std::string& out, const Node& node) {
  const std::string_view text = node.text;
  if (node.kind == Kind::Integer && text[text.front() == '-' ? 1 : 0] != '0') {
    out += text;
  } else if (const auto real = parse_double(text);
             real && node.kind == Kind::Fraction && text.size() <= longest_double) {
    out += java_double_text(*real);
  } else {
    const auto exact = Decimal::parse(text);
    out += exact ? exact->to_string() : text;
  }
}

}

Kind kind_of_number(std::string_view text) {
  std::size_t at = 0;
  const auto skip = [&](char one, char other) {
    const bool found = at < text.size() && (text[at] == one || text[at] == other);
    at += found ? 1 : 0;
    return found;
  };
  const auto skip_digits = [&] {
    const std::size_t first = at;
    while (at < text.size() && text[at] >= '0' && text[at] <= '9') ++at;
    return at > first;
  };
  skip('-', '-');
  if (!skip_digits()) return Kind::String;
  if (at == text.size()) return Kind::Integer;
  if (skip('.', '.') && !skip_digits()) return Kind::String;
  if (skip('e', 'E')) {
    skip('+', '-');
    if (!skip_digits()) return Kind::String;
  }
  return at == text.size() ? Kind::Fraction : Kind::String;
}

bool is_bare_value(std::string_view word) {
  return word == "null" || word == "true" || word == "false" || kind_of_number(word) != Kind::String;
}

std::string to_strict_list(std::string_view lenient) {
  StrictList list;
  for (std::size_t at = 0; at < lenient.size();) at = list.copy_token(lenient, at);
  return list.out + "]";
}

void append_json(std::string& out, const Node& node) {
  if (node.is_number()) return append_number(out, node);
  if (node.kind == Kind::String) return append_json_string(out, node.text, JsonEscapes::AsRead);
  if (!node.is_container()) {
    out += node.kind == Kind::Null ? "null" : node.text;
    return;
  }
  const bool is_object = node.kind == Kind::Object;
  out += is_object ? '{' : '[';
  const std::size_t start = out.size();
  node.for_each_child([&](const Node& child) {
    if (out.size() > start) out += ',';
    if (is_object) {
      append_json_string(out, child.key.view(), JsonEscapes::AsRead);
      out += ':';
    }
    append_json(out, child);
  });
  out += is_object ? '}' : ']';
}

}
