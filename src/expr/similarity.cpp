#include "samovar/expr/similarity.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <numeric>
#include <utility>

#include "samovar/expr/unicode.h"
#include "samovar/sdk/locale.h"

namespace samovar {
namespace {

using Units = std::u16string_view;

std::size_t common_prefix(Units a, Units b) {
  return std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
}

/// Myers's method, with Hyyrö's term for swaps: a column of the table is held as the bits of where it rises and falls.
/// `a` has 1 to 64 units, all of them Latin-1.
std::int64_t short_edit_distance(Units a, Units b, bool swaps) {
  std::array<std::uint64_t, 257> places;  // NOLINT(*-member-init): only the part in use is cleared
  const auto places_of = [&](char16_t unit) -> std::uint64_t& { return places[std::min<std::size_t>(unit, 256)]; };
  for (const Units text : {a, b}) {
    for (const char16_t unit : text) places_of(unit) = 0;
  }
  for (std::size_t at = 0; at < a.size(); ++at) places_of(a[at]) |= std::uint64_t{1} << at;

  std::uint64_t rises = UINT64_MAX;
  std::uint64_t falls = 0;
  std::uint64_t level = 0;  // where the diagonal does not rise
  std::uint64_t matches = 0;
  for (const char16_t unit : b) {
    const std::uint64_t earlier_matches = std::exchange(matches, places_of(unit));
    const std::uint64_t swapped = swaps ? (~level & matches) << 1 & earlier_matches : 0;
    level = (((matches & rises) + rises) ^ rises) | matches | falls | swapped;
    const std::uint64_t gains = (falls | ~(level | rises)) << 1 | 1;
    rises = (level & rises) << 1 | ~(level | gains);
    falls = level & gains;
  }
  const std::size_t unused = 64 - a.size();
  return std::ssize(b) + std::popcount(rises << unused) - std::popcount(falls << unused);
}

std::int64_t edit_distance(Units a, Units b, bool swaps) {
  if (!a.empty() && a.size() <= 64 && *std::max_element(a.begin(), a.end()) < 256) {
    return short_edit_distance(a, b, swaps);
  }
  const std::size_t width = b.size() + 1;
  std::vector<std::uint32_t> rows(3 * width);
  std::uint32_t* older = rows.data();
  std::uint32_t* previous = older + width;
  std::uint32_t* current = previous + width;
  std::iota(current, current + width, 0);
  for (std::size_t i = 0; i < a.size(); ++i) {
    std::swap(older, previous);
    std::swap(previous, current);
    current[0] = static_cast<std::uint32_t>(i + 1);
    for (std::size_t j = 0; j < b.size(); ++j) {
      std::uint32_t least = std::min({previous[j + 1] + 1, current[j] + 1, previous[j] + (a[i] == b[j] ? 0 : 1)});
      if (swaps && i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j]) least = std::min(least, older[j - 1] + 1);
      current[j + 1] = least;
    }
  }
  return current[b.size()];
}

/// The characters that two texts share, in the order of each.
struct Common {
  std::u16string in_first;
  std::u16string in_second;
};

/// Pairs each character of `a` with the first free equal one of `b` from `behind` places before it to just short of
/// `ahead` places after it.
Common pair_up(Units a, Units b, std::size_t behind, std::size_t ahead) {
  Common common;
  std::string taken(b.size(), 0);
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = i - std::min(i, behind); j < std::min(i + ahead, b.size()); ++j) {
      if (a[i] != b[j] || taken[j] != 0) continue;
      taken[j] = 1;
      common.in_first += a[i];
      break;
    }
  }
  for (std::size_t j = 0; j < b.size(); ++j) common.in_second.append(static_cast<std::size_t>(taken[j]), b[j]);
  return common;
}

