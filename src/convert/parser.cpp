#include <algorithm>
#include <optional>

#include "convert/address.h"
#include "convert/field_masks.h"
#include "convert/one_value.h"
#include "samovar/expr/map_rows.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/strings.h"
#include "samovar/sdk/trim.h"
#include "value/letter_case.h"

namespace samovar {
namespace {

bool is_true(std::string_view text) {
  if (text.size() == 1) return text[0] == 'Y' || text[0] == 'y' || text[0] == '1';
  return is_yes(text);
}

/// Whether the text is `wanted` in any case, followed by nothing but spaces.
bool matches_padded(std::string_view text, std::string_view wanted) {
  const std::size_t size = match_ignoring_case(text, wanted);
  return (size > 0 || wanted.empty()) && text.find_first_not_of(' ', size) == std::string_view::npos;
}

/// Applies EmptyRules and the two switches that go with them.
class EmptyTexts {
 public:
  EmptyTexts(EmptyRules rules, const Conventions& conventions)
      : rules_(std::move(rules)),
        null_is_empty_(!conventions.empty_is_null &&
                       !conventions.variables.is_on("KETTLE_DO_NOT_NORMALIZE_NULL_STRING_TO_EMPTY")),
        blank_is_empty_(!conventions.variables.is_on("KETTLE_DO_NOT_NORMALIZE_SPACES_ONLY_STRING_TO_EMPTY")) {}

  Column apply(const Column& texts) const {
    const std::span<const Text> cells = texts.cells<Text>();
    const bool keeps_nulls = rules_.if_null.empty() && !null_is_empty_;
    const auto changes = [&](const Text& cell) { return cell.empty() ? !keeps_nulls : may_be_empty(cell.view()); };
    if (std::none_of(cells.begin(), cells.end(), changes)) return texts;
    ColumnBuilder result(Type::String, cells.size());
    result.share_buffers(texts);
    if (keeps_nulls) result.inherit_nulls(texts);
    const Text replacement = counts_as_empty(rules_.if_null) ? Text{} : result.arena().text(rules_.if_null);
    std::transform(cells.begin(), cells.end(), result.cells<Text>().begin(), [&](const Text& cell) {
      if (!changes(cell)) return cell;
      if (cell.empty() || matches_padded(cell.view(), rules_.null_if)) {
        if (!rules_.if_null.empty()) return replacement;
      }
      return counts_as_empty(cell.view()) ? Text{} : cell;
    });
    return result.finish();
  }

 private:
  bool may_be_empty(std::string_view text) const {
    if (!rules_.null_if.empty()) return matches_padded(text, rules_.null_if);
    return static_cast<signed char>(text[0]) <= ' ' && trim_text(text, Trim::Left).empty();
  }

  bool counts_as_empty(std::string_view text) const {
    return text.empty() || (may_be_empty(text) && (blank_is_empty_ || !rules_.null_if.empty()));
  }

  EmptyRules rules_;
  bool null_is_empty_;
  bool blank_is_empty_;
};

}

struct Parser::Compiled final : LazyConversion {
  Compiled(const ValueMeta& field, const Conventions& conventions, std::optional<EmptyTexts> empty_texts)
      : meta(field), empties(std::move(empty_texts)), nulls_empty_strings(conventions.empty_is_null && !empties) {
    if (is_numeric(field.type)) {
      ValueMeta reading = field;
      reading.lenient_number |= conventions.variables.is_on("KETTLE_LENIENT_STRING_TO_NUMBER_CONVERSION");
      number_mask.emplace(reading, conventions);
      mask = field.mask;
    } else if (is_temporal(field.type)) {
      date_mask = compile_date_mask(field, conventions);
      mask = output_mask(field, conventions);
    } else if (field.type == Type::Binary) {
      charset.emplace(field.encoding, conventions);
    }
  }

  const ValueMeta& field() const override { return meta; }

