#pragma once

#include <memory>
#include <string>

#include "samovar/sdk/context.h"
#include "samovar/sdk/gather.h"

namespace samovar::grouped {

enum class Algorithm {
  Levenshtein,
  DamerauLevenshtein,
  NeedlemanWunsch,
  Jaro,
  JaroWinkler,
  PairSimilarity,
  Metaphone,
  DoubleMetaphone,
  Soundex,
  RefinedSoundex,
};

/// Integer for a distance, Number for a similarity and String for a phonetic code.
Type measure_type(Algorithm algorithm);

struct MatchRule {
  Algorithm algorithm = Algorithm::Levenshtein;
  bool case_sensitive = false;  ///< For the distances.
  double least = 0;             ///< The limits of a distance or similarity.
  double most = 0;
  bool closest_only = false;  ///< A phonetic algorithm always gives one match.
};

struct Matches {
  std::vector<Selection> candidates;  ///< For each text, in the order of the candidates.
  Column measures;                    ///< Of the closest match, or null.
};

/// Finds the candidates that resemble a text.
class FuzzyMatcher {
 public:
  virtual ~FuzzyMatcher() = default;
  /// Null matches nothing. A text that cannot be encoded is reported under `field`.
  virtual Matches match(const Column& texts, const std::string& field, RowErrors& errors) const = 0;
};

/// `candidates` is a String column, read from `field`.
std::unique_ptr<FuzzyMatcher> make_matcher(const MatchRule& rule, const Column& candidates, const std::string& field,
                                           Context& context);

}
