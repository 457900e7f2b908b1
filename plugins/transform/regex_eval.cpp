#include "parsed_field.h"
#include "samovar/expr/map_text.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/normalizer.h"
#include "samovar/sdk/regex.h"
#include "string_line.h"

namespace samovar {
namespace {

struct GroupField : ParsedField {
  void declare(Options& options) { declare_options(options, false); }
};

struct RegexEvalSettings {
  VarText pattern;
  std::string field;
  VarText result;
  bool expands = false;
  bool captures = false;
  bool replaces = false;
  bool canonical = false;
  RegexFlags flags;
  std::vector<GroupField> groups;

  void declare(Options& options) {
    options.add("script", pattern, "The regular expression, which must match the whole value.");
    options.add("matcher", field, "The field to match.");
    options.add("resultfieldname", result, "A Boolean field that tells whether the value matches.");
    options.add("usevar", expands, "Whether variables in the expression are expanded.");
    options.add("allowcapturegroups", captures, "Whether each group becomes a field.");
    options.add("replacefields", replaces, "Whether results replace the fields that have their names.");
    options.add("canoneq", canonical, "Whether a letter with an accent matches however it is composed.");
    options.add("caseinsensitive", flags.ignore_case, "Whether the case of ASCII letters is ignored.");
    options.add("unicode", flags.unicode_case, "Whether ignoring case covers all letters.");
    options.add("comment", flags.comments, "Whether white space and # comments in the expression are ignored.");
    options.add("dotall", flags.dot_all, "Whether a dot matches line ends too.");
    options.add("multiline", flags.multiline, "Whether ^ and $ match at each line.");
    options.add("unix", flags.unix_lines, "Whether only a line feed ends a line.");
    options.list("fields/field", groups, "One field for each group, in order.");
  }
};

class RegexEval : public WithSettings<RegexEvalSettings, BatchStep> {
 public:
  static constexpr StepTraits traits{
      .title = "Regex evaluation",
      .summary = "Matches a field against a regular expression, and makes fields of its groups.",
      .error_code = "REGEX001"};

  RegexEval(const Settings& settings, StepContext& context)
      : WithSettings(settings, context), matcher_(Regex(pattern(), settings.flags)) {}

  std::optional<RowMeta> bind(Binding& binding) override {
    const RowMeta& input = binding.input();
    RowMeta output = input;
    source_.emplace(input, settings().field, conventions());
    const std::string result = context().expand(settings().result);
    if (result.empty() && !settings().captures) fail(ErrorKind::Invalid, "the result field has no name");
    if (!result.empty()) result_ = place(output, {.name = result, .type = Type::Boolean});
    for (std::size_t group = 0; settings().captures && group < settings().groups.size(); ++group) {
      const GroupField& wanted = settings().groups[group];
      if (wanted.field.name.empty()) continue;
      Capture capture{group + 1, place(output, wanted.field), Parser(wanted.field, conventions(), wanted.rules)};
      if (capture.target < input.size()) {
        const bool same_type = input[capture.target].type == wanted.field.type;
        capture.previous.emplace(same_type ? output : input, wanted.field.name, conventions());
      }
      captures_.push_back(std::move(capture));
    }
    return output;
  }

  Batch transform(const Batch& input, RowErrors& errors) override {
    Column texts = source_->read(input.columns(), errors);
    if (settings().canonical) texts = map_text(texts, [&](auto text, auto& out) { return compose(text, out); });
    std::vector<Column> previous;
    std::vector<ColumnBuilder> groups;
    for (const Capture& capture : captures_) {
      previous.push_back(capture.previous ? capture.previous->read(input.columns(), errors)
                                          : Column::constant(Type::String, {}, input.rows()));
      groups.emplace_back(Type::String, input.rows()).share_buffers(texts);
      groups.back().share_buffers(previous.back());
    }
    std::vector<Column> columns = widened_columns(input, output_layout());
    const Column matched = match(texts, previous, groups, errors);
    if (result_) columns[*result_] = matched;
    for (std::size_t index = 0; index < captures_.size(); ++index) {
      const Column values = captures_[index].parser.parse(groups[index].finish(), errors);
      columns[captures_[index].target] = without_defaults(values, texts, previous[index]);
    }
    for (RowError& error : errors.list()) error.field.clear();
    return {output_layout(), std::move(columns), input.rows()};
  }

 private:
  struct Capture {
    std::size_t group;
    std::size_t target;
    Parser parser;
    std::optional<TextField> previous{};  ///< A replaced field keeps its value where the group has none.
  };

  /// Returns false for a text that has one form only.
  bool compose(std::string_view text, std::string& out) const {
    if (is_ascii(text)) return false;
    conventions().services->get<Normalizer>().append(text, Normalizer::Form::Composed, out);
    return true;
  }

  std::string pattern() const {
    const std::string text = settings().expands ? context().expand(settings().pattern) : settings().pattern.raw;
    std::string composed;
    return settings().canonical && compose(text, composed) ? composed : text;
  }

  std::size_t place(RowMeta& output, ValueMeta field) const {
    const auto existing = settings().replaces ? output.find(field.name) : std::nullopt;
    if (!existing) return output.add(std::move(field));
    field.name = output[*existing].name;
    output[*existing] = std::move(field);
    return *existing;
  }

  bool counts_as_null(const Column& texts, std::size_t row) const {
    return texts.cells<Text>()[row].empty() && (conventions().empty_is_null || texts.is_null(row));
  }

  Column match(const Column& texts, const std::vector<Column>& previous, std::vector<ColumnBuilder>& groups,
               RowErrors& errors) {
    const std::size_t group_count = matcher_.regex().group_count();
    const bool fits = !settings().captures || group_count == settings().groups.size();
    ColumnBuilder matched(Type::Boolean, texts.size());
    for (std::size_t row = 0; row < texts.size(); ++row) {
      const bool tested = !counts_as_null(texts, row);
      if (tested && !fits) {
        errors.add(row, "",
                   fmt::format("the regular expression has {} groups, but {} fields are listed", group_count,
                               settings().groups.size()));
      }
      const bool matches = tested && fits && matcher_.matches(texts.cells<Text>()[row].view());
      matched.cells<bool>()[row] = matches;
      for (std::size_t index = 0; index < groups.size(); ++index) {
        const auto group = matches ? matcher_.group(captures_[index].group) : std::nullopt;
        groups[index].cells<Text>()[row] = group ? Text(*group) : previous[index].cells<Text>()[row];
        if (!group && previous[index].is_null(row)) groups[index].set_null(row);
      }
    }
    return matched.finish();
  }

  /// A null text gets no defaults (regex-eval-capture-groups).
  Column without_defaults(const Column& values, const Column& texts, const Column& previous) const {
    Selection rows(values.size());
    bool changed = false;
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      const bool defaulted = counts_as_null(texts, row) && previous.is_null(row) && !values.is_null(row);
      rows[row] = defaulted ? no_row : row;
      changed = changed || defaulted;
    }
    return changed ? gather(values, rows) : values;
  }

  Matcher matcher_;
  std::optional<TextField> source_;
  std::optional<std::size_t> result_;
  std::vector<Capture> captures_;
};

}
}

SAMOVAR_STEP("RegexEval", samovar::RegexEval);
