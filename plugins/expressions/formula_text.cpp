#include <algorithm>

#include "formula.h"
#include "samovar/expr/combine.h"
#include "samovar/expr/text.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/regex.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

using Arguments = FormulaFunction::Arguments;
constexpr std::size_t many = FormulaFunction::many;

std::size_t at_least(Whole least, Whole number) {
  if (number < least) fail(ErrorKind::Data, "a position or count is {}, but must be at least {}", number, least);
  return number;
}

Str middle(Str text, Whole start, Whole count) {
  const std::size_t first = at_least(1, start) - 1;
  return utf16_substring(text, first, first + at_least(0, count));
}

Str right(Str text, Whole count) {
  const std::size_t length = utf16_length(text);
  return utf16_substring(text, length - std::min(length, at_least(0, count)), length);
}

std::string replace(Str text, Whole start, Whole count, Str inserted) {
  const std::size_t first = at_least(1, start) - 1;
  return std::string(utf16_substring(text, 0, first))
      .append(inserted)
      .append(utf16_substring(text, first + at_least(0, count), SIZE_MAX));
}

std::string squeeze(Str text) {
  std::string out;
  for (const char byte : strip(text)) {
    const bool blank = byte == ' ' || (byte >= '\t' && byte <= '\r');
    if (!blank || out.back() != ' ') out += blank ? ' ' : byte;
  }
  return out;
}

std::string clean(Str text) {
  std::string out(text);
  std::erase_if(out, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; });
  return out;
}

/// Full-width letters and signs become ASCII.
std::string narrow(Str text) {
  std::string out;
  for (std::size_t at = 0; at < text.size();) {
    const char32_t point = next_code_point(text, at);
    append_code_point(out, point > 0xFF00 && point <= 0xFF5E ? point - 0xFEE0 : point);
  }
  return out;
}

std::string character(Whole code) {
  if (code < 0 || code > 0x10FFFF) fail(ErrorKind::Data, "{} is not the code of a character", code);
  std::string out;
  append_code_point(out, static_cast<char32_t>(code));
  return out;
}

Whole code_of(Str text) {
  if (text.empty()) fail(ErrorKind::Data, "an empty text has no character code");
  std::size_t at = 0;
  return next_code_point(text, at);
}

Whole count_of(Str text, Str part) {
  return part.empty() ? 0 : static_cast<Whole>((text.size() - substitute(text, part, "").size()) / part.size());
}

/// Misses are reported without an exception, since ISERR(FIND(...)) is the usual test for a part.
Function finder() {
  Function find = lift([](Str part, Str text, Whole start) {
    return index_of(text, part, static_cast<Whole>(at_least(1, start)) - 1) + 1;
  });
  find.kernel = [search = find.kernel](const Operands& in) {
    const Column places = search(in);
    ColumnBuilder result(Type::Integer, in.rows);
    for (std::size_t row = 0; row < in.rows; ++row) {
      if ((result.cells<Whole>()[row] = places.cells<Whole>()[row]) != 0) continue;
      result.set_null(row);
      if (!places.is_null(row))
        Blame{in.errors, in.field}.add(row, quote(in[0].cells<Text>()[row].view()) + " was not found");
    }
    return result.finish();
  };
  return find;
}

/// The pattern is a regular expression in which * and % stand for any text.
Function like() {
  return lift([last = LastCompiled<Matcher>()](Str text, Str pattern) mutable {
    return last
        .get(
            pattern,
            [&] { return Matcher(Regex(substitute(substitute(substitute(pattern, ".*", "%"), "*", "%"), "%", ".*"))); })
        .find(text);
  });
}

/// FIXED and DOLLAR: a number, its places, and whether to leave out the grouping.
FormulaFunction with_places(const std::string& prefix, int places, const Conventions& conventions) {
  const Function mask = lift([prefix](Whole count, bool plain) {
    return prefix + (plain ? "0" : "#,##0") + (count > 0 ? "." + std::string(std::min<Whole>(count, 340), '0') : "");
  });
  return {1, 3, {Type::BigNumber, Type::Integer, Type::Boolean}, [=, &conventions](Arguments in) {
            if (in.size() < 2) in.push_back(Expression::constant(places));
            if (in.size() < 3) in.push_back(Expression::constant(false));
            return number_formatter(Type::BigNumber, conventions)({in[0], mask({in[1], in[2]})});
          }};
}

List list_of(std::span<const Str> items, std::size_t first = 0, std::size_t count = SIZE_MAX) {
  List list;
  for (std::size_t i = first; i < items.size() && i - first < count; ++i) list.add(items[i]);
  return list;
}

List split_list(Str text, bool quoted, Str separator) {
  if (quoted) fail(ErrorKind::Unsupported, "CSVARRAY with quoting is not supported");
  return {(separator.empty() ? std::string(text) : substitute(text, separator, "\xFF")) + '\xFF'};
}

std::string join_list(const List& list, bool quoted, Str separator, Str mark) {
  std::vector<std::string> items;
  for (const Str item : list.items()) {
    const bool encloses =
        !mark.empty() && (quoted || item.find(separator) != Str::npos || item.find(mark) != Str::npos);
    items.push_back(encloses ? fmt::format("{0}{1}{0}", mark, substitute(item, mark, std::string(mark).append(mark)))
                             : std::string(item));
  }
  return join(items, separator);
}

