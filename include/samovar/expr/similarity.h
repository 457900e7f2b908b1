#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "samovar/column.h"

/// How alike two texts are, by their UTF-16 units (see expr/unicode.h), and how words sound in English.
namespace SAMOVAR_API samovar {

std::int64_t levenshtein_distance(std::u16string_view a, std::u16string_view b);
/// Swapping two neighbours is one edit too.
std::int64_t damerau_levenshtein_distance(std::u16string_view a, std::u16string_view b);
/// Zero or less: the Levenshtein distance without regard to case, negated.
std::int64_t needleman_wunsch_score(std::u16string_view a, std::u16string_view b);

/// From 0 to 1, as the Calculator has them.
double jaro_similarity(std::u16string_view a, std::u16string_view b);
double jaro_winkler_similarity(std::u16string_view a, std::u16string_view b);
/// As Fuzzy match has them, which gives them its texts in lower case. They look for a common character within half
/// the shorter text, and Winkler's bonus is for four characters at most.
double fuzzy_jaro_similarity(std::u16string_view a, std::u16string_view b);
double fuzzy_jaro_winkler_similarity(std::u16string_view a, std::u16string_view b);
/// The share of the pairs of adjacent characters in words that both texts have. Fuzzy match gives it capitals.
double letter_pair_similarity(std::u16string_view a, std::u16string_view b);

/// One of the functions above for each row of two String columns: an Integer or a Number, null if either text is.
Column measure_texts(const Column& a, const Column& b,
                     std::int64_t (*distance)(std::u16string_view, std::u16string_view));
Column measure_texts(const Column& a, const Column& b, double (*similarity)(std::u16string_view, std::u16string_view));

/// The codes of Apache Commons Codec. Soundex and refined Soundex throw a Data error for a letter outside A to Z.
std::string soundex(std::string_view text);
std::string refined_soundex(std::string_view text);
std::string metaphone(std::string_view text);
/// The primary code.
std::string double_metaphone(std::string_view text);

/// One of those codes for each row of a String column. A failure becomes null and is reported under `field`.
Column phonetic_codes(const Column& texts, std::string (*encode)(std::string_view), const std::string& field,
                      RowErrors& errors);

}
