#include <fmt/compile.h>

#include "write/xlsx_push.h"

namespace samovar::excel {
namespace {

constexpr std::size_t flush_size = std::size_t{128} << 10;
constexpr std::size_t most_links = 65'530;

template <class Number>
void append_number(std::string& xml, Number number) {
  std::array<char, 32> digits{};
  xml.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), number));
}

void append_value(std::string& xml, const Cell& cell) {
  switch (cell.kind) {
    case Cell::Kind::Empty: xml += "/>"; break;
    case Cell::Kind::Boolean: xml += cell.number != 0 ? R"( t="b"><v>1</v></c>)" : R"( t="b"><v>0</v></c>)"; break;
    case Cell::Kind::Error: xml += R"( t="e"><v>#NUM!</v></c>)"; break;
    case Cell::Kind::Formula:
      append_text(xml += "><f>", cell.text);
      xml += "</f></c>";
      break;
    case Cell::Kind::Text: {
      const auto is_space = [](char sign) { return static_cast<unsigned char>(sign) <= ' '; };
      const bool is_spaced = !cell.text.empty() && (is_space(cell.text.front()) || is_space(cell.text.back()));
      xml += is_spaced ? R"( t="inlineStr"><is><t xml:space="preserve">)" : R"( t="inlineStr"><is><t>)";
      append_text(xml, cell.text);
      xml += "</t></is></c>";
      break;
    }
    default: append_number(xml += "><v>", cell.number); xml += "</v></c>";
  }
}

class RowWriter {
 public:
  RowWriter(const Block& block, CellExtras& extras, ByteSink& sink) : block_(block), extras_(extras), sink_(sink) {
    for (int column = 0; column < block.columns; ++column)
      starts_.push_back("<c r=\"" + column_name(block.start.column + column));
  }

  void write(ItemStream& old, ReferenceMover* mover) {
    int row = block_.start.row;
    const int end = row + block_.rows;
    for (int index = -1; const Node element = old.next();) {
      index = row_index(element, index);
      if (mover != nullptr) mover->move_row(element, index);
      const int place = block_.moved(index);
      while (row < std::min(place, end)) write_new(row++);
      write_old(element, place, row == place && row < end ? (++row, block_.next_row()) : std::span<const NewCell>());
    }
    while (row < end) write_new(row++);
    sink_.write(xml_);
  }

 private:
  void end_row() {
    if (xml_.size() < flush_size) return;
    sink_.write(xml_);
    xml_.clear();
  }

  bool has_height(int row) const { return row == block_.start.row && block_.first_row_height > 0; }

  void append_cell(std::string& xml, int row, std::size_t field, const NewCell& cell, int style) {
    append_number(xml += starts_[field], row + 1);
    if (style != 0) append_number(xml += "\" s=\"", style);
    append_value(xml += '"', cell.value);
  }

  void add_extras(int row, std::size_t field, const NewCell& cell) {
    if (!cell.link.empty() || !cell.comment.empty())
      extras_.add({row, block_.start.column + static_cast<int>(field)}, cell);
  }

  void write_new(int row) {
    append_number(xml_ += "<row r=\"", row + 1);
    if (has_height(row)) append_number(xml_ += R"(" customHeight="1" ht=")", block_.first_row_height / 20.0);
    xml_ += "\">";
    const std::span<const NewCell> cells = block_.next_row();
    for (std::size_t field = 0; field < cells.size(); ++field) {
      const NewCell& cell = cells[field];
      if (cell.value.kind != Cell::Kind::Empty || cell.style)
        append_cell(xml_, row, field, cell, cell.style.value_or(0));
      add_extras(row, field, cell);
    }
    xml_ += "</row>";
    end_row();
  }

  void write_old(Node element, int row, std::span<const NewCell> cells) {
    put_attribute(element, "r") = row + 1;
    element.remove_attribute("spans");
    if (has_height(row)) {
      put_attribute(element, "ht") = block_.first_row_height / 20.0;
      put_attribute(element, "customHeight") = 1;
    }
    std::map<int, Node> old_cells;
    int column = -1;
    for (const Node cell : element) {
      if (local_name(cell.name()) != "c") continue;
      column = column_index(cell, column);
      put_attribute(cell, "r") = place_name({row, column}).c_str();
      if (!cells.empty()) old_cells[column] = cell;
    }
    for (std::size_t field = 0; field < cells.size(); ++field) merge(element, old_cells, row, field, cells[field]);
    append_xml(xml_, element);
    end_row();
  }

