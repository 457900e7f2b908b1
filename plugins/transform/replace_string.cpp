#include "samovar/expr/map_text.h"
#include "samovar/expr/search.h"
#include "string_line.h"

namespace samovar {
namespace {

struct ReplaceLine : StringLine {
  bool is_regex = false;
  VarText search;
  VarText replacement;
  bool replace_with_empty = false;
  std::string replacement_field;
  bool whole_word = false;
  bool case_sensitive = false;
  bool unicode = false;

  void declare(Options& options) {
    StringLine::declare(options);
    options.add("use_regex", is_regex, "Whether the search text is a regular expression.", "USE_REGEX");
    options.add("replace_string", search, "The text to search for.", "REPLACE_STRING");
    options.add("replace_by_string", replacement, "The replacement, where $1 is a group and a backslash escapes.",
                "REPLACE_BY");
    options.add("set_empty_string", replace_with_empty, "Whether matches are removed instead.", "EMPTY_STRING");
    options.add("replace_field_by_string", replacement_field, "A field that holds the replacement instead.",
                "REPLACE_WITH_FIELD");
    options.add("whole_word", whole_word, "Whether a match must start and end at a word's edge.", "REPLACE_WHOLE_WORD");
    options.add("case_sensitive", case_sensitive, "Whether capitals differ from small letters.", "CASE_SENSITIVE");
    options.add("is_unicode", unicode, "Whether case and classes such as \\w cover more than ASCII.", "IS_UNICODE");
  }
};

struct ReplaceStringSettings {
  std::vector<ReplaceLine> lines;
  void declare(Options& options) {
    options.list("fields/field", lines, "The replacements; each sees what earlier ones changed in place.");
  }
};

class Replacer {
 public:
  Replacer(const ReplaceLine& line, const RowMeta& input, RowMeta& output, const Context& context)
      : line_(line),
        source_(TextField::of_string(input, line.source, context.conventions())),
        target_(line.place(output, source_, {.encoding = input[source_.index()].encoding}, context)),
        search_(make_search(line, context.expand(line.search))),
        replacement_(search_.matcher().regex(), line.replace_with_empty ? "" : context.expand(line.replacement)) {
    if (!line.replacement_field.empty()) field_.emplace(input, line.replacement_field, context.conventions());
  }

  void apply(const Batch& /*input*/, std::vector<Column>& columns, RowErrors& errors) {
    const Column texts = source_.read(columns, errors);
    columns[target_] = field_ && !line_.replace_with_empty ? replace_by(texts, field_->read(columns, errors), errors)
                                                           : search_.replace_all(texts, replacement_);
  }

 private:
  static TextSearch make_search(const ReplaceLine& line, std::string pattern) {
    if (line.whole_word) pattern = line.is_regex ? "\\b" + pattern + "\\b" : "\\b\\Q" + pattern + "\\E\\b";
    return {pattern,
            {.ignore_case = !line.case_sensitive,
             .unicode_classes = line.unicode,
             .literal = !line.is_regex && !line.whole_word}};
  }

  Column replace_by(const Column& texts, const Column& replacements, RowErrors& errors) {
    Matcher& matcher = search_.matcher();
    std::string out;
    return map_cells(texts, [&](const Text& cell, std::size_t row, ColumnBuilder& result) {
      if (texts.is_null(row)) return cell;
      if (replacements.is_null(row)) {  // replace-string-by-field
        if (matcher.matches(cell.view())) result.set_null(row);
        return cell;
      }
      try {
        out.clear();
        const Replacement replacement(matcher.regex(), replacements.cells<Text>()[row].view());
        if (matcher.replace_all(cell.view(), replacement, out)) return result.arena().text(out);
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::Data) throw;
        errors.add(row, "", fmt::format("field {}: {}", quote(line_.replacement_field), error.cause()));
      }
      return cell;
    });
  }

  const ReplaceLine& line_;
  TextField source_;
  std::size_t target_;
  TextSearch search_;
  Replacement replacement_;
  std::optional<TextField> field_;
};

class ReplaceString : public LineStep<ReplaceStringSettings, Replacer> {
 public:
  static constexpr StepTraits traits{
      .title = "Replace in string",
      .summary = "Replaces text or the matches of a regular expression in String fields.",
      .error_code = "ReplaceString001"};
  using LineStep::LineStep;
};

}
}

SAMOVAR_STEP("ReplaceString", samovar::ReplaceString);
