#include <algorithm>

#include "containers/xml_parts.h"
#include "read/workbook.h"
#include "samovar/sdk/calendar.h"

namespace samovar::excel {
namespace {

constexpr int deepest_nesting = 64;
constexpr std::size_t longest_text = std::size_t{1} << 20;

void check_depth(int depth) {
  if (depth > deepest_nesting) fail(ErrorKind::Io, "the sheet nests elements more than {} deep", deepest_nesting);
}

int repeats(Node element, std::string_view name) { return std::clamp(attribute(element, name).as_int(1), 1, max_rows); }

void append_paragraph(std::string& text, Node parent, int depth) {
  check_depth(depth);
  for (const Node part : parent) {
    const std::string_view name = local_name(part.name());
    if (name == "s") {
      text.append(static_cast<std::size_t>(repeats(part, "c")), ' ');
    } else if (name == "tab" || name == "line-break") {
      text += name == "tab" ? '\t' : '\n';
    } else if (name != "annotation") {
      text += part.value();
      append_paragraph(text, part, depth + 1);
    }
    if (text.size() > longest_text) fail(ErrorKind::Io, "a cell's text passes the limit of 1 MiB");
  }
}

/// "PT08H30M00S" is that time on 1899-12-30, the sheet's day 0.
Cell duration(std::string_view text) {
  double millis = 0;
  std::size_t at = text.find('T') + 1;
  for (const auto& [sign, unit] :
       {std::pair{'H', millis_per_hour}, {'M', millis_per_minute}, {'S', millis_per_second}}) {
    const std::size_t end = text.find(sign, at);
    if (end == std::string_view::npos) continue;
    millis += stored_number(text.substr(at, end - at)).number * static_cast<double>(unit);
    at = end + 1;
  }
  const double days = (text.starts_with('-') ? -millis : millis) / millis_per_day;
  Cell time = DaySerials{.from_1904 = true}.date(days);
  if (time.kind == Cell::Kind::Date)
    time.number -= static_cast<double>((day_of(1904, 1, 1) - day_of(1899, 12, 30)) * millis_per_day);
  return time;
}

class OdsReader final : public Workbook {
 public:
  explicit OdsReader(const ZipReader& zip) {
    if (const std::string manifest = "META-INF/manifest.xml"; zip.has(manifest)) {
      load_part(zip, manifest, content_);
      if (!content_.find_node([](Node one) { return local_name(one.name()) == "encryption-data"; }).empty()) {
        refuse_password();
      }
    }
    load_part(zip, "content.xml", content_);
    const Node body = child(child(content_.document_element(), "body"), "spreadsheet");
    if (body.empty()) fail(ErrorKind::Io, "the file is an OpenDocument, but not a spreadsheet");
    for (const Node table : body) {
      if (local_name(table.name()) == "table") tables_.push_back(table);
    }
  }

  std::vector<std::string> sheet_names() override {
    std::vector<std::string> names;
    for (const Node table : tables_) names.emplace_back(stored_text(attribute(table, "name").value()).text);
    return names;
  }

  void read(std::size_t sheet, const Visit& visit) override {
    row_.index = -1;
    read_rows(tables_[sheet], visit, 0);
  }

 private:
  bool read_rows(Node group, const Visit& visit, int depth) {
    check_depth(depth);
    for (const Node part : group) {
      const std::string_view name = local_name(part.name());
      if (name == "table-row" && !read_row(part, visit)) return false;
      const bool is_group = name == "table-rows" || name == "table-header-rows" || name == "table-row-group";
      if (is_group && !read_rows(part, visit, depth + 1)) return false;
    }
    return true;
  }

  bool read_row(Node element, const Visit& visit) {
    read_cells(element);
    const int last = std::min(row_.index + repeats(element, "number-rows-repeated"), max_rows);
    if (row_.cells.empty()) {  // Sheets are padded with empty rows to their full height.
      row_.index = last;
      return true;
    }
    if (last >= max_rows) fail(ErrorKind::Io, "the sheet has more than {} rows", max_rows);
    while (row_.index < last) {
      ++row_.index;
      if (!visit(row_)) return false;
    }
    return true;
  }

  void read_cells(Node element) {
    row_.cells.clear();
    texts_.clear();
    int column = 0;
    for (const Node cell : element) {
      if (!local_name(cell.name()).ends_with("table-cell")) continue;
      const int end = std::min(column + repeats(cell, "number-columns-repeated"), max_columns + 1);
      if (const Cell found = value(cell); found.kind != Cell::Kind::Empty) {
        if (end > max_columns) fail(ErrorKind::Io, "the sheet has more than {} columns", max_columns);
        for (; column < end; ++column) row_.set(column, found);
      }
      column = end;
    }
  }

  Cell value(Node cell) {
    const std::string_view type = attribute(cell, "value-type").value();
    if (type.empty() || cell.attribute("calcext:value-type").value() == std::string_view("error")) return {};
    if (type == "boolean") return {Cell::Kind::Boolean, attribute(cell, "boolean-value").as_bool() ? 1.0 : 0.0};
    if (type == "date") return iso_date(attribute(cell, "date-value").value());
    if (type == "time") return duration(attribute(cell, "time-value").value());
    if (type != "string") return type == "void" ? Cell() : stored_number(attribute(cell, "value").value());
    if (const auto stated = attribute(cell, "string-value")) return stored_text(stated.value());
    std::string& text = texts_.emplace_back();
    for (const Node paragraph : cell) {
      if (local_name(paragraph.name()) != "p") continue;
      append_paragraph(text, paragraph, 0);
      text += '\n';
    }
    if (!text.empty()) text.pop_back();
    return stored_text(text);
  }

  pugi::xml_document content_;
  std::vector<Node> tables_;
  SheetRow row_;
  std::deque<std::string> texts_;
};

}

std::unique_ptr<Workbook> read_ods(const ZipReader& zip) { return std::make_unique<OdsReader>(zip); }

}
