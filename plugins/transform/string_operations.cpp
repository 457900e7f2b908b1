#include <algorithm>

#include "samovar/expr/escape.h"
#include "samovar/expr/text.h"
#include "samovar/sdk/lenient_number.h"
#include "samovar/sdk/strings.h"
#include "samovar/sdk/trim.h"
#include "string_line.h"

namespace samovar {
namespace {

enum class LetterCase { None, Lower, Upper };
enum class Padding { None, Left, Right };
enum class Escape { None, Xml, Cdata, FromXml, Sql, Html, FromHtml };
enum class Digits { None, Only, Remove };
enum class Removal { None, Cr, Lf, CrLf, Tab, Space };

/// The choices of an option, from each value's spellings joined by "|". Spoon has saved codes and, in later versions,
/// the words of its dialog, in the user's language.
template <class Enum>
std::vector<Choice<Enum>> spelt(std::initializer_list<Choice<Enum>> values) {
  std::vector<Choice<Enum>> choices;
  for (const Choice<Enum>& one : values) {
    for (const std::string_view code : split(one.code, '|')) choices.push_back({code, one.value});
  }
  return choices;
}

constexpr std::string_view none = "none|aucun|nessuno|なし|無し|없음";
constexpr std::string_view left = "left|gauche|sinistro|左|왼쪽";
constexpr std::string_view right = "right|droite|destro|右|오른쪽";

const auto trims = spelt<Trim>(
    {{none, Trim::None}, {left, Trim::Left}, {right, Trim::Right}, {"both|les deux|entrambi|両方|양쪽", Trim::Both}});
const auto letter_cases = spelt<LetterCase>({{none, LetterCase::None},
                                             {"lower|minuscule|minuscolo|小文字|소문자", LetterCase::Lower},
                                             {"upper|majuscule|maiuscolo|大文字|대문자", LetterCase::Upper}});
const auto paddings = spelt<Padding>({{none, Padding::None}, {left, Padding::Left}, {right, Padding::Right}});
const auto answers = spelt<bool>({{"no|N|false|否|아니오", false}, {"yes|Y|true|S|O|J|是|예", true}});
const auto escapes = spelt<Escape>({{none, Escape::None},
                                    {"escapexml|Escape XML|Echapper XML|XMLエスケープ", Escape::Xml},
                                    {"cdata|Use CDATA|Utiliser CDATA|Utilizzare CDATA|CDATAを使用", Escape::Cdata},
                                    {"unescapexml|Unescape XML|XMLアンエスケープ", Escape::FromXml},
                                    {"escapesql|Escape SQL|Echapper SQL|SQLエスケープ", Escape::Sql},
                                    {"escapehtml|Escape HTML|Echapper HTML|HTMLエスケープ", Escape::Html},
                                    {"unescapehtml|Unescape HTML|HTMLアンエスケープ", Escape::FromHtml}});
const auto digit_choices = spelt<Digits>({{none, Digits::None},
                                          {"digits_only|only|uniquement|solo", Digits::Only},
                                          {"remove_digits|remove|enlever|rimuovi|제거", Digits::Remove}});
const auto removals =
    spelt<Removal>({{none, Removal::None},
                    {"cr|carriage return (CR)|retour chariot (CR)", Removal::Cr},
                    {"lf|line feed (LF)|fin de ligne (LF)", Removal::Lf},
                    {"crlf|CR+LF|carriage return  & line feed|retour chariot et fin de ligne", Removal::CrLf},
                    {"tab|horizontal tab|tabulation|tab orizzontale", Removal::Tab},
                    {"espace|space|spazio|공백", Removal::Space}});
/// In the order of Removal.
constexpr std::string_view removed_characters[] = {"", "\r", "\n", "\r\n", "\t", " "};

struct OperationLine : StringLine {
  Trim trim = Trim::None;
  LetterCase letter_case = LetterCase::None;
  Padding padding = Padding::None;
  VarText pad_text;
  VarText pad_length;
  bool init_cap = false;
  Escape escape = Escape::None;
  Digits digits = Digits::None;
  Removal removal = Removal::None;