  void merge(Node element, const std::map<int, Node>& old_cells, int row, std::size_t field, const NewCell& cell) {
    const int column = block_.start.column + static_cast<int>(field);
    const auto next = old_cells.lower_bound(column);
    const Node old = next != old_cells.end() && next->first == column ? next->second : Node();
    const bool keeps_style = !cell.style || (block_.keeps_styles && !old.empty());
    const int style = keeps_style ? old.attribute("s").as_int() : *cell.style;
    add_extras(row, field, cell);
    if (cell.value.kind == Cell::Kind::Empty && !old.empty()) {
      put_attribute(old, "s") = style;
      return;
    }
    if (std::string_view(child(old, "f").attribute("ref").value()).find(':') != std::string_view::npos) {
      refuse_overwrite({row, column});
    }
    std::string xml;
    append_cell(xml, row, field, cell, style);
    pugi::xml_document parsed;
    parse_xml(xml, "of a new cell", parsed);
    const Node added = element.append_copy(parsed.first_child());
    if (next != old_cells.end()) element.insert_move_before(added, next->second);
    element.remove_child(old);
  }

  const Block& block_;
  CellExtras& extras_;
  ByteSink& sink_;
  std::vector<std::string> starts_;  ///< Of each column's cells.
  std::string xml_;
};

}

void write_rows(ItemStream& old, const Block& block, ReferenceMover* mover, CellExtras& extras, ByteSink& sink) {
  RowWriter(block, extras, sink).write(old, mover);
}

CellExtras::CellExtras(Package& package, std::string part, Node frame, bool has_comments)
    : package_(package), part_(std::move(part)), frame_(frame) {
  for (const Node link : child(frame_, "hyperlinks")) old_links_[link.attribute("ref").value()] = link;
  if (!has_comments) return;
  if (!child(frame_, "legacyDrawing").empty()) {
    fail(ErrorKind::Unsupported, "adding comments to a sheet that has comments or controls is not supported");
  }
  comments_part_ = new_part(package_, "xl/comments{}.xml", "spreadsheetml.comments+xml");
  shapes_part_ = new_part(package_, "xl/drawings/vmlDrawing{}.vml", "vmlDrawing");
  relate(package_, part_, "comments", "/" + comments_part_);
  set_link(section(frame_, "legacyDrawing"), relate(package_, part_, "vmlDrawing", "/" + shapes_part_));
}

void CellExtras::add_link(const std::string& place, const std::string& link) {
  if (++links_ > most_links) fail(ErrorKind::Data, "a sheet holds at most {} hyperlinks", most_links);
  Node list = section(frame_, "hyperlinks");
  if (const auto old = old_links_.find(place); old != old_links_.end()) list.remove_child(old->second);
  const Node element = add_child(list, "hyperlink");
  put_attribute(element, "ref") = place.c_str();
  if (link.starts_with('\'')) {
    put_attribute(element, "location") = link.c_str();
    return;
  }
  std::string address;
  for (const char sign : link) {
    const bool is_allowed = static_cast<unsigned char>(sign) > ' ' && sign != '"' && sign != '<' && sign != '>';
    address += is_allowed ? std::string(1, sign) : fmt::format("%{:02X}", int{sign});
  }
  set_link(element, relate(package_, part_, "hyperlink", address));
}

void CellExtras::add(Place place, const NewCell& cell) {
  if (!cell.link.empty()) add_link(place_name(place), std::string(cell.link));
  if (cell.comment.empty()) return;
  const auto [author, is_new] = author_numbers_.emplace(cell.author, author_numbers_.size());
  if (is_new) {
    append_text(authors_ += "<author>", cell.author);
    authors_ += "</author>";
  }
  comments_ += fmt::format(R"(<comment ref="{}" authorId="{}"><text><t xml:space="preserve">)", place_name(place),
                           author->second);
  append_text(comments_, cell.comment);
  comments_ += "</t></text></comment>";
  shapes_ +=
      fmt::format(R"(<v:shape type="#_x0000_t202" style="position:absolute;width:108pt;height:60pt;visibility:hidden" )"
                  R"(fillcolor="#ffffe1"><v:textbox/><x:ClientData ObjectType="Note"><x:Row>{}</x:Row>)"
                  "<x:Column>{}</x:Column></x:ClientData></v:shape>",
                  place.row, place.column);
}

void CellExtras::finish() {
  if (comments_part_.empty()) return;
  package_.put(comments_part_,
               fmt::format(R"(<comments xmlns="{}"><authors>{}</authors><commentList>{}</commentList></comments>)",
                           main_namespace, authors_, comments_));
  package_.put(shapes_part_,
               R"(<xml xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office" )"
               R"(xmlns:x="urn:schemas-microsoft-com:office:excel"><v:shapetype id="_x0000_t202" )"
               R"(coordsize="21600,21600" o:spt="202" path="m,l,21600r21600,l21600,xe"/>)" +
                   shapes_ + "</xml>");
}

}
