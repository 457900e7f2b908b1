#include "write/table.h"

#include <algorithm>
#include <cmath>

#include "samovar/expr/unicode.h"

namespace samovar::excel {
namespace {

constexpr std::size_t longest_text = 32'767;
constexpr std::size_t longest_formula = 8192;
constexpr double largest_exact_number = 9'007'199'254'740'992.0;
constexpr int widest_column = 255;
constexpr int date_width = 19;

void check_lengths(const Column& texts, const std::string& field, std::size_t limit, RowErrors& errors) {
  const auto cells = texts.cells<Text>();
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (cells[row].size() <= limit || utf16_length(cells[row].view()) <= limit) continue;
    errors.add(row, field,
               fmt::format("field {}: {} has {} characters, but a cell holds at most {}", quote(field),
                           quote(cells[row].view()), utf16_length(cells[row].view()), limit));
  }
}

Column long_numbers_as_text(const Column& values, const Column& numbers) {
  ColumnBuilder texts(Type::String);
  const auto cells = numbers.cells<double>();
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (std::abs(cells[row]) < largest_exact_number) {
      texts.append_null();
    } else {
      const Value value = values.value(row);
      texts.append_text(value.type() == Type::Integer ? std::to_string(value.integer())
                                                      : value.decimal().to_plain_string());
    }
  }
  return texts.finish();
}

std::size_t shown_width(const Column& column, std::size_t row) {
  if (column.type() == Type::String) return utf16_length(column.cells<Text>()[row].view());
  if (column.type() == Type::Number) return fmt::formatted_size("{:.2f}", column.cells<double>()[row]) * 5 / 4;
  return column.type() == Type::Date ? date_width : std::string_view("FALSE").size();
}

}

Table::Table(StepContext& context, std::vector<OutputField> fields, bool measures_widths)
    : context_(context),
      fields_(std::move(fields)),
      takes_all_(fields_.empty()),
      store_(context.memory()),
      measures_widths_(measures_widths),
      zone_(context.conventions().zone) {}

std::size_t Table::add_text_source(const RowMeta& input, const std::string& name) {
  if (name.empty()) return 0;
  const std::size_t index = input.index_of(name);
  sources_.push_back({index, Type::String, Formatter(input[index], context_.conventions())});
  return sources_.size() - 1;
}

void Table::bind(const RowMeta& input, bool writes_booleans_as_text) {
  for (std::size_t field = 0; field < (takes_all_ ? input.size() : fields_.size()); ++field) {
    if (takes_all_) fields_.push_back({input[field].name});
    Source source{takes_all_ ? field : input.index_of(fields_[field].name), Type::String};
    const ValueMeta& meta = input[source.index];
    const bool is_typed =
        is_numeric(meta.type) || meta.type == Type::Date || (meta.type == Type::Boolean && !writes_booleans_as_text);
    if (is_typed && !fields_[field].is_formula) {
      source.type = is_numeric(meta.type) ? Type::Number : meta.type;
      source.converter.emplace(meta, source.type, context_.conventions());
    } else {
      source.formatter.emplace(meta, context_.conventions());
    }
    sources_.push_back(std::move(source));
  }
  for (std::size_t field = 0; field < fields_.size(); ++field) {
    if (const std::size_t index = sources_[field].index;
        type(field) == Type::Number && input[index].type != Type::Number) {
      sources_[field].digits = sources_.size();
      sources_.push_back(
          {.index = index, .type = Type::String, .converter = sources_[field].converter, .is_digits = true});
    }
    for (const auto& [name, place] : {std::pair{&OutputField::link_field, &Source::link},
                                      {&OutputField::comment_field, &Source::comment},
                                      {&OutputField::author_field, &Source::author}}) {
      const std::size_t added = add_text_source(input, fields_[field].*name);
      sources_[field].*place = added;
    }
  }
  std::vector<ValueMeta> kept;
  for (const Source& source : sources_) kept.push_back({input[source.index].name, source.type});
  layout_ = make_layout(RowMeta(std::move(kept)));
}

Column Table::prepare(const Source& source, const Batch& batch, RowErrors& errors) const {
  const Column values = batch.column(source.index).resolve(errors);
  if (source.formatter) return source.formatter->format(values);
  const Column converted = source.converter.value().convert(values, errors);
  return source.is_digits ? long_numbers_as_text(values, converted) : converted;
}

