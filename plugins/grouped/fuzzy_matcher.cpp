#include "fuzzy_matcher.h"

#include <cstdlib>

#include "samovar/expr/similarity.h"
#include "samovar/expr/text.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/key_table.h"
#include "samovar/sdk/tasks.h"

namespace samovar::grouped {
namespace {

using enum Algorithm;

/// Measures a text against every candidate.
class MeasuringMatcher final : public FuzzyMatcher {
 public:
  MeasuringMatcher(const MatchRule& rule, const Column& candidates, Context& context)
      : rule_(rule),
        is_distance_(measure_type(rule.algorithm) == Type::Integer),
        context_(context),
        candidates_(units_of(candidates)) {}

  Matches match(const Column& texts, const std::string& /*field*/, RowErrors& /*errors*/) const override {
    Selection distinct;
    const Selection ids = KeyTable().insert(texts.cells<Text>(), &distinct);
    const std::vector<std::u16string> units = units_of(gather(texts, distinct));
    std::vector<Selection> found_for(units.size());
    std::vector<double> best(units.size());
    context_.pool().for_each(units.size(), [&](std::size_t id) {
      context_.check_stop();
      best[id] = scan(units[id], found_for[id]);
    });
    std::vector<Selection> found;
    ColumnBuilder measures(measure_type(rule_.algorithm));
    for (const std::uint32_t id : ids) {
      found.push_back(texts.is_null(found.size()) ? Selection() : found_for[id]);
      if (found.back().empty()) {
        measures.append_null();
      } else {
        measures.append(is_distance_ ? Value(static_cast<std::int64_t>(best[id])) : Value(best[id]));
      }
    }
    return {std::move(found), measures.finish()};
  }

 private:
  std::vector<std::u16string> units_of(Column texts) const {
    if (rule_.algorithm == PairSimilarity) {
      texts = upper_case(texts, context_.conventions());
    } else if (!is_distance_ || !rule_.case_sensitive) {
      texts = lower_case(texts, context_.conventions());
    }
    std::vector<std::u16string> units;
    for (const Text& text : texts.cells<Text>()) units.push_back(to_utf16(text.view()));
    return units;
  }

  double measure(std::u16string_view candidate, std::u16string_view text) const {
    switch (rule_.algorithm) {
      case Levenshtein: return static_cast<double>(levenshtein_distance(candidate, text));
      case DamerauLevenshtein: return static_cast<double>(damerau_levenshtein_distance(candidate, text));
      case NeedlemanWunsch: return static_cast<double>(-needleman_wunsch_score(candidate, text));
      case Jaro: return fuzzy_jaro_similarity(candidate, text);
      case JaroWinkler: return fuzzy_jaro_winkler_similarity(candidate, text);
      default: return letter_pair_similarity(candidate, text);
    }
  }

  /// Returns the measure of the closest match. Of equally close ones the first wins.
  double scan(std::u16string_view text, Selection& found) const {
    double best = is_distance_ ? rule_.most + 1 : 0;
    for (std::uint32_t i = 0; i < candidates_.size(); ++i) {
      // No distance is below the difference in length.
      if (is_distance_ && static_cast<double>(std::abs(std::ssize(text) - std::ssize(candidates_[i]))) >= best)
        continue;
      const double value = measure(candidates_[i], text);
      if (!(value >= rule_.least && value <= rule_.most)) continue;
      if (!rule_.closest_only) {
        found.push_back(i);
      } else if (is_distance_ ? value < best : value > best || (found.empty() && candidates_[i] == text)) {
        found = {i};
        best = value;
      }
    }
    return best;
  }

  MatchRule rule_;
  bool is_distance_;
  Context& context_;
  std::vector<std::u16string> candidates_;
};

/// Finds the last candidate with the same code.
class PhoneticMatcher final : public FuzzyMatcher {
 public:
  using Encode = std::string (*)(std::string_view);

  PhoneticMatcher(Encode encode, const Column& candidates, const std::string& field) : encode_(encode) {
    RowErrors errors;
    const Selection ids = codes_.insert(phonetic_codes(candidates, encode, field, errors).cells<Text>());
    errors.throw_first();
    candidate_of_.resize(codes_.size());
    for (std::uint32_t row = 0; row < ids.size(); ++row) candidate_of_[ids[row]] = row;
  }

  Matches match(const Column& texts, const std::string& field, RowErrors& errors) const override {
    const Column codes = phonetic_codes(texts, encode_, field, errors);
    const Selection ids = codes_.find(codes.cells<Text>());
    std::vector<Selection> found(texts.size());
    Selection matched(texts.size(), no_row);
    for (std::uint32_t row = 0; row < ids.size(); ++row) {
      if (ids[row] == no_row || codes.is_null(row)) continue;
      found[row] = {candidate_of_[ids[row]]};
      matched[row] = row;
    }
    return {std::move(found), gather(codes, matched)};
  }

 private:
  Encode encode_;
  KeyTable codes_;
  Selection candidate_of_;
};

}

Type measure_type(Algorithm algorithm) {
  if (algorithm <= NeedlemanWunsch) return Type::Integer;
  return algorithm <= PairSimilarity ? Type::Number : Type::String;
}

std::unique_ptr<FuzzyMatcher> make_matcher(const MatchRule& rule, const Column& candidates, const std::string& field,
                                           Context& context) {
  switch (rule.algorithm) {
    case Metaphone: return std::make_unique<PhoneticMatcher>(metaphone, candidates, field);
    case DoubleMetaphone: return std::make_unique<PhoneticMatcher>(double_metaphone, candidates, field);
    case Soundex: return std::make_unique<PhoneticMatcher>(soundex, candidates, field);
    case RefinedSoundex: return std::make_unique<PhoneticMatcher>(refined_soundex, candidates, field);
    default: return std::make_unique<MeasuringMatcher>(rule, candidates, context);
  }
}

}