double jaro_score(Units a, Units b, Units common_in_a, Units common_in_b) {
  if (common_in_a.empty() || common_in_a.size() != common_in_b.size()) return 0;
  const int transposed = std::inner_product(common_in_a.begin(), common_in_a.end(), common_in_b.begin(), 0,
                                            std::plus<>(), std::not_equal_to<>()) /
                         2;
  const auto shared = static_cast<double>(common_in_a.size());
  return (shared / static_cast<double>(a.size()) + shared / static_cast<double>(b.size()) +
          (shared - transposed) / shared) /
         3;
}

std::vector<std::uint32_t> sorted_letter_pairs(Units text) {
  constexpr Units blanks = u" \t\n\v\f\r";
  std::vector<std::uint32_t> pairs;
  for (std::size_t at = 0; at + 1 < text.size(); ++at) {
    if (text.substr(at, 2).find_first_of(blanks) == Units::npos)
      pairs.push_back(std::uint32_t{text[at]} << 16 | text[at + 1]);
  }
  std::sort(pairs.begin(), pairs.end());
  return pairs;
}

template <class Cell>
Column measure_rows(Type type, const Column& a, const Column& b, Cell (*measure)(Units, Units)) {
  ColumnBuilder result(type, a.size());
  const auto left = a.cells<Text>();
  const auto right = b.cells<Text>();
  const auto cells = result.cells<Cell>();
  for (std::size_t row = 0; row < cells.size(); ++row) {
    cells[row] = measure(to_utf16(left[row].view()), to_utf16(right[row].view()));
  }
  result.inherit_nulls(a);
  result.inherit_nulls(b);
  return result.finish();
}

}

std::int64_t levenshtein_distance(Units a, Units b) { return edit_distance(a, b, false); }
std::int64_t damerau_levenshtein_distance(Units a, Units b) { return edit_distance(a, b, true); }

std::int64_t needleman_wunsch_score(Units a, Units b) {
  const auto lowered = [](Units text) {
    std::u16string lower(text);
    for (char16_t& unit : lower) unit = static_cast<char16_t>(simple_lower(unit));
    return lower;
  };
  return -levenshtein_distance(lowered(a), lowered(b));
}

double jaro_similarity(Units a, Units b) {
  if (a.size() > b.size()) std::swap(a, b);
  const std::size_t reach = std::max<std::size_t>(b.size() / 2, 1);
  const Common common = pair_up(a, b, reach - 1, reach);
  return jaro_score(a, b, common.in_first, common.in_second);
}

double jaro_winkler_similarity(Units a, Units b) {
  const double jaro = jaro_similarity(a, b);
  if (jaro < 0.7) return jaro;
  const double weight = std::min(0.1, 1 / static_cast<double>(std::max(a.size(), b.size())));
  return jaro + weight * static_cast<double>(common_prefix(a, b)) * (1 - jaro);
}

double fuzzy_jaro_similarity(Units a, Units b) {
  const std::size_t reach = std::min(a.size(), b.size()) / 2 + 1;
  return jaro_score(a, b, pair_up(a, b, reach, reach).in_first, pair_up(b, a, reach, reach).in_first);
}

double fuzzy_jaro_winkler_similarity(Units a, Units b) {
  const double jaro = fuzzy_jaro_similarity(a, b);
  return jaro + static_cast<double>(common_prefix(a.substr(0, 4), b)) * 0.1 * (1 - jaro);
}

double letter_pair_similarity(Units a, Units b) {
  if (a.empty() && b.empty()) return 1;
  const auto left = sorted_letter_pairs(a);
  const auto right = sorted_letter_pairs(b);
  std::vector<std::uint32_t> shared;
  std::set_intersection(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(shared));
  return 2.0 * static_cast<double>(shared.size()) / static_cast<double>(left.size() + right.size());
}

Column measure_texts(const Column& a, const Column& b, std::int64_t (*distance)(Units, Units)) {
  return measure_rows(Type::Integer, a, b, distance);
}

Column measure_texts(const Column& a, const Column& b, double (*similarity)(Units, Units)) {
  return measure_rows(Type::Number, a, b, similarity);
}

}
