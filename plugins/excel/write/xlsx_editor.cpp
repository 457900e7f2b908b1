#include <algorithm>
#include <utility>

#include "samovar/sdk/strings.h"
#include "write/xlsx_push.h"

namespace samovar::excel {
namespace {

constexpr const char* types_part = "[Content_Types].xml";
constexpr std::size_t largest_copied_part = std::size_t{256} << 20;

std::map<std::string, std::string> blank_workbook() {
  return {{types_part,
           R"(<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">)"
           R"(<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)"
           R"(<Default Extension="xml" ContentType="application/xml"/><Override PartName="/xl/workbook.xml" )"
           R"(ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/></Types>)"},
          {"_rels/.rels",
           fmt::format(R"(<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">)"
                       R"(<Relationship Id="rId1" Type="{}/officeDocument" Target="xl/workbook.xml"/></Relationships>)",
                       link_namespace)},
          {"xl/workbook.xml",
           fmt::format(R"(<workbook xmlns="{}"><bookViews><workbookView/></bookViews><sheets/></workbook>)",
                       main_namespace)}};
}

std::string blank_styles() {
  return fmt::format(
      R"(<styleSheet xmlns="{}"><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>)"
      R"(<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/>)"
      R"(</fill></fills><borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>)"
      R"(<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>)"
      R"(<cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>)"
      R"(<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>)",
      main_namespace);
}

std::string_view kind_of(Node link) {
  const std::string_view type = link.attribute("Type").value();
  return type.substr(type.rfind('/') + 1);
}

void set_width(Node list, int number, int width) {
  Node column = list.find_child([number](Node one) { return one.attribute("max").as_int() >= number; });
  if (column.empty() || column.attribute("min").as_int() > number) {
    column = column.empty() ? add_child(list, "col") : list.insert_move_before(add_child(list, "col"), column);
  } else {
    if (column.attribute("min").as_int() < number)
      list.insert_copy_before(column, column).attribute("max") = number - 1;
    if (column.attribute("max").as_int() > number) list.insert_copy_after(column, column).attribute("min") = number + 1;
  }
  put_attribute(column, "min") = number;
  put_attribute(column, "max") = number;
  put_attribute(column, "width") = width;
  put_attribute(column, "customWidth") = 1;
}

class XlsxEditor final : public Editor {
 public:
  explicit XlsxEditor(std::unique_ptr<ZipReader> zip, std::map<std::string, std::string> blank)
      : package_(std::move(zip), std::move(blank)),
        styles_part_(package_.related(package_.workbook_part(), "/styles")) {
    if (!styles_part_.empty()) return;
    styles_part_ = new_part(package_, package_.has("xl/styles.xml") ? "xl/styles{}.xml" : "xl/styles.xml",
                            "spreadsheetml.styles+xml");
    package_.put(styles_part_, blank_styles());
    relate(package_, package_.workbook_part(), "styles", target(styles_part_));
  }

  std::vector<std::string> sheet_names() override {
    std::vector<std::string> names;
    for (const Node sheet : package_.sheets()) names.emplace_back(sheet.attribute("name").value());
    return names;
  }

  void make_sheet(std::size_t index, const std::string& name, std::optional<std::size_t> model) override {
    if (index == package_.sheets().size()) add_sheet();
    put_attribute(package_.sheets()[index], "name") = name.c_str();
    package_.sheets()[index].remove_attribute("state");
    if (model == index) return;
    const std::string part = part_of(index);
    package_.remove(Package::relationships_part(part));
    if (!model)
      return package_.put(part, fmt::format(R"(<worksheet xmlns="{}"><sheetData/></worksheet>)", main_namespace));
    copy_part(part_of(*model), part);
    is_copy_ = true;
  }

  void hide(std::size_t sheet) override { put_attribute(package_.sheets()[sheet], "state") = "hidden"; }

  void activate(std::size_t sheet) override {
    const Node views = section(package_.workbook(), "bookViews");
    const Node view =
        child(views, "workbookView").empty() ? add_child(views, "workbookView") : child(views, "workbookView");
    const std::size_t before = view.attribute("activeTab").as_uint();
    put_attribute(view, "activeTab") = sheet;
    // Two selected sheets would be edited as a group.
    if (before == sheet || before >= package_.sheets().size()) return;
    if (const std::string part = part_of(before); package_.size(part) <= largest_copied_part / 16)
      deselect(package_.root(part));
  }

