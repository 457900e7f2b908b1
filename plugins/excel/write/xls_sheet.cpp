#include "write/xls_sheet.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "samovar/expr/unicode.h"

namespace samovar::excel {
namespace {

constexpr std::size_t header_size = 4;

auto of_kind(Id id) {
  return [id](const std::string& record) { return field_at<Id>(record, 0) == id; };
}

bool follows_formula(Id id) {
  return id == Id::FormulaText || id == Id::SharedFormula || id == Id::ArrayFormula || id == Id::DataTable;
}

std::string dimensions(int rows, int columns) {
  return make_record(Id::Dimensions, packed<U32>(0, rows) + packed<U16>(0, columns, 0));
}

/// Its value is an empty text until a program that opens the workbook calculates it, as the flags ask.
std::string formula_record(const std::string& start, const std::string& code) {
  return make_record(Id::Formula, start + packed<U16>(3, 0, 0, 0xFFFF, 3, 0, 0, code.size()) + code);
}

/// A link that starts with an apostrophe leads to a place in the workbook.
std::string link_record(Place place, std::string_view link) {
  const auto class_id = [](U32 first) { return packed<U32>(first, 0x11CE'BAF9, 0xAA00'828C, 0x0BA9'4B00); };
  const std::u16string units = to_utf16(link) + u'\0';
  const std::string text(reinterpret_cast<const char*>(units.data()), 2 * units.size());
  const std::string target = link.starts_with('\'')
                                 ? packed<U32>(0x08, units.size())
                                 : packed<U32>(0x03) + class_id(0x79EA'C9E0) + packed<U32>(text.size());
  const std::string data = packed<U16>(place.row, place.row, place.column, place.column) + class_id(0x79EA'C9D0) +
                           packed<U32>(2) + target + text;
  if (data.size() > largest_record) fail(ErrorKind::Data, "the link of cell {} is too long", place_name(place));
  return make_record(Id::Link, data);
}

/// What cells refer to in the workbook's globals.
struct Shared {
  SharedTexts& texts;
  const SheetLinks& links;
};

std::string cell_record(Place place, int style, const Cell& cell, Shared shared) {
  const std::string start = packed<U16>(place.row, place.column, style);
  switch (cell.kind) {
    case Cell::Kind::Empty: return make_record(Id::Blank, start);
    case Cell::Kind::Text: return make_record(Id::SharedLabel, start + packed<U32>(shared.texts.add(cell.text)));
    case Cell::Kind::Formula: return formula_record(start, compile_formula(cell.text, shared.links));
    case Cell::Kind::Boolean: return make_record(Id::BoolError, start + packed<U8>(cell.number != 0, 0));
    case Cell::Kind::Error: return make_record(Id::BoolError, start + packed<U8>(0x24, 1));  // #NUM!
    default: return make_record(Id::Number, start + packed<double>(cell.number));
  }
}

struct RowRecords {
  std::string row;
  std::map<int, std::string> cells;  ///< Each with the records that follow a formula.
};

/// By the rows that the block moves them to.
std::map<int, RowRecords> sort_body(std::string_view body, const Block& block) {
  std::map<int, RowRecords> rows;
  std::string* last = nullptr;
  while (!body.empty()) {
    const Record record = take_record(body);
    if (follows_formula(record.id)) {
      if (last != nullptr) *last += record.whole;
      continue;
    }
    const int row = block.moved(record.word(0));
    last = record.id == Id::Row ? &rows[row].row : &rows[row].cells[record.word(2)];
    set_field<U16>(last->assign(record.whole), header_size, row);
  }
  return rows;
}

void merge(RowRecords& into, Place place, const NewCell& cell, bool keeps_styles, Shared shared) {
  std::string& record = into.cells[place.column];
  const int old_style = record.empty() ? default_xls_style : field_at<U16>(record, header_size + 4);
  const int style = keeps_styles && !record.empty() ? old_style : cell.style.value_or(old_style);
  if (!record.empty() && cell.value.kind == Cell::Kind::Empty) return set_field<U16>(record, header_size + 4, style);
  for (std::string_view rest = record; !rest.empty();) {
    if (const Id id = take_record(rest).id; follows_formula(id) && id != Id::FormulaText) refuse_overwrite(place);
  }
  record = cell_record(place, style, cell.value, shared);
}

/// Returns the number of columns.
int append_row(std::string& body, int index, RowRecords& records, int height) {
  const int columns = records.cells.empty() ? 0 : records.cells.rbegin()->first + 1;
  if (records.row.empty())
    records.row = make_record(Id::Row, packed<U16>(index, 0, 0, 255, 0, 0, 0x100, default_xls_style));
  set_field<U16>(records.row, header_size + 2, 0);
  set_field<U16>(records.row, header_size + 4, columns);
  if (height > 0) {
    set_field<U16>(records.row, header_size + 6, height);
    set_field<U16>(records.row, header_size + 12, field_at<U16>(records.row, header_size + 12) | 0x40);
  }
  body += records.row;
  for (const auto& [column, record] : records.cells) body += record;
  return columns;
}

void move_merged_cells(Records& tail, const Block& block) {
  for (std::string* merged : tail.select(Id::MergedCells)) {
    for (std::size_t at = header_size + 2; at + 8 <= merged->size(); at += 8) {
      for (const std::size_t row : {at, at + 2}) set_field<U16>(*merged, row, block.moved(field_at<U16>(*merged, row)));
    }
  }
}

/// They replace the links that their cells had.
void add_links(Records& tail, const std::vector<std::string>& links) {
  std::set<std::uint64_t> ranges;
  for (const std::string& link : links) ranges.insert(field_at<std::uint64_t>(link, header_size));
  std::erase_if(tail.all, [&](const std::string& record) {
    const Id id = field_at<Id>(record, 0);
    return (id == Id::Link || id == Id::LinkTip) &&
           ranges.contains(field_at<std::uint64_t>(record, header_size + (id == Id::Link ? 0 : 2)));
  });
  tail.all.insert(tail.find_any({Id::Link, Id::Validations, Id::CodeName, Id::Eof}), links.begin(), links.end());
}

}

Records::Iterator Records::find(Id id) { return std::find_if(all.begin(), all.end(), of_kind(id)); }

Records::Iterator Records::find_any(std::initializer_list<Id> ids) {
  auto first = all.end();
  for (const Id id : ids) first = std::min(first, find(id));
  return first;
}

std::vector<std::string*> Records::select(Id id) {
  std::vector<std::string*> found;
  for (std::string& record : all) {
    if (of_kind(id)(record)) found.push_back(&record);
  }
  return found;
}

std::string& Records::first(Id id) {
  if (!has(id)) fail(ErrorKind::Io, "the workbook is damaged: it lacks a record of type {:#x}", static_cast<U16>(id));
  return *find(id);
}

void Records::add(std::string record, Id before) {
  const auto last = std::find_if(all.rbegin(), all.rend(), of_kind(field_at<Id>(record, 0)));
  all.insert(last != all.rend() ? last.base() : find(before), std::move(record));
}

void Records::erase(Id id) { std::erase_if(all, of_kind(id)); }

SharedTexts::SharedTexts(std::string_view old_record) : records_(old_record) {
  const Record record = take_record(old_record);
  uses_ = field_at<U32>(record.data, 0);
  for (TextReader texts(record, 8); !texts.at_end(); ++count_) texts.unicode(2);
  for (std::size_t at = 0; at < records_.size(); at += header_size + field_at<U16>(records_, at + 2)) last_record_ = at;
}

void SharedTexts::continue_record() {
  set_field<U16>(records_, last_record_ + 2, records_.size() - last_record_ - header_size);
  last_record_ = records_.size();
  records_ += make_record(Id::Continue, "");
}

U32 SharedTexts::add(std::string_view text) {
  ++uses_;
  const auto [place, is_new] = numbers_.try_emplace(std::string(text), count_);
  if (!is_new) return place->second;
  const std::string encoded = unicode_text(text, 2);
  const auto room = [this] {
    return largest_record - std::min(largest_record, records_.size() - last_record_ - header_size);
  };
  if (room() < 8) continue_record();
  records_.append(encoded, 0, 3);
  const bool is_wide = encoded[2] != 0;
  for (std::size_t at = 3;;) {
    std::size_t size = std::min(encoded.size() - at, is_wide ? room() & ~std::size_t{1} : room());
    // Readers that decode each record alone need whole surrogate pairs.
    if (is_wide && size >= 2 && (field_at<U16>(encoded, at + size - 2) & 0xFC00) == 0xD800) size -= 2;
    records_.append(encoded, at, size);
    at += size;
    if (at == encoded.size()) return count_++;
    continue_record();
    records_ += encoded[2];
  }
}

std::string SharedTexts::records() const {
  std::string records = records_;
  set_field<U16>(records, last_record_ + 2, records.size() - last_record_ - header_size);
  set_field<U32>(records, header_size, uses_);
  set_field<U32>(records, header_size + 4, count_);
  return records;
}

XlsSheet::XlsSheet()
    : head{{make_record(Id::Bof, packed<U16>(biff8, 0x10, 0x0DBB, 0x07CC, 0, 0, 6, 0)),
            make_record(Id::DefaultColumnWidth, packed<U16>(8)), dimensions(0, 0)}},
      tail{{make_record(Id::Window2, packed<U16>(0xB6, 0, 0, 64, 0, 0, 0, 0, 0)), make_record(Id::Eof, "")}} {}

XlsSheet::XlsSheet(std::string_view stream, const Record& listing)
    : name(TextReader(listing, 6).unicode(1)), state(listing.word(4)) {
  bool is_in_head = true;
  for (Substream records(stream, field_at<U32>(listing.data, 0)); const auto record = records.next();) {
    const Id id = record->id;
    if (id == Id::Index || id == Id::DbCell) continue;
    if (state > 0xFF || !(holds_cells(id) || follows_formula(id) || id == Id::Row)) {
      is_in_head = is_in_head && (state > 0xFF || (id != Id::Window2 && id != Id::Eof));
      (is_in_head ? head : tail).all.emplace_back(record->whole);
      is_in_head = is_in_head && id != Id::Dimensions;
    } else if (id == Id::MulRk || id == Id::MulBlank) {
      body += single_cells(*record);
    } else {
      body += record->whole;
    }
  }
}

bool XlsSheet::holds(Id id) const {
  for (std::string_view rest = body; !rest.empty();) {
    if (take_record(rest).id == id) return true;
  }
  return std::any_of(tail.all.begin(), tail.all.end(), of_kind(id));
}

int XlsSheet::used_rows(bool needs_cell) const {
  int used = 0;
  for (std::string_view rest = body; !rest.empty();) {
    const Record record = take_record(rest);
    if (holds_cells(record.id) || (record.id == Id::Row && !needs_cell)) used = std::max(used, record.word(0) + 1);
  }
  return used;
}

void XlsSheet::write(const Block& block, SharedTexts& texts, const SheetLinks& links) {
  std::map<int, RowRecords> old = sort_body(std::exchange(body, {}), block);
  const int end = block.start.row + block.rows;
  const int rows = std::max(block.rows > 0 ? end : 0, old.empty() ? 0 : old.rbegin()->first + 1);
  int columns = 0;
  std::vector<std::string> new_links;
  for (int index = 0; index < rows; ++index) {
    const bool is_written = index >= block.start.row && index < end;
    if (!is_written && !old.contains(index)) continue;
    RowRecords& records = old[index];
    Place place{index, block.start.column};
    for (const NewCell& cell : is_written ? block.next_row() : std::span<const NewCell>()) {
      if (cell.value.kind != Cell::Kind::Empty || cell.style)
        merge(records, place, cell, block.keeps_styles, {texts, links});
      if (!cell.link.empty()) new_links.push_back(link_record(place, cell.link));
      ++place.column;
    }
    columns =
        std::max(columns, append_row(body, index, records, index == block.start.row ? block.first_row_height : 0));
    old.erase(index);
  }
  head.erase(Id::Dimensions);
  head.all.push_back(dimensions(rows, columns));
  move_merged_cells(tail, block);
  add_links(tail, new_links);
}

void XlsSheet::set_width(int column, int width) {
  std::map<int, std::string> records;  // one for each column
  for (const std::string* range : head.select(Id::ColumnInfo)) {
    const int last = std::min<int>(field_at<U16>(*range, header_size + 2), 255);
    for (int one = field_at<U16>(*range, header_size); one <= last; ++one) records[one] = *range;
  }
  records.try_emplace(column, make_record(Id::ColumnInfo, packed<U16>(0, 0, 0, default_xls_style, 2, 0)));
  set_field<U16>(records[column], header_size + 4, width * 256);
  head.erase(Id::ColumnInfo);
  for (auto& [one, record] : records) head.add(record.replace(header_size, 4, packed<U16>(one, one)), Id::Dimensions);
}

void XlsSheet::select(bool is_selected) {
  constexpr int selected_and_shown = 0x600;
  for (std::string* window : tail.select(Id::Window2)) {
    const int others = field_at<U16>(*window, header_size) & ~selected_and_shown;
    set_field<U16>(*window, header_size, is_selected ? others | selected_and_shown : others);
  }
}

void XlsSheet::append_to(std::string& stream) const {
  for (const std::string& record : head.all) stream += record;
  stream += body;
  for (const std::string& record : tail.all) stream += record;
}

}
