#include "columns.h"
#include "fuzzy_matcher.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"

namespace samovar::grouped {
namespace {

struct FuzzySettings {
  struct Returned {
    std::string field;
    std::string rename;

    void declare(Options& options) {
      options.add("name", field, "A field of the matched row to return.");
      options.add("rename", rename, "Its new name, if any.");
    }
  };
  InfoStep from;
  VarText lookup_field;
  VarText main_field;
  MatchRule rule;
  VarText least;
  VarText most;
  VarText separator;
  VarText match_field;
  VarText measure_field;
  std::vector<Returned> returned;

  void declare(Options& options) {
    using enum Algorithm;
    options.add("from", from, "The step that gives the candidates.");
    options.add("lookupfield", lookup_field, "The field that holds a candidate.");
    options.add("mainstreamfield", main_field, "The field to find a match for.");
    options.choice("algorithm", rule.algorithm,
                   {{"levenshtein", Levenshtein},
                    {"dameraulevenshtein", DamerauLevenshtein},
                    {"needlemanwunsch", NeedlemanWunsch},
                    {"jaro", Jaro},
                    {"jarowinkler", JaroWinkler},
                    {"pairsimilarity", PairSimilarity},
                    {"metaphone", Metaphone},
                    {"doublemataphone", DoubleMetaphone},
                    {"soundex", Soundex},
                    {"refinedsoundex", RefinedSoundex}},
                   "How to compare.");
    options.add("caseSensitive", rule.case_sensitive, "Case counts in a distance.");
    options.add("closervalue", rule.closest_only, "Return the closest match, not all within the limits.");
    options.add("minimalValue", least, "The least distance or similarity; by default 0.");
    options.add("maximalValue", most, "The greatest distance, by default 5, or similarity, by default 1.");
    options.add("separator", separator, "What joins several matches.");
    options.add("outputmatchfield", match_field, "The new field for the match.");
    options.add("outputvaluefield", measure_field, "The new field for the measure of the closest match, if any.");
    options.list("lookup/value", returned, "More fields to add when there is one match for a row.");
  }
};

class FuzzyMatch final : public WithSettings<FuzzySettings> {
 public:
  FuzzyMatch(const Settings& settings, StepContext& context)
      : WithSettings(settings, context),
        rule_(settings.rule),
        one_match_(rule_.closest_only || measure_type(rule_.algorithm) == Type::String),
        measure_field_(rule_.closest_only ? context.expand(settings.measure_field) : ""),
        separator_(context.expand(settings.separator)) {
    if (settings.main_field.raw.empty()) fail(ErrorKind::Invalid, "mainstreamfield is empty");
    if (settings.lookup_field.raw.empty()) fail(ErrorKind::Invalid, "lookupfield is empty");
    if (context.expand(settings.match_field).empty()) fail(ErrorKind::Invalid, "outputmatchfield is empty");
    rule_.least = limit(settings.least, 0);
    rule_.most = limit(settings.most, measure_type(rule_.algorithm) == Type::Integer ? 5 : 1);
  }
  static constexpr StepTraits traits{.title = "Fuzzy match",
                                     .summary = "Finds the texts of another stream that resemble a field.",
                                     .error_code = "FuzzyMatch001"};

  std::optional<RowMeta> bind(Binding& binding) override {
    const RowMeta& lookup = binding.info(settings().from);
    RowMeta output = binding.input();
    subject_ = output.index_of(context().expand(settings().main_field));
    subject_text_.emplace(output[subject_], conventions());
    output.add({.name = context().expand(settings().match_field)});
    if (const Type type = measure_type(rule_.algorithm); !measure_field_.empty()) {
      output.add(plain_field(measure_field_, type, conventions(), type == Type::Integer ? 10 : -1));
    }
    kept_ = {lookup.index_of(context().expand(settings().lookup_field))};
    for (std::size_t i = 0; one_match_ && i < settings().returned.size(); ++i) {
      const auto& returned = settings().returned[i];
      kept_.push_back(lookup.index_of(returned.field));
      output.add(derived_field(lookup[kept_.back()], returned.rename.empty() ? returned.field : returned.rename));
    }
    return output;
  }

  void run(Streams& streams) override {
    const Batch lookup = read_all(streams.info(settings().from), kept_);
    const Column texts = Formatter(lookup.fields()[0], conventions()).format(lookup.column(0));
    ColumnBuilder never_null(Type::String);
    for (const Text& text : texts.cells<Text>()) never_null.append_text(text.view());
    const Column candidates = never_null.finish();
    const auto matcher = make_matcher(rule_, candidates, lookup.fields()[0].name, context());

    while (const std::optional<Batch> rows = streams.take()) {
      RowErrors errors;
      const Column subjects = subject_text_->format(rows->column(subject_).resolve(errors));
      const Matches matches = matcher->match(subjects, rows->fields()[subject_].name, errors);
      const std::vector<Column> added =
          one_match_ ? single_matches(matches, candidates, lookup) : std::vector{joined_matches(matches, candidates)};
      streams.put_screened(rows->extended(output_layout(), added), *rows, errors);
    }
  }

 private:
  /// As in Kettle, the default also replaces a text that is no number, or no whole number for a distance.
  double limit(const VarText& option, double fallback) const {
    const std::string text = context().expand(option);
    const bool fits = measure_type(rule_.algorithm) != Type::Integer || parse_integer(text);
    return fits ? parse_double(strip(text)).value_or(fallback) : fallback;
  }

  std::vector<Column> single_matches(const Matches& matches, const Column& candidates, const Batch& lookup) const {
    Selection chosen;
    for (const Selection& found : matches.candidates) chosen.push_back(found.empty() ? no_row : found.front());
    std::vector<Column> columns{gather(candidates, chosen)};
    if (!measure_field_.empty()) columns.push_back(matches.measures);
    for (std::size_t i = 1; i < kept_.size(); ++i) columns.push_back(gather(lookup.column(i), chosen));
    return columns;
  }

  Column joined_matches(const Matches& matches, const Column& candidates) const {
    ColumnBuilder joined(Type::String);
    for (const Selection& found : matches.candidates) {
      std::vector<std::string> parts;
      for (const std::uint32_t row : found) parts.emplace_back(candidates.cells<Text>()[row].view());
      joined.append(found.empty() ? Value() : Value(join(parts, separator_)));
    }
    return joined.finish();
  }

  MatchRule rule_;
  bool one_match_;
  std::string measure_field_;
  std::string separator_;
  std::size_t subject_ = 0;
  std::optional<Formatter> subject_text_;
  Indexes kept_;  ///< Of the lookup rows: the candidate, then the returned fields.
};

}

SAMOVAR_STEP("FuzzyMatch", FuzzyMatch);

}
