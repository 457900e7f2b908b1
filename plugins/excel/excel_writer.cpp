#include <map>

#include "write/writing_step.h"

namespace samovar::excel {
namespace {

struct WriterField {
  OutputField output;
  std::string style_cell;
  std::string title_style_cell;

  void declare(Options& options) {
    options.add("name", output.name, "The incoming field.", "NAME");
    declare_idle(options, "type", "TYPE");
    options.add("title", output.title, "Its title, if not its name.", "TITLE|FIELDTITLE");
    options.add("format", output.format, "The number format of its cells, as Excel spells it.", "FORMAT");
    options.add("styleCell", style_cell, "A cell whose style its cells get, such as B2 or Styles!B2.",
                "STYLE_FROM_CELL|STYLECELL");
    options.add("titleStyleCell", title_style_cell, "A cell whose style its title gets.",
                "HEADERFOOTER_STYLE_FROM_CELL|TITLESTYLE");
    options.add("formula", output.is_formula, "Whether its values are formulas.", "CONTAINS_FORMULA|FORMULA");
    options.add("hyperlinkField", output.link_field, "A field with each cell's link.", "HYPERLINK|HYPERLINKFIELD");
    options.add("commentField", output.comment_field, "A field with each cell's comment; xlsx only.",
                "CELL_COMMENT|CELLCOMMENT");
    options.add("commentAuthorField", output.author_field, "A field with the comment's author.",
                "CELL_COMMENT_AUTHOR|COMMENTAUTHOR");
  }
};

struct WriterSettings {
  WritingOptions writing;
  std::vector<WriterField> fields;
  std::string if_file_exists;
  std::string if_sheet_exists;
  bool activates = false;
  bool copies_sheet = false;
  VarText model_sheet;
  bool hides_model = false;
  VarText start;
  std::string row_method;
  bool keeps_styles = false;
  bool appends = false;
  bool omits_header = false;
  int offset = 0;
  int gap = 0;

  void declare(Options& options) {
    writing.declare(options);
    options.list("fields/field", fields, "The fields to write; all if there are none.");
    options.add("file/if_file_exists", if_file_exists, "With new, an existing file is replaced; else it is reused.",
                "IF_OUTPUT_FILE_EXISTS");
    options.add("file/if_sheet_exists", if_sheet_exists, "With new, an existing sheet is replaced; else it is reused.",
                "IF_SHEET_EXISTS_IN_OUTPUT");
    options.add("makeSheetActive", activates, "Whether the workbook opens at this sheet.", "MAKE_SHEET_ACTIVE");
    options.add("template/sheet_enabled", copies_sheet, "Whether a new sheet starts as a copy of another.",
                "USE_TEMPLATE_FOR_NEW_SHEETS");
    options.add("template/sheetname", model_sheet, "That sheet.", "TEMPLATE_SHEET");
    options.add("template/hidden", hides_model, "Whether that sheet is hidden afterwards.", "HIDE_TEMPLATE_SHEET");
    options.add("startingCell", start, "The first cell to write, if not A1.", "START_WRITING_AT_CELL");
    options.add("rowWritingMethod", row_method, "With push, existing rows move down; else they are overwritten.",
                "WHEN_WRITING_ROWS");
    options.add("leaveExistingStylesUnchanged", keeps_styles, "Whether cells that exist keep their styles.",
                "LEAVE_STYLES_UNCHANGED");
    declare_idle(options, "file/stream_data", "STREAM_XSLX_DATA");
    declare_idle(options, "forceFormulaRecalculation", "FORCE_FORMULA_RECALC");
    options.add("appendLines", appends, "Whether rows go below the last one of a reused sheet.",
                "START_WRITING_AT_SHEET_END");
    options.add("appendOmitHeader", omits_header, "Whether a reused sheet gets no header.", "OMIT_HEADER");
    options.add("appendOffset", offset, "How many rows further down to start in a reused sheet; may be negative.",
                "OFFSET_BY_ROWS");
    options.add("appendEmpty", gap, "How many empty rows to leave first in a reused sheet.",
                "BEGIN_BY_WRITING_EMPTY_LINES");
  }

  std::vector<OutputField> output_fields() const {
    std::vector<OutputField> list;
    for (const WriterField& field : fields) list.push_back(field.output);
    return list;
  }
};

Place cell_named(std::string_view name) {
  const std::optional<Place> place = parse_place(name.substr(name.rfind('!') + 1));
  if (!place) fail(ErrorKind::Invalid, "{} is not the name of a cell, such as B2", quote(name));
  return *place;
}

/// The styles that cells have before anything is written.
class OldStyles {
 public:
  OldStyles(Editor& editor, std::size_t sheet) : editor_(editor), sheet_(sheet) {}

  std::optional<int> at(Place place, std::optional<std::size_t> sheet = {}) {
    const auto [row, is_new] = rows_.try_emplace({sheet.value_or(sheet_), place.row});
    if (is_new) row->second = editor_.styles_in(row->first.first, place.row);
    const auto column = static_cast<std::size_t>(place.column);
    return column < row->second.size() ? row->second[column] : std::nullopt;
  }