FormulaFunctions array_functions() {
  const Function append = lift([](const List& a, const List& b) { return List{a.bytes + b.bytes}; });
  const Function has = lift([](const List& list, Str item) { return list.contains(item); });
  const auto has_all = [has](Arguments in) {
    for (Expression& item : std::span(in).subspan(1)) item = has({in[0], item});
    return fold(std::span(in).subspan(1), both);
  };
  const auto item_at = [](const List& list, Whole place) {
    const std::vector<Str> items = list.items();
    if (at_least(1, place) > items.size()) fail(ErrorKind::Data, "the array has no item number {}", place);
    return std::string(items[place - 1]);
  };
  return {
      {"CSVARRAY", {lift(split_list), {false, ","}}},
      {"CSVTEXT", {lift(join_list), {false, ",", "\""}}},
      {"INDEX", lift(item_at)},
      {"ARRAYLEFT",
       {lift([](const List& list, Whole count) { return list_of(list.items(), 0, at_least(0, count)); }), {1}}},
      {"ARRAYMID", lift([](const List& list, Whole start, Whole count) {
         return list_of(list.items(), at_least(1, start) - 1, at_least(0, count));
       })},
      {"ARRAYCONTAINS", {2, many, {Type::Binary, Type::String}, has_all}},
      {"ARRAYCONCATENATE",
       {1,
        many,
        {Type::Binary},
        [append](const Arguments& in) {
          return fold(in, [&](const Expression& a, const Expression& b) { return append({a, b}); });
        }}},
  };
}

}

FormulaFunctions formula_text_functions(const Conventions& conventions) {
  const Function lower = on_text(lower_case, conventions);
  const auto search = [lower](const Arguments& in) {
    return finder()({lower({in[0]}), lower({in[1]}), in.size() > 2 ? in[2] : Expression::constant(1)});
  };
  const auto text = [&conventions](const Arguments& in) {
    const Type type = in[0].type();
    if (in.size() == 1 || type == Type::String) return coerce(in[0], Type::String, conventions);
    const Function format =
        is_temporal(type) ? date_formatter(conventions) : number_formatter(Type::BigNumber, conventions);
    return format({coerce(in[0], format.parameters[0], conventions), in[1]});
  };
  const auto repeat = [](const Arguments& in) {
    const Expression count = lift([](Whole number) { return static_cast<Whole>(at_least(0, number)); })({in[1]});
    return Expression::call(Type::String,
                            [](const Operands& all) { return repeat_text(all[0], all[1], all.field, all.errors); },
                            {in[0], count});
  };
  FormulaFunctions functions{
      {"LEFT", {lift([](Str whole, Whole count) { return middle(whole, 1, count); }), {1}}},
      {"RIGHT", {lift(right), {1}}},
      {"MID", lift(middle)},
      {"LEN", lift([](Str whole) { return static_cast<Whole>(utf16_length(whole)); })},
      {"TRIM", lift(squeeze)},
      {"CLEAN", lift(clean)},
      {"ASC", lift(narrow)},
      {"UPPER", on_text(upper_case, conventions)},
      {"LOWER", lower},
      {"PROPER", on_text(init_cap, conventions)},
      {"CONCATENATE", {1, many, {Type::String}, joined}},
      {"REPLACE", lift(replace)},
      {"SUBSTITUTE",
       {lift([](Str whole, Str part, Str with, Whole nth) {
          return part.empty() ? std::string(whole)
                              : substitute(whole, part, with, static_cast<Whole>(at_least(0, nth)));
        }),
        {0}}},
      {"REPT", {2, 2, {Type::String, Type::Integer}, repeat}},
      {"FIND", {finder(), {1}}},
      {"SEARCH", {2, 3, {Type::String, Type::String, Type::Integer}, search}},
      {"STRINGCOUNT", lift(count_of)},
      {"EXACT", lift([](Str a, Str b) { return a == b; })},
      {"CONTAINS", lift([](Str whole, Str part) { return whole.find(part) != Str::npos; })},
      {"BEGINSWITH", lift([](Str whole, Str part) { return whole.starts_with(part); })},
      {"ENDSWITH", lift([](Str whole, Str part) { return whole.ends_with(part); })},
      {"LIKE", like()},
      {"CHAR", lift(character)},
      {"UNICHAR", lift(character)},
      {"CODE", lift(code_of)},
      {"UNICODE", lift(code_of)},
      {"URLENCODE", {lift(url_encode), {"ISO-8859-1"}}},
      {"T",
       {1,
        1,
        {Type::None},
        [](const Arguments& in) { return in[0].type() == Type::String ? in[0] : Expression::constant(""); }}},
      {"TEXT", {1, 2, {Type::None, Type::String}, text}},
      {"FIXED", with_places("", 3, conventions)},
      {"DOLLAR", with_places("\u00A4", 2, conventions)},
  };
  functions.merge(array_functions());
  return functions;
}

}