  Column convert(const Column& read, RowErrors& errors) const override {
    const Column texts = empties ? empties->apply(read) : read;
    const Blame blame{errors, meta.name};
    if (number_mask || date_mask) return parse_masked(trim_texts(texts, meta.trim), blame);
    if (charset) {
      const auto encode = [&](Arena& arena, const Text& text) { return arena.text(charset->encode(text.view())); };
      return map_rows<Text>(meta.type, blame, encode, empty_to_null(empties ? trim_texts(texts, meta.trim) : texts));
    }
    if (meta.type == Type::String || meta.type == Type::None) {
      const Column strings = trim_texts(nulls_empty_strings ? empty_to_null(texts) : texts, meta.trim);
      return meta.type == Type::String ? strings : Column::constant(Type::None, {}, texts.size());
    }
    const Column words = empty_to_null(trim_texts(texts, meta.trim));
    if (meta.type == Type::Boolean) {
      return map_rows<Text>(
          meta.type, blame, [](Arena&, const Text& text) { return is_true(text.view()); }, words);
    }
    const auto address = [](Arena& arena, const Text& text) { return arena.text(parse_address(text.view())); };
    return map_rows<Text>(meta.type, blame, address, words);
  }

  Column parse_masked(const Column& texts, const Blame& blame) const {
    std::vector<std::uint32_t> failed;
    Column values =
        number_mask ? number_mask->parse(texts, meta.type, failed) : date_mask.value().parse(texts, meta.type, failed);
    for (const std::uint32_t row : failed) {
      blame.add(row, fmt::format("{} is not {} {}{}", quote(texts.cells<Text>()[row].view()),
                                 meta.type == Type::Integer ? "an" : "a", type_name(meta.type), describe_format()));
    }
    return values;
  }

  std::string describe_format() const {
    std::vector<std::string> parts;
    if (!mask.empty()) parts.push_back("mask " + quote(mask));
    if (number_mask && !meta.decimal_symbol.empty()) parts.push_back("decimal symbol " + quote(meta.decimal_symbol));
    if (number_mask && !meta.grouping_symbol.empty()) parts.push_back("grouping symbol " + quote(meta.grouping_symbol));
    return parts.empty() ? "" : " (" + join(parts, ", ") + ")";
  }

  ValueMeta meta;
  std::optional<EmptyTexts> empties;
  bool nulls_empty_strings;
  std::string mask;
  std::optional<NumberMask> number_mask;
  std::optional<DateMask> date_mask;
  std::optional<Charset> charset;
};

Parser::Parser(const ValueMeta& field, const Conventions& conventions)
    : compiled_(std::make_shared<const Compiled>(field, conventions, std::nullopt)) {}

Parser::Parser(const ValueMeta& field, const Conventions& conventions, const EmptyRules& rules)
    : compiled_(std::make_shared<const Compiled>(field, conventions, EmptyTexts(rules, conventions))) {}

Column Parser::parse(const Column& texts, RowErrors& errors) const { return compiled_->convert(texts, errors); }

Value Parser::parse(std::string_view text) const {
  return convert_one(Type::String, text, [&](const Column& texts, RowErrors& errors) { return parse(texts, errors); });
}

Column Parser::defer(Column texts, std::shared_ptr<const RowOrigin> origin) const {
  if (compiled_->meta.type != Type::String) return Column::lazy(std::move(texts), compiled_, std::move(origin));
  RowErrors none;
  return parse(texts, none);
}

bool keeps_lazy_text(const ValueMeta& field, const Column& values) {
  if (!values.is_lazy()) return false;
  const ValueMeta& read = values.lazy_conversion()->field();
  if (field.trim != Trim::None) return false;
  if (!is_temporal(field.type) && !is_numeric(field.type)) return read.trim == Trim::None;
  // Kettle forgets the reader's trimming if the encodings have one name (text-output-lazy-text-untrimmed).
  if (read.trim != Trim::None && field.encoding != read.encoding) return false;
  if (is_temporal(field.type)) return field.mask == read.mask;
  // Kettle compares the field with a String copy of it, which has no length or precision, while an Integer's precision
  // is always 0 (lazy-numbers-that-are-reformatted).
  const auto point = [](const ValueMeta& meta) { return meta.decimal_symbol.empty() ? "." : meta.decimal_symbol; };
  return field.type != Type::Integer && field.length == -1 && field.precision == -1 && !field.mask.empty() &&
         field.mask == read.mask && !field.grouping_symbol.empty() && field.grouping_symbol == read.grouping_symbol &&
         point(field) == point(read);
}

}
