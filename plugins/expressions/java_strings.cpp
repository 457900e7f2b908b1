#include <algorithm>

#include "java.h"
#include "samovar/expr/text.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/compare.h"
#include "samovar/sdk/locale.h"
#include "samovar/sdk/regex.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

using Arguments = JavaMethod::Arguments;

Whole length_of(Str text) { return static_cast<Whole>(utf16_length(text)); }

Str substring(Str text, Whole first, Whole last) {
  if (first < 0 || first > last || last > length_of(text)) {
    fail(ErrorKind::Data, "the characters {} to {} are not in {}", first, last, quote(text));
  }
  return utf16_substring(text, first, last);
}

Whole unit_at(Str text, Whole index) {
  substring(text, index, index + 1);
  return is_ascii(text) ? text[index] : to_utf16(text)[index];
}

Whole last_index_of(Str text, Str part, Whole from) {
  const std::size_t at = from < 0 ? Str::npos : text.rfind(part, utf16_offset(text, from));
  return at == Str::npos ? -1 : length_of(text.substr(0, at));
}

/// The difference of the first units that differ, or else of the lengths.
Whole difference(Str a, Str b, bool ignore_case) {
  const std::u16string x = to_utf16(a);
  const std::u16string y = to_utf16(b);
  const auto rank = [ignore_case](char16_t unit) -> Whole {
    return ignore_case ? simple_lower(simple_upper(unit)) : unit;
  };
  for (std::size_t i = 0; i < x.size() && i < y.size(); ++i) {
    if (rank(x[i]) != rank(y[i])) return rank(x[i]) - rank(y[i]);
  }
  return std::ssize(x) - std::ssize(y);
}

std::string replace(Str text, Str part, Str with) {
  if (!part.empty()) return substitute(text, part, with);
  std::string out(with);
  for (std::size_t at = 0; at < text.size(); out += with) append_code_point(out, next_code_point(text, at));
  return out;
}

std::string spliced(Str text, Whole first, Whole last, Str part) {
  const Whole length = length_of(text);
  const Whole end = std::min(last, length);
  substring(text, first, end);
  return fmt::format("{}{}{}", substring(text, 0, first), part, substring(text, end, length));
}

std::string reversed(Str text) {
  std::string out(text);
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t first = at;
    next_code_point(text, at);
    text.copy(&out[text.size() - at], at - first, first);
  }
  return out;
}

class LastPattern {
 public:
  Matcher& operator()(Str pattern) {
    return last_.get(pattern, [&] { return Matcher(Regex(pattern)); });
  }

 private:
  LastCompiled<Matcher> last_;
};

Function regex_replacer(bool all) {
  return lift([all, compile = LastPattern(), last = LastCompiled<Replacement>(), key = std::string()](
                  Str text, Str pattern, Str with) mutable {
    Matcher& matcher = compile(pattern);
    key.assign(pattern).append("\xFF").append(with);
    const Replacement& replacement = last.get(key, [&] { return Replacement(matcher.regex(), with); });
    std::string out;
    if (!(all ? matcher.replace_all(text, replacement, out) : matcher.replace_first(text, replacement, out)))
      out = text;
    return out;
  });
}

Function splitter() {
  return lift([compile = LastPattern(), parts = std::vector<Str>()](Str text, Str pattern, Whole limit) mutable {
    parts.clear();
    compile(pattern).split(text, static_cast<int>(limit), parts);
    List list;
    for (const Str part : parts) list.add(part);
    return list;
  });
}

std::string item_at(const List& list, Whole index) {
  const std::vector<Str> items = list.items();
  if (index < 0 || index >= std::ssize(items))
    fail(ErrorKind::Data, "an array of {} has no index {}", items.size(), index);
  return std::string(items[index]);
}

/// The function with one more argument.
auto with_last(const Function& function, const Value& last) {
  return [=](Arguments in) {
    in.push_back(Expression::constant(last));
    return function(std::move(in));
  };
}

}

