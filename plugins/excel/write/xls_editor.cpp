#include <algorithm>

#include "containers/ole.h"
#include "samovar/expr/unicode.h"
#include "write/xls_sheet.h"

namespace samovar::excel {
namespace {

constexpr std::size_t most_styles = 4000;
constexpr std::size_t longest_format = 255;

std::string font_record(const Font& font) {
  return make_record(Id::Font,
                     packed<U16>(font.size * 20, font.is_italic ? 2 : 0, font.colour, font.is_bold ? 700 : 400, 0) +
                         packed<U8>(font.underline, 0, 0, 0) + unicode_text(font.name, 1));
}

bool is_this_book(const std::string* record) { return record->size() == 8 && field_at<U16>(*record, 6) == 0x401; }

std::string style_record(int kind) { return make_record(Id::Xf, packed<U16>(0, 0, kind, 0x20, 0, 0, 0, 0, 0, 0x20C0)); }

Records blank_globals() {
  Records globals{{make_record(Id::Bof, packed<U16>(biff8, 5, 0x0DBB, 0x07CC, 0, 0, 6, 0)),
                   make_record(Id::CodePage, packed<U16>(1200)),
                   make_record(Id::Window1, packed<U16>(360, 270, 14'940, 9150, 0x38, 0, 0, 1, 600))}};
  globals.all.insert(globals.all.end(), 4, font_record({}));
  globals.all.insert(globals.all.end(), default_xls_style, style_record(0xFFF5));
  globals.all.insert(globals.all.end(), {style_record(1), make_record(Id::Style, packed<U16>(0x8000, 0xFF00)),
                                         make_record(Id::BoundSheet, ""), make_record(Id::Eof, "")});
  return globals;
}

class XlsEditor final : public Editor {
 public:
  explicit XlsEditor(std::string file) : file_(std::move(file)) {
    if (file_.empty()) {
      globals_ = blank_globals();
    } else {
      load(read_workbook_stream(file_));
    }
    if (!globals_.has(Id::Strings)) globals_.add(make_record(Id::Strings, packed<U32>(0, 0)), Id::Eof);
  }

  std::vector<std::string> sheet_names() override {
    std::vector<std::string> names;
    for (const XlsSheet& sheet : sheets_) names.push_back(sheet.name);
    return names;
  }

  void make_sheet(std::size_t index, const std::string& name, std::optional<std::size_t> model) override {
    XlsSheet sheet = model ? sheets_[*model] : XlsSheet();
    if (model != index && (sheet.holds(Id::Drawing) || sheet.state > 0xFF)) {
      fail(ErrorKind::Unsupported,
           "copying an xls template sheet that holds pictures, charts or comments is not supported");
    }
    if (model != index) sheet.tail.erase(Id::CodeName);
    sheet.name = name;
    sheet.state = 0;
    sheet.select(field_at<U16>(globals_.first(Id::Window1), active_sheet_at) == index);
    (index == sheets_.size() ? sheets_.emplace_back() : sheets_[index]) = std::move(sheet);
  }

  void hide(std::size_t sheet) override { sheets_[sheet].state |= 1; }

  void activate(std::size_t sheet) override {
    set_field<U16>(globals_.first(Id::Window1), active_sheet_at, sheet);
    for (std::size_t index = 0; index < sheets_.size(); ++index) sheets_[index].select(index == sheet);
  }

  void protect(std::size_t sheet, int password_hash) override {
    Records& head = sheets_[sheet].head;
    const Id before = head.has(Id::DefaultColumnWidth) ? Id::DefaultColumnWidth : Id::Dimensions;
    for (const Id id : {Id::Protect, Id::Password}) {
      head.erase(id);
      head.add(make_record(id, packed<U16>(id == Id::Protect ? 1 : password_hash)), before);
    }
  }

  int used_rows(std::size_t sheet, bool needs_cell) override { return sheets_[sheet].used_rows(needs_cell); }

  std::vector<std::optional<int>> styles_in(std::size_t sheet, int row) override {
    std::vector<std::optional<int>> styles;
    for (std::string_view rest = sheets_[sheet].body; !rest.empty();) {
      const Record record = take_record(rest);
      if (!holds_cells(record.id) || record.word(0) != row) continue;
      styles.resize(std::max<std::size_t>(styles.size(), record.word(2) + 1U));
      styles[record.word(2)] = record.word(4);
    }
    return styles;
  }

  int restyle(std::optional<int> base, const Look& look) override {
    const std::vector<std::string*> styles = globals_.select(Id::Xf);
    const auto model = static_cast<std::size_t>(base.value_or(default_xls_style));
    if (styles.size() >= most_styles) fail(ErrorKind::Data, "an xls workbook holds at most {} styles", most_styles);
    std::string style = base && model < styles.size() ? *styles[model] : style_record(1);
    if (look.font) {
      const std::size_t font = intern(font_record(*look.font));
      set_field<U16>(style, 4, font < 4 ? font : font + 1);  // No font has the number 4.
    }
    if (!look.format.empty()) set_field<U16>(style, 6, format_id(look.format));
    if (look.alignment != 0 || look.rotation != 0)
      set_field<U16>(style, 10, 0x20 | look.alignment | look.rotation << 8);
    set_field<U8>(style, 13, 0xFC);  // All of it applies.
    if (look.fill != 0) style.replace(21, 3, packed<U8>(4) + packed<U16>(0x2080 | look.fill));
    return static_cast<int>(intern(std::move(style)));
  }

  DaySerials serials() override {
    return {globals_.has(Id::Date1904) && field_at<U16>(globals_.first(Id::Date1904), 4) != 0};
  }

  void save(std::size_t sheet, const Block& block, ByteSink& sink) override {
    XlsSheet& target = sheets_[sheet];
    if (target.state > 0xFF) fail(ErrorKind::Data, "the sheet {} is a chart or holds macros", quote(target.name));
    if (block.push > 0 && target.used_rows(false) > block.pushed_row) check_push(target);
    SharedTexts texts(globals_.first(Id::Strings));
    target.write(block, texts, [this](const std::string& name) { return link_to(name); });
    globals_.first(Id::Strings) = texts.records();
    int column = block.start.column;
    for (const int width : block.widths) target.set_width(column++, width);
    for (XlsSheet& one : sheets_) {
      if (one.head.has(Id::Uncalculated) || !one.holds(Id::Formula)) continue;
      one.head.all.insert(one.head.all.begin() + 1, make_record(Id::Uncalculated, packed<U16>(0)));
    }
    write_compound_file(stream(), file_, sink);
  }

 private:
  static constexpr std::size_t active_sheet_at = 14;

  /// One BoundSheet record stays in the globals, to mark the place of all.
  void load(std::string_view stream) {
    for (Substream records(stream, 0); const auto record = records.next();) {
      if (record->id == Id::FilePass) refuse_password();
      if (record->id == Id::Bof && record->word(0) < biff8) {
        fail(ErrorKind::Unsupported, "writing into an Excel 95 workbook is not supported");
      }
      if (record->id == Id::BoundSheet) sheets_.emplace_back(stream, *record);
      const bool is_dropped = record->id == Id::StringIndex || (record->id == Id::BoundSheet && sheets_.size() > 1);
      if (!is_dropped) globals_.all.emplace_back(record->whole);
    }
  }

  /// The record's number among those of its kind, which it joins if it is new.
  std::size_t intern(std::string record) {
    const std::vector<std::string*> known = globals_.select(field_at<Id>(record, 0));
    const auto found = std::find_if(known.begin(), known.end(), [&](const std::string* one) { return *one == record; });
    if (found == known.end()) globals_.add(std::move(record), Id::Xf);
    return static_cast<std::size_t>(found - known.begin());
  }

  int format_id(const std::string& code) {
    if (utf16_length(code) > longest_format) fail(ErrorKind::Invalid, "the format {} is too long", quote(code));
    int id = 164;  // the first that is not built in
    for (const std::string* known : globals_.select(Id::Format)) {
      std::string_view bytes = *known;
      const Record record = take_record(bytes);
      if (TextReader(record, 2).unicode(2) == code) return record.word(0);
      id = std::max(id, record.word(0) + 1);
    }
    globals_.add(make_record(Id::Format, packed<U16>(id) + unicode_text(code, 2)), Id::Xf);
    return id;
  }

  /// Formulas refer to a sheet by its place in a list of links, each of which names a workbook and a run of its sheets.
  int link_to(const std::string& name) {
    const std::optional<std::size_t> sheet = find_sheet(sheet_names(), name);
    if (!sheet) fail(ErrorKind::Data, "a formula refers to the sheet {}, which the workbook lacks", quote(name));
    if (!globals_.has(Id::SheetLinks)) {
      globals_.all.insert(globals_.find_any({Id::Name, Id::DrawingGroup, Id::Strings}),
                          make_record(Id::SheetLinks, packed<U16>(0)));
    }
    const std::vector<std::string*> books = globals_.select(Id::SupportingBook);
    const auto book = std::find_if(books.begin(), books.end(), is_this_book);
    if (book == books.end()) {
      globals_.all.insert(globals_.find(Id::SheetLinks), make_record(Id::SupportingBook, packed<U16>(0, 0x401)));
    }
    const std::string link = packed<U16>(book - books.begin(), *sheet, *sheet);
    std::string& record = globals_.first(Id::SheetLinks);
    const std::string links = record.substr(6);
    if (links.size() + 2 * link.size() > largest_record) fail(ErrorKind::Data, "formulas refer to too many sheets");
    std::size_t at = 0;
    while (at < links.size() && links.compare(at, link.size(), link) != 0) at += link.size();
    if (at >= links.size()) record = make_record(Id::SheetLinks, packed<U16>(at / link.size() + 1) + links + link);
    return static_cast<int>(at / link.size());
  }

  void check_push(const XlsSheet& target) {
    if (globals_.has(Id::Name)) refuse_push("names for ranges");
    if (std::any_of(sheets_.begin(), sheets_.end(), [](auto& one) { return one.holds(Id::Formula); }))
      refuse_push("formulas");
    for (const auto& [id, what] : {std::pair{Id::Note, "comments"},
                                   {Id::Link, "hyperlinks"},
                                   {Id::Bof, "charts"},
                                   {Id::ConditionalFormats, "conditional formats"},
                                   {Id::Validations, "validations"}}) {
      if (target.holds(id)) refuse_push(what);
    }
  }

  void count_sheets() {
    for (std::string* book : globals_.select(Id::SupportingBook)) {
      if (is_this_book(book)) set_field<U16>(*book, 4, sheets_.size());
    }
    for (std::string* record : globals_.select(Id::TabIds)) {
      std::string ids = record->substr(4);
      int highest = 0;
      for (std::size_t at = 0; at + 2 <= ids.size(); at += 2) highest = std::max<int>(highest, field_at<U16>(ids, at));
      while (ids.size() < 2 * sheets_.size()) ids += packed<U16>(++highest);
      *record = make_record(Id::TabIds, ids);
    }
  }

  std::string stream() {
    count_sheets();
    std::string stream;
    std::vector<std::size_t> offset_places;
    const std::string* mark = &globals_.first(Id::BoundSheet);
    for (const std::string& record : globals_.all) {
      if (&record != mark) stream += record;
      for (std::size_t index = 0; &record == mark && index < sheets_.size(); ++index) {
        offset_places.push_back(stream.size() + 4);
        stream +=
            make_record(Id::BoundSheet, packed<U16>(0, 0, sheets_[index].state) + unicode_text(sheets_[index].name, 1));
      }
    }
    for (std::size_t index = 0; index < sheets_.size(); ++index) {
      set_field<U32>(stream, offset_places[index], stream.size());
      sheets_[index].append_to(stream);
    }
    return stream;
  }

  std::string file_;
  Records globals_;
  std::vector<XlsSheet> sheets_;
};

}

std::unique_ptr<Editor> edit_xls(std::string file) { return std::make_unique<XlsEditor>(std::move(file)); }

}
