#include <algorithm>

#include "samovar/expr/unicode.h"
#include "samovar/sdk/strings.h"
#include "write/writing_step.h"

namespace samovar::excel {
namespace {

/// Kettle's words, each with the number that workbooks use.
using Words = std::initializer_list<std::pair<std::string_view, int>>;

/// Injection gives a word's place in the list. Kettle takes an unknown word as the first.
int number_of(const std::string& word, Words words) {
  std::int64_t place = 0;
  for (const auto& [known, number] : words) {
    if (equals_ignoring_case(word, known) || parse_integer(word) == place++) return number;
  }
  return words.begin()->second;
}

int colour_of(const std::string& word) {
  // clang-format off
  return number_of(word, {
      {"none", 0}, {"black", 8}, {"white", 9}, {"red", 10}, {"bright_green", 11}, {"blue", 12}, {"yellow", 13},
      {"pink", 14}, {"turquoise", 15}, {"dark_red", 16}, {"green", 17}, {"dark_blue", 18}, {"dark_yellow", 19},
      {"violet", 20}, {"teal", 21}, {"grey_25pct", 22}, {"grey_50pct", 23}, {"periwinklepct", 24}, {"plum", 25},
      {"ivory", 26}, {"light_turquoise", 27}, {"dark_purple", 28}, {"coral", 29}, {"ocean_blue", 30}, {"ice_blue", 31},
      {"turqoise", 35}, {"sky_blue", 40}, {"light_green", 42}, {"very_light_yellow", 43}, {"pale_blue", 44},
      {"rose", 45}, {"lavender", 46}, {"tan", 47}, {"light_blue", 48}, {"aqua", 49}, {"lime", 50}, {"gold", 51},
      {"light_orange", 52}, {"orange", 53}, {"blue_grey", 54}, {"grey_40pct", 55}, {"dark_teal", 56}, {"sea_green", 57},
      {"dark_green", 58}, {"olive_green", 59}, {"brown", 60}, {"grey_80pct", 63}});
  // clang-format on
}

/// One of Java's masks as a number format.
std::string excel_format(std::string_view mask, bool is_date) {
  std::string code;
  bool is_quoted = false;
  for (std::size_t at = 0; at < mask.size(); ++at) {
    const char sign = mask[at];
    const bool repeats = at > 0 && mask[at - 1] == sign;
    if (sign == '\'') is_quoted = !is_quoted;
    if (sign == '\'' || is_quoted) {
      code += sign == '\'' ? '"' : sign;
    } else if (!is_date) {
      code += sign == 'E' ? "E+" : std::string(1, sign);
    } else if (sign == 'a' || sign == 'E') {
      if (!repeats) code += sign == 'a' ? "AM/PM" : "ddd";
    } else {
      code += sign == 'S' ? "0" : lower_ascii({&sign, 1});
    }
  }
  return code;
}

struct CellLook {
  std::string font;
  VarText size;
  std::string colour;
  std::string background;

  /// `part` is header or row, and `key` the same in capitals.
  void declare(Options& options, const std::string& part, const std::string& key) {
    options.add("custom/" + part + "_font_name", font, "The font: arial, courier, tahoma or times.",
                key + "_FONT_NAME");
    options.add("custom/" + part + "_font_size", size, "The font's size in points, if not 10.", key + "_FONT_SIZE");
    options.add("custom/" + part + "_font_color", colour, "The font's colour.", key + "_FONT_COLOR");
    options.add("custom/" + part + "_background_color", background, "The cells' colour.", key + "_BACKGROUND_COLOR");
  }

  Look look(const Context& context, Font base = {}) const {
    constexpr std::array names{"Arial", "Courier New", "Tahoma", "Times New Roman"};
    base.name = names.at(
        static_cast<std::size_t>(number_of(font, {{"arial", 0}, {"courier", 1}, {"tahoma", 2}, {"times", 3}})));
    base.size =
        static_cast<int>(std::clamp<std::int64_t>(parse_integer(context.expand(size)).value_or(base.size), 1, 409));
    base.colour = std::max(colour_of(colour), base.colour);
    return {.font = base, .fill = colour_of(background)};
  }
};

struct ListedField : OutputField {
  void declare(Options& options) {
    options.add("name", name, "The incoming field.", "NAME");
    declare_idle(options, "type", "TYPE");
    options.add("format", format, "The number or date mask that its cells are shown with.", "FORMAT");
  }
};

struct OutputSettings {
  WritingOptions writing;
  std::vector<ListedField> fields;
  bool appends = false;
  bool leaves_nulls_blank = false;
  CellLook header;
  CellLook rows;
  Font header_font;
  std::string underline;
  std::string orientation;
  std::string alignment;
  VarText header_height;
  VarText image;