  void declare(Options& options) {
    StringLine::declare(options);
    options.choice("trim_type", trim, trims, "The sides that lose their white space.", "TRIM_TYPE");
    options.choice("lower_upper", letter_case, letter_cases, "The case that letters get.", "LOWER_UPPER");
    options.choice("padding_type", padding, paddings, "The side that is padded.", "PADDING_TYPE");
    options.add("pad_char", pad_text, "The text to pad with.", "PADDING_CHAR");
    options.add("pad_len", pad_length, "The length to pad to.", "PADDING_LENGTH");
    options.choice("init_cap", init_cap, answers, "Whether each word gets a capital and then small letters.",
                   "INIT_CAP");
    options.choice("mask_xml", escape, escapes, "The escapes to add or undo.", "ESCAPE");
    options.choice("digits", digits, digit_choices, "Whether only the digits stay, or only they go.", "DIGITS");
    options.choice("remove_special_characters", removal, removals, "The characters to remove.",
                   "REMOVE_SPECIAL_CHARACTERS");
  }
};

struct StringOperationsSettings {
  std::vector<OperationLine> lines;
  void declare(Options& options) {
    options.list("fields/field", lines,
                 "The fields; each reads the input and takes its operations in the order below.");
  }
};

Column escaped(const Column& texts, Escape escape) {
  switch (escape) {
    case Escape::Xml: return escape_xml(texts);
    case Escape::Cdata: return wrap_in_cdata(texts, false);
    case Escape::FromXml: return unescape_xml(texts);
    case Escape::Sql: return escape_sql(texts);
    case Escape::Html: return escape_html(texts);
    case Escape::FromHtml: return unescape_html(texts);
    default: return texts;
  }
}

class Operations {
 public:
  Operations(const OperationLine& line, const RowMeta& input, RowMeta& output, const Context& context)
      : line_(line),
        conventions_(context.conventions()),
        source_(TextField::of_string(input, line.source, conventions_)),
        target_(line.place(output, source_, {.length = new_string_length}, context)),
        pad_text_(context.expand(line.pad_text)) {
    if (line.padding == Padding::None) return;
    pad_length_ =
        static_cast<int>(std::clamp<std::int64_t>(number_or_zero(line.pad_length, "pad_len", context), 0, INT32_MAX));
    if (target_ == source_.index()) output[target_].length = std::max(output[target_].length, pad_length_);
  }

  void apply(const Batch& input, std::vector<Column>& columns, RowErrors& errors) const {
    Column texts = trim_texts(source_.read(input.columns(), errors), line_.trim);
    if (line_.letter_case == LetterCase::Lower) texts = lower_case(texts, conventions_);
    if (line_.letter_case == LetterCase::Upper) texts = upper_case(texts, conventions_);
    if (line_.padding == Padding::Left) texts = pad_left(texts, pad_text_, pad_length_);
    if (line_.padding == Padding::Right) texts = pad_right(texts, pad_text_, pad_length_);
    if (line_.init_cap) texts = init_cap(texts, conventions_);
    texts = escaped(texts, line_.escape);
    if (line_.digits == Digits::Only) texts = keep_digits(texts);
    if (line_.digits == Digits::Remove) texts = remove_digits(texts);
    if (line_.removal != Removal::None)
      texts = remove_characters(texts, removed_characters[static_cast<int>(line_.removal)]);
    columns[target_] = std::move(texts);
  }

 private:
  const OperationLine& line_;
  const Conventions& conventions_;
  TextField source_;
  std::size_t target_;
  std::string pad_text_;
  int pad_length_ = 0;
};

class StringOperations : public LineStep<StringOperationsSettings, Operations> {
 public:
  static constexpr StepTraits traits{.title = "String operations",
                                     .summary = "Trims, pads, escapes and changes the case of String fields.",
                                     .error_code = "StringOperations001"};
  using LineStep::LineStep;
};

}
}

SAMOVAR_STEP("StringOperations", samovar::StringOperations);
