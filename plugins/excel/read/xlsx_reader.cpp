#include <charconv>

#include "containers/package.h"
#include "read/workbook.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/strings.h"

namespace samovar::excel {
namespace {

constexpr std::size_t most_shared_text = std::size_t{1} << 30;

/// The unit that "_x000D_" at the start of `text` stands for.
std::optional<char16_t> escaped_unit(std::string_view text) {
  unsigned unit = 0;
  if (text.size() < 7 || !text.starts_with("_x") || text[6] != '_') return {};
  if (std::from_chars(&text[2], &text[6], unit, 16).ptr != &text[6]) return {};
  return static_cast<char16_t>(unit);
}

void append_unescaped(std::string& to, std::string_view text) {
  for (std::size_t at = text.find("_x"); at != std::string_view::npos; at = text.find("_x")) {
    to += text.substr(0, at);
    text.remove_prefix(at);
    std::u16string units;
    for (; const auto unit = escaped_unit(text); text.remove_prefix(7)) units += *unit;
    to += units.empty() ? "_" : to_utf8(units);
    if (units.empty()) text.remove_prefix(1);
  }
  to += text;
}

/// Plain text or runs, without phonetic hints.
void append_rich_text(std::string& to, Node holder) {
  for (const Node part : holder) {
    const std::string_view name = local_name(part.name());
    if (name != "t" && name != "r") continue;
    for (const Node piece : name == "t" ? part : child(part, "t")) append_unescaped(to, piece.value());
  }
}

class XlsxReader final : public Workbook {
 public:
  explicit XlsxReader(std::unique_ptr<ZipReader> zip) : package_(std::move(zip)), serials_(package_.serials()) {
    const std::string styles = package_.related(package_.workbook_part(), "/styles");
    if (package_.has(styles)) read_styles(package_.root(styles));
    const std::string texts = package_.related(package_.workbook_part(), "/sharedStrings");
    if (package_.has(texts)) read_shared_texts(texts);
  }

  std::vector<std::string> sheet_names() override {
    std::vector<std::string> names;
    for (const Node sheet : package_.sheets()) {
      append_unescaped(names.emplace_back(), stored_text(sheet.attribute("name").value()).text);
    }
    return names;
  }

  void read(std::size_t sheet, const Visit& visit) override {
    const std::string part = package_.sheet_part(package_.sheets()[sheet]);
    if (part.find("chartsheets/") != std::string::npos || part.find("dialogsheets/") != std::string::npos) return;
    ItemStream rows(package_.open(part), part, "sheetData", "row");
    SheetRow row;
    while (const Node element = rows.next()) {
      row.index = row_index(element, row.index);
      row.progress = rows.progress();
      read_cells(element, row);
      if (!visit(row)) return;
    }
  }

 private:
  void read_styles(Node styles) {
    std::map<int, std::string_view> codes;
    for (const Node format : child(styles, "numFmts")) {
      codes[format.attribute("numFmtId").as_int(-1)] = format.attribute("formatCode").value();
    }
    for (const Node style : child(styles, "cellXfs")) {
      const int format = style.attribute("numFmtId").as_int();
      if (style.type() == pugi::node_element) is_date_.push_back(is_date_format(format, codes[format]));
    }
  }

  void read_shared_texts(const std::string& part) {
    ItemStream items(package_.open(part), part, "sst", "si");
    shared_.reserve(std::min<std::size_t>(package_.size(part), most_shared_text));  // Untouched pages cost nothing.
    while (const Node item = items.next()) {
      append_rich_text(shared_, item);
      stored_text(std::string_view(shared_).substr(starts_.back()));
      starts_.push_back(static_cast<std::uint32_t>(shared_.size()));
      if (shared_.size() + 4 * starts_.size() > most_shared_text) {
        fail(ErrorKind::Io, "the workbook's shared texts pass the limit of 1 GiB");
      }
    }
  }

  void read_cells(Node element, SheetRow& row) {
    row.cells.clear();
    used_texts_ = 0;
    int column = -1;
    for (Node cell = element.first_child(); !cell.empty(); cell = cell.next_sibling()) {
      if (local_name(cell.name()) != "c") continue;
      column = column_index(cell, column);
      try {
        row.set(column, value(cell));
      } catch (const Error& error) {
        fail(error.kind(), "cell {}: {}", place_name({row.index, column}), error.cause());
      }
    }
  }

  std::string& spare_text() {
    if (used_texts_ == texts_.size()) texts_.emplace_back();
    return texts_[used_texts_++].erase();
  }

  Cell value(Node cell) {
    const std::string_view type = cell.attribute("t").value();
    if (const Node holder = type == "inlineStr" ? child(cell, "is") : Node()) {
      std::string& text = spare_text();
      append_rich_text(text, holder);
      return stored_text(text);
    }
    const std::string_view stored = child(cell, "v").child_value();
    if (type == "str" || type == "inlineStr") {
      std::string& text = spare_text();
      append_unescaped(text, stored);
      return stored_text(text);
    }
    if (stored.empty() || type == "e") return {};
    if (type == "s") return shared_text(stored);
    if (type == "b") return {Cell::Kind::Boolean, stored == "1" || stored == "true" ? 1.0 : 0.0};
    if (type == "d") return iso_date(stored);
    const Cell number = stored_number(stored);
    const std::size_t style = cell.attribute("s").as_uint();
    return style < is_date_.size() && is_date_[style] ? serials_.date(number.number) : number;
  }

  Cell shared_text(std::string_view number) const {
    const auto index = static_cast<std::size_t>(parse_integer(strip(number)).value_or(-1));
    if (index >= starts_.size() - 1) fail(ErrorKind::Io, "the workbook lacks the shared text {}", quote(number));
    return {Cell::Kind::Text, 0, std::string_view(shared_).substr(starts_[index], starts_[index + 1] - starts_[index])};
  }

  Package package_;
  DaySerials serials_;
  std::vector<bool> is_date_;  ///< By style.
  std::string shared_;
  std::deque<std::uint32_t> starts_{0};
  std::deque<std::string> texts_;  ///< Those of the current row, and spare ones.
  std::size_t used_texts_ = 0;
};

}

std::unique_ptr<Workbook> read_xlsx(std::unique_ptr<ZipReader> zip) {
  return std::make_unique<XlsxReader>(std::move(zip));
}

}