  void declare(Options& options) {
    writing.declare(options);
    options.list("fields/field", fields, "The fields to write; all if there are none.");
    options.add("append", appends, "Whether rows are added to an existing workbook.", "APPEND");
    options.add("file/nullisblank", leaves_nulls_blank, "Whether null is an empty cell, not an empty text.",
                "NULL_AS_BLANK");
    declare_idle(options, "template/append", "TEMPLATE_APPEND");
    declare_idle(options, "encoding", "ENCODING");
    declare_idle(options, "file/usetempfiles", "USE_TEMPFILES");
    declare_idle(options, "file/tempdirectory", "TEMPDIR");
    header.declare(options, "header", "HEADER");
    rows.declare(options, "row", "ROW");
    options.add("custom/header_font_bold", header_font.is_bold, "Whether titles are bold.", "HEADER_FONT_BOLD");
    options.add("custom/header_font_italic", header_font.is_italic, "Whether titles are italic.", "HEADER_FONT_ITALIC");
    options.add("custom/header_font_underline", underline, "How titles are underlined.", "HEADER_FONT_UNDERLINE");
    options.add("custom/header_font_orientation", orientation, "How titles are turned.", "HEADER_FONT_ORIENTATION");
    options.add("custom/header_alignment", alignment, "How titles are aligned.", "HEADER_ALIGNMENT");
    options.add("custom/header_row_height", header_height, "The header's height, in twentieths of a point.",
                "HEADER_ROW_HEIGHT");
    options.add("custom/header_image", image, "A picture above the header, which is not supported.", "HEADER_IMAGE");
  }

  Look header_look(const Context& context) const {
    Font font = header_font;
    font.underline = number_of(
        underline, {{"no", 0}, {"single", 1}, {"single_accounting", 0x21}, {"double", 2}, {"double_accounting", 0x22}});
    Look look = header.look(context, font);
    look.alignment =
        number_of(alignment, {{"left", 0}, {"right", 3}, {"center", 2}, {"fill", 4}, {"general", 0}, {"justify", 5}});
    look.rotation = number_of(orientation, {{"horizontal", 0},
                                            {"minus_45", 135},
                                            {"minus_90", 180},
                                            {"plus_45", 45},
                                            {"plus_90", 90},
                                            {"stacked", 255},
                                            {"vertical", 255}});
    return look;
  }
};

class ExcelOutput final : public WritingStep {
 public:
  using Settings = OutputSettings;
  static constexpr StepTraits traits{
      .title = "Microsoft Excel output",
      .summary = "Writes rows to an xls workbook, or to an xlsx one if its name says so.",
      .writes = true};

  ExcelOutput(const Settings& settings, StepContext& context)
      : WritingStep(context, settings.writing, {settings.fields.begin(), settings.fields.end()},
                    {.reuses_file = settings.appends, .writes_booleans_as_text = true}),
        settings_(settings) {
    if (!context.expand(settings.image).empty())
      fail(ErrorKind::Unsupported, "a header image is not supported; put it in a template");
  }

 private:
  static constexpr std::int64_t usual_height = 255;

  /// As in Kettle, a name that no sheet may have is made to fit.
  std::string sheet_name() const {
    const std::string asked = context().expand(settings_.writing.sheet);
    std::string name = asked.empty() ? "Sheet1" : asked.substr(0, utf16_offset(asked, 31));
    std::replace_if(
        name.begin(), name.end(),
        [](char sign) { return std::string_view("\\/?*[]:").find(sign) != std::string_view::npos; }, '@');
    if (name != asked && !asked.empty())
      context().log().warning(fmt::format("the sheet {} is named {}", quote(asked), quote(name)));
    check_sheet_name(name);
    return name;
  }

  Placed place(Editor& editor, Origin origin, Table& table) override {
    const std::string name = sheet_name();
    const std::vector<std::string> names = editor.sheet_names();
    const std::size_t sheet = find_sheet(names, name).value_or(names.size());
    const bool is_made = sheet == names.size();
    const bool copies = settings_.writing.uses_template && !names.empty();
    if (is_made) editor.make_sheet(sheet, name, copies ? std::optional<std::size_t>(0) : std::nullopt);

    // Kettle gives each sheet that it makes a header, whatever the option says.
    const bool has_header =
        table.rows() > 0 && (is_made || (origin == Origin::Template && settings_.writing.has_header));
    TableLook look{has_header, settings_.writing.has_footer, !settings_.leaves_nulls_blank};
    look.title_styles.assign(table.fields().size(), editor.restyle({}, settings_.header_look(context())));
    for (std::size_t field = 0; field < table.fields().size(); ++field) {
      Look cells = settings_.rows.look(context());
      const std::string& mask = table.fields()[field].format;
      if (table.type(field) == Type::Date) cells.format = mask.empty() ? "m/d/yy h:mm" : excel_format(mask, true);
      if (table.type(field) == Type::Number) cells.format = mask.empty() ? "#,###.00" : excel_format(mask, false);
      look.styles.emplace_back(editor.restyle({}, cells));
    }
    Block block = table.block(std::move(look), editor.serials());
    block.start.row = editor.used_rows(sheet, true);
    const std::int64_t height = parse_integer(context().expand(settings_.header_height)).value_or(usual_height);
    if (has_header && height != usual_height)
      block.first_row_height = static_cast<int>(std::clamp<std::int64_t>(height, 0, 8180));
    return {sheet, std::move(block)};
  }

  const Settings& settings_;
};

}

SAMOVAR_STEP("ExcelOutput", ExcelOutput);

}