  void protect(std::size_t /*sheet*/, int password_hash) override { password_hash_ = password_hash; }

  int used_rows(std::size_t sheet, bool needs_cell) override {
    int used = 0;
    scan(sheet, [&](int index, Node row) {
      if (!needs_cell || !child(row, "c").empty()) used = index + 1;
      return true;
    });
    return used;
  }

  std::vector<std::optional<int>> styles_in(std::size_t sheet, int row) override {
    std::vector<std::optional<int>> styles;
    scan(sheet, [&](int index, Node element) {
      int column = -1;
      for (const Node cell : index == row ? element : Node()) {
        if (local_name(cell.name()) != "c") continue;
        column = column_index(cell, column);
        styles.resize(std::max(styles.size(), static_cast<std::size_t>(column) + 1));
        styles[static_cast<std::size_t>(column)] = cell.attribute("s").as_int();
      }
      return index < row;
    });
    return styles;
  }

  int restyle(std::optional<int> base, const Look& look) override {
    return add_style(package_.root(styles_part_), base.value_or(0), look);
  }

  DaySerials serials() override { return package_.serials(); }

  void save(std::size_t sheet, const Block& block, ByteSink& sink) override {
    const std::string part = part_of(sheet);
    pugi::xml_document document;
    parse_xml(scan(sheet, [](int, Node) { return true; }), part, document);
    const Node frame = document.document_element();
    ReferenceMover mover(block, sheet_names()[sheet], true);
    const bool pushes = block.push > 0 && used_rows(sheet, false) > block.pushed_row;
    if (pushes) {
      check_push(frame);
      mover.move_ranges(frame);
      move_outer_references(sheet, block);
    }
    prepare(frame, block);
    CellExtras extras(package_, part, frame, block.has_comments);
    ask_for_recalculation();

    ZipWriter zip(sink);
    std::string types;
    append_xml(types, package_.root(types_part));
    zip.add(types_part);  // Programs that tell a file's type look for it first.
    zip.write(types);
    zip.add(part);
    zip.write(halves(frame).first);
    ItemStream old(package_.open(part), part, "sheetData", "row");
    write_rows(old, block, pushes ? &mover : nullptr, extras, zip);
    zip.write(halves(frame).second);
    extras.finish();
    package_.write(zip, {lower_ascii(types_part), lower_ascii(part)});
    zip.finish();
  }

 private:
  std::string part_of(std::size_t sheet) { return package_.sheet_part(package_.sheets()[sheet]); }
  /// As the workbook refers to it.
  std::string target(const std::string& part) const {
    return package_.workbook_part() == "xl/workbook.xml" ? part.substr(3) : "/" + part;
  }

  static void deselect(Node sheet) {
    for (Node view : child(sheet, "sheetViews")) view.remove_attribute("tabSelected");
  }

  /// The XML before and after the rows.
  static std::pair<std::string, std::string> halves(Node frame) {
    constexpr std::string_view mark = "<!--rows-->";
    std::string text;
    append_xml(text, frame);
    return {text.substr(0, text.find(mark)), text.substr(text.find(mark) + mark.size())};
  }

  /// Visits rows while `visit` returns true. Returns the sheet without its rows if it got to the end.
  std::string scan(std::size_t sheet, const std::function<bool(int, Node)>& visit) {
    ItemStream rows(package_.open(part_of(sheet)), part_of(sheet), "sheetData", "row");
    for (int index = -1; const Node row = rows.next();) {
      index = row_index(row, index);
      if (!visit(index, row)) return {};
    }
    return rows.frame();
  }

  void add_sheet() {
    unsigned id = 0;
    for (const Node sheet : package_.sheets()) id = std::max(id, sheet.attribute("sheetId").as_uint());
    const std::string part = new_part(package_, "xl/worksheets/sheet{}.xml", "spreadsheetml.worksheet+xml");
    const Node sheet = add_child(section(package_.workbook(), "sheets"), "sheet");
    put_attribute(sheet, "sheetId") = id + 1;
    set_link(sheet, relate(package_, package_.workbook_part(), "worksheet", target(part)));
  }