JavaMethods java_string_methods(const Conventions& conventions) {
  const auto text_of = [&conventions](const Expression& unit) { return java_string({unit, "char"}, conventions); };
  const auto with_character = [text_of](const auto& method) {
    return [=](Arguments in) {
      in[1] = text_of(in[1]);
      return method(std::move(in));
    };
  };
  const auto character_test = [text_of](const char* pattern) {
    return [=](const Arguments& in) {
      return lift([pattern, compile = LastPattern()](Str text) mutable { return compile(pattern).matches(text); })(
          {text_of(in[0])});
    };
  };
  const auto empty = [](const Arguments& /*none*/) { return Expression::constant(""); };
  const Function find = lift(index_of);
  const Function find_last = lift(last_index_of);
  const Function matches =
      lift([compile = LastPattern()](Str text, Str pattern) mutable { return compile(pattern).matches(text); });
  return {
      {"String String.new(String)", first_argument},
      {"String String.new()", empty},
      {"String String.valueOf(Object)", first_argument},
      {"String String#toString()", first_argument},
      {"String String#intern()", first_argument},
      {"int String#length()", lift(length_of)},
      {"boolean String#isEmpty()", lift([](Str text) { return text.empty(); })},
      {"char String#charAt(int)", lift(unit_at)},
      {"String String#substring(int)",
       lift([](Str text, Whole first) { return substring(text, first, length_of(text)); })},
      {"String String#substring(int,int)", lift(substring)},
      {"String String#trim()", lift(strip)},
      {"String String#toUpperCase()", on_text(upper_case, conventions)},
      {"String String#toLowerCase()", on_text(lower_case, conventions)},
      {"String String#concat(String)", joined},
      {"int String#indexOf(String)", with_last(find, 0)},
      {"int String#indexOf(String,int)", find},
      {"int String#indexOf(int)", with_character(with_last(find, 0))},
      {"int String#indexOf(int,int)", with_character(find)},
      {"int String#lastIndexOf(String)", with_last(find_last, INT32_MAX)},
      {"int String#lastIndexOf(String,int)", find_last},
      {"int String#lastIndexOf(int)", with_character(with_last(find_last, INT32_MAX))},
      {"int String#lastIndexOf(int,int)", with_character(find_last)},
      {"boolean String#contains(String)", lift([](Str text, Str part) { return text.find(part) != Str::npos; })},
      {"boolean String#startsWith(String)", lift([](Str text, Str part) { return text.starts_with(part); })},
      {"boolean String#startsWith(String,int)",
       lift([](Str text, Str part, Whole at) { return at >= 0 && index_of(text, part, at) == at; })},
      {"boolean String#endsWith(String)", lift([](Str text, Str part) { return text.ends_with(part); })},
      {"boolean String#contentEquals(String)", lift([](Str a, Str b) { return a == b; })},
      {"boolean String#equalsIgnoreCase(String)", lift([](Str a, Str b) { return compare_ignoring_case(a, b) == 0; })},
      {"int String#compareTo(String)", lift([](Str a, Str b) { return difference(a, b, false); })},
      {"int String#compareToIgnoreCase(String)", lift([](Str a, Str b) { return difference(a, b, true); })},
      {"int String#hashCode()", lift([](Str text) -> Whole { return java_hash(text); })},
      {"String String#replace(String,String)", lift(replace)},
      {"String String#replace(char,char)",
       [text_of](const Arguments& in) {
         return lift(replace)({in[0], text_of(in[1]), text_of(in[2])});
       }},
      {"String String#replaceAll(String,String)", regex_replacer(true)},
      {"String String#replaceFirst(String,String)", regex_replacer(false)},
      {"boolean String#matches(String)", matches},
      {"String[] String#split(String)", with_last(splitter(), 0)},
      {"String[] String#split(String,int)", splitter()},
      {"String String[]#[](int)", lift(item_at)},
      {"int String[]#length()", lift([](const List& list) -> Whole { return std::ssize(list.items()); })},
      {"int byte[]#length()", lift([](const List& list) -> Whole { return std::ssize(list.bytes); })},
      {"StringBuilder StringBuilder.new()", empty},
      {"StringBuilder StringBuilder.new(int)", empty},
      {"StringBuilder StringBuilder.new(String)", first_argument},
      {"StringBuilder StringBuilder#append(Object)", joined},
      {"StringBuilder StringBuilder#reverse()", lift(reversed)},
      {"StringBuilder StringBuilder#insert(int,Object)",
       lift([](Str text, Whole at, Str part) { return spliced(text, at, at, part); })},
      {"StringBuilder StringBuilder#replace(int,int,String)", lift(spliced)},
      {"StringBuilder StringBuilder#delete(int,int)", with_last(lift(spliced), "")},
      {"StringBuilder StringBuilder#deleteCharAt(int)", lift([](Str text, Whole at) {
         unit_at(text, at);
         return spliced(text, at, at + 1, "");
       })},
      {"int StringBuilder#length()", lift(length_of)},
      {"String Character.toString(char)", [text_of](const Arguments& in) { return text_of(in[0]); }},
      {"boolean Character.isDigit(char)", character_test("\\p{Nd}")},
      {"boolean Character.isLetter(char)", character_test("\\p{L}")},
      {"boolean Character.isLetterOrDigit(char)", character_test("[\\p{L}\\p{Nd}]")},
      {"boolean Character.isWhitespace(char)", character_test("(?![\\xA0\\u2007\\u202F])[\\p{Z}\\t-\\r\\x1C-\\x1F]")},
      {"boolean Character.isUpperCase(char)", character_test("\\p{Lu}")},
      {"boolean Character.isLowerCase(char)", character_test("\\p{Ll}")},
      {"char Character.toUpperCase(char)",
       lift([](Whole unit) -> Whole { return simple_upper(static_cast<char32_t>(unit)); })},
      {"char Character.toLowerCase(char)",
       lift([](Whole unit) -> Whole { return simple_lower(static_cast<char32_t>(unit)); })},
  };
}

}
