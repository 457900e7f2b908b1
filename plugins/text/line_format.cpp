#include "line_format.h"

#include <algorithm>

#include "samovar/expr/text.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/trim.h"

namespace samovar {
namespace {

/// `make(cell, row, arena)` gives the new cell of every row, null ones too.
template <class Make>
Column remake(const Column& texts, Make make) {
  const auto cells = texts.cells<Text>();
  ColumnBuilder result(Type::String, cells.size());
  result.share_buffers(texts);
  const auto made = result.cells<Text>();
  for (std::size_t row = 0; row < cells.size(); ++row) made[row] = make(cells[row], row, result.arena());
  return result.finish();
}

Column fit_to_length(const Column& texts, const ValueMeta& format, bool cuts) {
  const auto length = static_cast<std::size_t>(format.length);
  return remake(texts, [&](const Text& cell, std::size_t row, Arena& arena) {
    std::string_view text = cell.view();
    std::size_t units = utf16_length(text);
    if (units > length && cuts) {
      text = text.substr(0, utf16_offset(text, length));
      units = utf16_length(text);
    }
    if (units >= length || (!format.pad_output && texts.is_null(row))) return Text(text);
    const std::size_t size = text.size() + length - units;
    char* out = arena.reserve(size);
    std::fill(out + text.copy(out, text.size()), out + size, ' ');
    return arena.commit(size);
  });
}

/// Kettle writes nothing for a null number, but pads one that is null only once its lazily read text is converted.
Column pad_empty_numbers(const Column& texts, const Column& read, const ValueMeta& format) {
  const bool is_padded =
      format.pad_output && format.length > 0 && (format.type == Type::Integer || format.type == Type::Number);
  if (!is_padded || texts.validity() == nullptr) return texts;
  const std::string blanks(format.length, ' ');
  return remake(texts, [&](const Text& cell, std::size_t row, Arena& arena) {
    return texts.is_null(row) && !read.is_null(row) ? arena.text(blanks) : cell;
  });
}

/// Puts `null_text` in the rows of `texts` where `values` is null.
Column show_nulls(const Column& texts, const Column& values, std::string_view null_text, bool empty_is_null) {
  const Column& held = values.stored();
  const Text* cells =
      held.type() == Type::String && (empty_is_null || values.is_lazy()) ? held.cells<Text>().data() : nullptr;
  return remake(texts, [&](const Text& cell, std::size_t row, Arena& arena) {
    const bool is_null = held.is_null(row) || (cells != nullptr && cells[row].empty()) || texts.is_null(row);
    return is_null ? arena.text(null_text) : cell;
  });
}

}

LineFormat::LineFormat(const LineOptions& options, const RowMeta& input, const Context& context,
                       const std::optional<std::string>& line_end)
    : options_(options),
      conventions_(context.conventions()),
      syntax_{context.expand(options.separator), context.expand(options.enclosure), line_end.value_or(""),
              options.encloses_all && !options.is_padded, !options.skips_enclosure_fix},
      keeps_bytes_(line_end && Charset(options.encoding, conventions_).is_utf8()) {
  for (const WrittenField& listed : options.fields) {
    const std::size_t index = input.index_of(listed.format.name);
    add_field(index, input[index], &listed);
  }
  for (std::size_t index = 0; options.fields.empty() && index < input.size(); ++index) {
    add_field(index, input[index], nullptr);
  }
  // A single field is often a whole document (safer-text-output-line-break-is-enclosed).
  syntax_.encloses_line_breaks = line_end && fields_.size() > 1;
}

void LineFormat::add_field(std::size_t index, ValueMeta format, const WrittenField* listed) {
  if (listed != nullptr) {
    const ValueMeta& wanted = listed->format;
    format.name = wanted.name;
    if (!wanted.mask.empty()) format.mask = wanted.mask;
    format.length = wanted.length;
    format.precision = wanted.precision;
    format.decimal_symbol = wanted.decimal_symbol;
    format.grouping_symbol = wanted.grouping_symbol;
    format.currency_symbol = wanted.currency_symbol;
    format.trim = wanted.trim;
    format.pad_output = true;
    if (format.type != Type::Binary) format.encoding = Charset({}, conventions_).name();
  }
  if (!options_.encoding.empty() && (listed != nullptr || format.type == Type::Binary)) {
    format.encoding = options_.encoding;
  }
  // Only Strings are trimmed and padded (text-output-lengths).
  ValueMeta bare = format;
  bare.pad_output = false;
  bare.trim = Trim::None;
  if (options_.is_fast_dump) bare.mask.clear();
  fields_.push_back(
      {index, format, listed != nullptr ? listed->null_text : "", listed != nullptr, Formatter(bare, conventions_)});
}

std::string LineFormat::header() const {
  std::string line;
  for (const Field& field : fields_) {
    const std::string& name = field.format.name;
    if (&field != fields_.data()) line += syntax_.separator;
    if ((options_.encloses_all && field.format.type == Type::String) || syntax_.needs_enclosure(name)) {
      std::string enclosed(syntax_.most_enclosed_size(name.size()), '\0');
      line.append(enclosed.data(), syntax_.enclose(name, enclosed.data()));
    } else {
      line += name;
    }
  }
  return line + syntax_.line_end;
}

bool LineFormat::copies_text(const Field& field, const Column& values) const {
  return options_.is_fast_dump ? values.is_lazy() : keeps_lazy_text(field.format, values);
}

void LineFormat::check(const Batch& batch, RowErrors& errors) const {
  for (const Field& field : fields_) {
    const Column& values = batch.column(field.index);
    if (values.is_lazy() && !copies_text(field, values)) values.resolve(errors);
  }
}

Column LineFormat::text_of(const Field& field, const Column& values) const {
  if (values.type() == Type::Binary) return keeps_bytes_ ? values : field.formatter.format(values);
  if (copies_text(field, values)) return values.stored();
  if (options_.is_fast_dump) return java_text(values, conventions_);
  if (values.type() != Type::String) {
    const Column texts = field.formatter.format(values);
    return values.is_lazy() && field.null_text.empty() ? pad_empty_numbers(texts, values.stored(), field.format)
                                                       : texts;
  }
  const Column trimmed = field.format.trim == Trim::None ? values : trim_texts(values, field.format.trim);
  // An inherited length only pads (safer-text-output-inherited-length-does-not-cut).
  const bool has_length = field.format.length >= (field.cuts ? 0 : 1);
  return has_length ? fit_to_length(trimmed, field.format, field.cuts) : trimmed;
}

std::vector<Column> LineFormat::texts(const Batch& batch) const {
  std::vector<Column> columns;
  columns.reserve(fields_.size());
  for (const Field& field : fields_) {
    const Column& values = batch.column(field.index);
    Column texts = text_of(field, values);
    if (!field.null_text.empty()) texts = show_nulls(texts, values, field.null_text, conventions_.empty_is_null);
    columns.push_back(std::move(texts));
  }
  return columns;
}

}