  std::optional<int> named(std::string_view reference) {
    if (reference.empty()) return {};
    const std::size_t mark = reference.rfind('!');
    if (mark == std::string_view::npos) return at(cell_named(reference));
    const std::size_t quotes = reference.starts_with('\'') ? 1 : 0;
    const auto sheet = find_sheet(editor_.sheet_names(), reference.substr(quotes, mark - 2 * quotes));
    return sheet ? at(cell_named(reference), sheet) : std::nullopt;
  }

 private:
  Editor& editor_;
  std::size_t sheet_;
  std::map<std::pair<std::size_t, int>, std::vector<std::optional<int>>> rows_;
};

class ExcelWriter final : public WritingStep {
 public:
  using Settings = WriterSettings;
  static constexpr StepTraits traits{.title = "Microsoft Excel writer",
                                     .summary = "Writes rows into a new or an existing xlsx or xls workbook.",
                                     .writes = true};

  ExcelWriter(const Settings& settings, StepContext& context)
      : WritingStep(context, settings.writing, settings.output_fields(),
                    {.reuses_file = settings.if_file_exists != "new", .splits = !settings.appends}),
        settings_(settings),
        name_(context.expand(settings.writing.sheet)) {
    check_sheet_name(name_);
    if (const std::string start = context.expand(settings.start); !start.empty()) start_ = cell_named(start);
    if (std::max(settings.offset, settings.gap) > max_rows)
      fail(ErrorKind::Invalid, "appendOffset or appendEmpty is larger than a sheet");
  }

 private:
  Placed place(Editor& editor, Origin origin, Table& table) override {
    const std::vector<std::string> names = editor.sheet_names();
    const std::size_t sheet = find_sheet(names, name_).value_or(names.size());
    const bool is_made = sheet == names.size() || settings_.if_sheet_exists == "new";
    if (is_made) make_sheet(editor, sheet, origin);
    if (settings_.activates) editor.activate(sheet);

    const bool is_reused = !is_made && origin == Origin::Existing;
    const bool pushes = settings_.row_method == "push";
    const int gap = is_reused ? std::max(settings_.gap, 0) : 0;
    int top = is_reused && settings_.appends ? editor.used_rows(sheet, false) : start_.row;
    if (is_reused) top += settings_.offset;
    if (top < 0) fail(ErrorKind::Data, "the offset {} leads above the sheet's first row", settings_.offset);
    const Place start{pushes && !settings_.appends ? top : top + gap, start_.column};

    TableLook look{settings_.writing.has_header && !(is_reused && settings_.omits_header),
                   settings_.writing.has_footer};
    OldStyles old(editor, sheet);
    for (std::size_t field = 0; field < table.fields().size(); ++field) {
      // As in Kettle, all of a field's cells get the style of the one that its first value lands in.
      const Place first{start.row + static_cast<int>(look.has_header), start.column + static_cast<int>(field)};
      const WriterField listed = settings_.fields.empty() ? WriterField() : settings_.fields[field];
      std::optional<int> style = old.named(listed.style_cell);
      if (!style && !pushes && !settings_.keeps_styles) style = old.at(first);
      look.styles.push_back(restyled(editor, style, listed.output));
      look.title_styles.push_back(old.named(listed.title_style_cell));
    }
    context().count(Counter::Output, static_cast<int>(look.has_header) + static_cast<int>(look.has_footer));
    Block block = table.block(std::move(look), editor.serials());
    block.start = start;
    block.pushed_row = top;
    block.push = pushes ? block.rows + gap : 0;
    block.keeps_styles = settings_.keeps_styles;
    return {sheet, std::move(block)};
  }

  void make_sheet(Editor& editor, std::size_t sheet, Origin origin) const {
    std::optional<std::size_t> model;
    if (settings_.copies_sheet && (origin != Origin::Blank || settings_.if_sheet_exists == "new")) {
      const std::string name = context().expand(settings_.model_sheet);
      model = find_sheet(editor.sheet_names(), name);
      if (!model) fail(ErrorKind::Data, "the workbook has no template sheet {}", quote(name));
    }
    editor.make_sheet(sheet, name_, model);
    if (!model || model == sheet || !settings_.hides_model) return;
    editor.hide(*model);
    editor.activate(sheet);
  }

  static std::optional<int> restyled(Editor& editor, std::optional<int> style, const OutputField& field) {
    Look look{field.format.starts_with("Image") ? "" : field.format};
    if (!field.link_field.empty() && !style)
      look.font = Font{.name = "Calibri", .size = 11, .underline = 1, .colour = 12};
    return look.format.empty() && !look.font ? style : editor.restyle(style, look);
  }

  const Settings& settings_;
  std::string name_;
  Place start_;
};

}

SAMOVAR_STEP("TypeExitExcelWriterStep", ExcelWriter);

}