void Table::add(const Batch& batch, RowErrors& errors) {
  std::vector<Column> columns;
  for (const Source& source : sources_) {
    const std::size_t place = columns.size();
    columns.push_back(prepare(source, batch, errors));
    const bool is_formula = place < fields_.size() && fields_[place].is_formula;
    if (source.type != Type::String) continue;
    check_lengths(columns.back(), (*layout_)[place].name, is_formula ? longest_formula : longest_text, errors);
  }
  if (!errors.empty()) return;
  if (measures_widths_) measure(columns);
  store_.add({layout_, std::move(columns), batch.rows()});
}

void Table::measure(const std::vector<Column>& columns) {
  widths_.resize(fields_.size());
  for (std::size_t field = 0; field < fields_.size(); ++field) {
    for (std::size_t row = 0; row < columns[field].size() && !fields_[field].is_formula; ++row) {
      widths_[field] = std::max(widths_[field], static_cast<int>(shown_width(columns[field], row)));
    }
  }
}

Block Table::block(TableLook look, DaySerials serials) {
  look_ = std::move(look);
  serials_ = serials;
  cells_.resize(takes_all_ && rows() == 0 ? 0 : fields_.size());  // Kettle learns the fields from the first row.
  date_texts_.resize(fields_.size());
  Block block{
      .rows = static_cast<int>(rows()) + static_cast<int>(look_.has_header) + static_cast<int>(look_.has_footer),
      .columns = static_cast<int>(fields_.size())};
  block.next_row = [this, row = 0, last = block.rows - 1]() mutable {
    if ((row == 0 && look_.has_header) || (row == last && look_.has_footer)) {
      fill_titles();
    } else {
      fill_row();
    }
    ++row;
    return std::span<const NewCell>(cells_);
  };
  block.has_comments =
      rows() > 0 && std::any_of(sources_.begin(), sources_.end(), [](auto& one) { return one.comment != 0; });
  for (std::size_t field = 0; field < widths_.size(); ++field) {
    const auto title =
        static_cast<int>(utf16_length(fields_[field].title.empty() ? fields_[field].name : fields_[field].title));
    block.widths.push_back(std::min(std::max(widths_[field], title) + 2, widest_column));
  }
  widths_.clear();
  return block;
}

void Table::fill_titles() {
  for (std::size_t field = 0; field < cells_.size(); ++field) {
    const std::string& title = fields_[field].title.empty() ? fields_[field].name : fields_[field].title;
    if (utf16_length(title) > longest_text) fail(ErrorKind::Data, "the title {} is too long for a cell", quote(title));
    cells_[field] = {{Cell::Kind::Text, 0, title}, look_.title_styles[field]};
  }
}

std::string_view Table::text(std::size_t source) const { return batch_.column(source).cells<Text>()[row_].view(); }

void Table::fill_row() {
  if (++row_ >= batch_.rows()) {
    context_.check_stop();
    batch_ = store_.take().value();
    row_ = 0;
  }
  for (std::size_t field = 0; field < fields_.size(); ++field) {
    const Source& source = sources_[field];
    NewCell& cell = cells_[field] = {value(field), look_.styles[field]};
    if (source.link != 0) cell.link = text(source.link);
    if (source.comment != 0) cell.comment = text(source.comment);
    if (source.comment != 0) cell.author = source.author != 0 ? text(source.author) : "Samovar";
  }
}

Cell Table::value(std::size_t field) {
  const Column& column = batch_.column(field);
  if (column.is_null(row_)) return {look_.writes_null_as_text ? Cell::Kind::Text : Cell::Kind::Empty};
  if (column.type() == Type::Boolean) return {Cell::Kind::Boolean, column.cells<bool>()[row_] ? 1.0 : 0.0};
  if (column.type() == Type::Number) {
    const double number = column.cells<double>()[row_];
    if (sources_[field].digits != 0 && std::abs(number) >= largest_exact_number) {
      return {Cell::Kind::Text, 0, text(sources_[field].digits)};
    }
    return {std::isfinite(number) ? Cell::Kind::Number : Cell::Kind::Error, number};
  }
  if (column.type() == Type::Date) {
    const std::int64_t instant = column.cells<std::int64_t>()[row_];
    if (const auto serial = serials_.serial(clock_.wall(instant))) return {Cell::Kind::Number, *serial};
    const Formatter iso({.type = Type::Date, .mask = "yyyy-MM-dd HH:mm:ss"}, context_.conventions());
    return {Cell::Kind::Text, 0, date_texts_[field] = iso.format(Value::of_date(instant))};
  }
  const std::string_view content = text(field);
  if (!fields_[field].is_formula) return {Cell::Kind::Text, 0, content};
  return {content.empty() ? Cell::Kind::Empty : Cell::Kind::Formula, 0,
          content.substr(content.starts_with('=') ? 1 : 0)};
}

}