  /// A sheet or its drawing. Pictures and printer settings are shared with the model.
  void copy_part(const std::string& from, const std::string& to) {
    package_.put(to, package_.open(from)->read_rest(largest_copied_part, from));
    if (package_.relationships(from).empty()) return;
    std::string links;
    append_xml(links, package_.relationships(from));
    package_.put(Package::relationships_part(to), links);
    for (const Node link : package_.relationships(to)) {
      const std::string_view kind = kind_of(link);
      if (kind.empty() || kind == "hyperlink") continue;
      std::string target = package_.related(from, link.attribute("Id").value());
      if (kind == "drawing" && from.find("drawing") == std::string::npos) {
        const std::string copy = new_part(package_, "xl/drawings/drawing{}.xml", "drawing+xml");
        copy_part(std::exchange(target, copy), copy);
      } else if (kind != "image" && kind != "printerSettings") {
        fail(ErrorKind::Unsupported, "copying a template sheet that holds a part of the kind {} is not supported",
             quote(kind));
      }
      if (link.attribute("TargetMode").empty()) link.attribute("Target") = ("/" + target).c_str();
    }
  }

  void check_push(Node frame) {
    for (std::size_t sheet = 0; sheet < package_.sheets().size(); ++sheet) {
      if (part_of(sheet).find("chartsheets/") != std::string::npos) refuse_push("charts");
    }
    if (!child(frame, "tableParts").empty()) refuse_push("tables");
    if (!child(frame, "legacyDrawing").empty()) refuse_push("comments or controls");
  }

  /// Those of names and of the other sheets, which are loaded only if they have any.
  void move_outer_references(std::size_t sheet, const Block& block) {
    const std::vector<std::string> names = sheet_names();
    ReferenceMover(block, names[sheet], false).move_ranges(child(package_.workbook(), "definedNames"));
    for (std::size_t other = 0; other < names.size(); ++other) {
      if (other == sheet) continue;
      ReferenceMover mover(block, names[sheet], false);
      const std::string frame = scan(other, [&](int, Node row) { return !mover.names_sheet(row); });
      if (!frame.empty() && frame.find('!') == std::string::npos) continue;
      const Node root = package_.root(part_of(other));
      mover.move_ranges(root);
      int index = -1;
      for (const Node row : child(root, "sheetData")) {
        if (local_name(row.name()) == "row") mover.move_row(row, index = row_index(row, index));
      }
    }
  }

  void prepare(Node frame, const Block& block) const {
    if (frame.attribute("xmlns").empty()) put_attribute(frame, "xmlns") = main_namespace;  // New rows have no prefix.
    frame.remove_child(child(frame, "dimension"));
    child(frame, "sheetData").append_child(pugi::node_comment).set_value("rows");
    if (is_copy_) deselect(frame);
    int number = block.start.column;
    for (const int width : block.widths) set_width(section(frame, "cols"), ++number, width);
    if (!password_hash_) return;
    Node protection = section(frame, "sheetProtection");
    protection.remove_attributes();
    put_attribute(protection, "sheet") = 1;
    if (*password_hash_ != 0) put_attribute(protection, "password") = fmt::format("{:04X}", *password_hash_).c_str();
  }

  /// The chain of calculation lists cells that may have changed, and is made anew when it is missing.
  void ask_for_recalculation() {
    put_attribute(section(package_.workbook(), "calcPr"), "fullCalcOnLoad") = 1;
    const std::string chain = package_.related(package_.workbook_part(), "/calcChain");
    if (chain.empty()) return;
    package_.remove(chain);
    Node links = package_.relationships(package_.workbook_part());
    links.remove_child(links.find_child([](Node link) { return kind_of(link) == "calcChain"; }));
    Node types = package_.root(types_part);
    types.remove_child(types.find_child_by_attribute("PartName", ("/" + chain).c_str()));
  }

  Package package_;
  std::string styles_part_;
  std::optional<int> password_hash_;
  bool is_copy_ = false;
};

}

std::unique_ptr<Editor> edit_xlsx(std::unique_ptr<ZipReader> zip) {
  auto blank = zip ? std::map<std::string, std::string>() : blank_workbook();
  return std::make_unique<XlsxEditor>(std::move(zip), std::move(blank));
}

}
