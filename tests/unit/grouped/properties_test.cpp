// Each step against a plain reference on seeded rows, whatever the batch size and the memory budget.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <random>
#include <set>

#include "samovar/expr/similarity.h"
#include "samovar/sdk/key_table.h"
#include "step_xml.h"

namespace samovar::test {
namespace {

constexpr const char* fields = "k String, i Integer, n Number, s String";
enum Field { K, I, N, S };

/// Null sorts first.
std::string key_of(const Row& row) { return row[K].is_null() ? "" : row[K].text(); }

struct Setting {
  std::size_t batch_rows;
  std::size_t memory;
  unsigned keys;
};

class GroupedProperty : public testing::TestWithParam<Setting> {
 protected:
  GroupedProperty() : flow_(options()) {}

  static EngineOptions options() {
    EngineOptions options;
    options.batch_rows = GetParam().batch_rows;
    options.memory = GetParam().memory;
    return options;
  }

  Value sometimes_null(const Value& value) { return random_() % 8 == 0 ? Value() : value; }
  /// Some texts fit in their cell and some do not.
  static std::string text(unsigned number) { return std::string(number % 3 * 9, 'x') + std::to_string(number); }

  Rows random_rows(std::size_t count = 1200) {
    Rows rows;
    while (rows.size() < count) {
      const Value key = text(random_() % GetParam().keys);
      rows.push_back({GetParam().keys == 1 ? key : sometimes_null(key),
                      sometimes_null(static_cast<int>(random_() % 2001) - 1000),
                      sometimes_null(static_cast<double>(random_()) / 7), sometimes_null(text(random_() % 40))});
    }
    return rows;
  }

  Rows output(const Rows& input, const std::string& type, const std::string& options) {
    return output_of(with_step(flow_, batch_of(fields, input), type, options));
  }

  std::mt19937 random_{20240601};
  TestFlow flow_;
};

const std::vector<AggregateXml> aggregates{{"COUNT_ANY", ""}, {"COUNT_ALL", "i"},     {"AVERAGE", "i"},
                                           {"SUM", "n"},      {"MIN", "s"},           {"MAX", "i"},
                                           {"FIRST", "s"},    {"LAST", "n"},          {"LAST_INCL_NULL", "s"},
                                           {"MEDIAN", "i"},   {"COUNT_DISTINCT", "s"}};

Row values_of(const Rows& rows, Field field) {
  Row values;
  for (const Row& row : rows) {
    if (!row[field].is_null()) values.push_back(row[field]);
  }
  return values;
}

/// The key and the results of `aggregates`. A median of no values, which is NaN, is null here.
Row reference_summary(const Rows& group, const Value& no_distinct_values) {
  std::vector<std::int64_t> integers;
  std::int64_t total = 0;
  for (const Value& value : values_of(group, I)) total += integers.emplace_back(value.integer());
  std::sort(integers.begin(), integers.end());
  const std::int64_t count = std::ssize(integers);
  const Row numbers = values_of(group, N);
  double sum = 0;
  for (const Value& value : numbers) sum += value.number();
  const Row texts = values_of(group, S);
  std::set<std::string> distinct;
  for (const Value& value : texts) distinct.insert(value.text());
  return {group[0][K],
          std::ssize(group),
          count,
          count == 0 ? Value() : total / count,
          numbers.empty() ? Value() : sum,
          texts.empty() ? Value() : *distinct.begin(),
          count == 0 ? Value() : integers.back(),
          texts.empty() ? Value() : texts.front(),
          numbers.empty() ? Value() : numbers.back(),
          group.back()[S],
          count == 0 ? Value() : static_cast<double>(integers[(count - 1) / 2] + integers[count / 2]) / 2,
          texts.empty() ? no_distinct_values : std::ssize(distinct)};
}

Rows with_nan_as_null(Rows rows) {
  for (Row& row : rows) {
    for (Value& value : row) {
      if (value.type() == Type::Number && std::isnan(value.number())) value = {};
    }
  }
  return rows;
}

Rows sorted(Rows rows) {
  std::stable_sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) { return key_of(a) < key_of(b); });
  return rows;
}

std::vector<Rows> runs_of(const Rows& rows) {
  std::vector<Rows> runs;
  for (const Row& row : rows) {
    if (runs.empty() || key_of(runs.back()[0]) != key_of(row)) runs.emplace_back();
    runs.back().push_back(row);
  }
  return runs;
}

TEST_P(GroupedProperty, MemoryGroupByEqualsTheReference) {
  const Rows input = random_rows();
  Rows expected;
  for (const Rows& group : runs_of(sorted(input))) expected.push_back(reference_summary(group, 0));
  EXPECT_EQ(sorted(with_nan_as_null(output(input, "MemoryGroupBy", grouping({"k"}, aggregates)))), expected);
}

TEST_P(GroupedProperty, MemoryGroupByConcatenatesInRowOrder) {
  const Rows input = random_rows();
  Rows expected;
  for (const Rows& group : runs_of(sorted(input))) {
    std::string joined;
    for (const Value& value : values_of(group, S)) joined += (joined.empty() ? "" : "|") + value.text();
    expected.push_back({group[0][K], joined});
  }
  EXPECT_EQ(sorted(output(input, "MemoryGroupBy", grouping({"k"}, {{"CONCAT_STRING", "s", "|"}}))), expected);
}

TEST_P(GroupedProperty, GroupByEqualsTheReference) {
  const Rows input = sorted(random_rows());
  Rows expected;
  for (const Rows& group : runs_of(input)) expected.push_back(reference_summary(group, {}));
  EXPECT_EQ(with_nan_as_null(output(input, "GroupBy", grouping({"k"}, aggregates))), expected);
}

TEST_P(GroupedProperty, GroupByGivesAllRowsTheirResults) {
  const Rows input = sorted(random_rows());
  Rows expected;
  for (const Rows& group : runs_of(input)) {
    Value sum;
    int line = 0;
    for (Row row : group) {
      if (!row[I].is_null()) sum = row[I].integer() + (sum.is_null() ? 0 : sum.integer());
      row.insert(row.end(), {sum, std::ssize(group), ++line});
      expected.push_back(row);
    }
  }
  const std::string options = tag("all_rows", "Y") + tag("add_linenr", "Y") + tag("linenr_fieldname", "line");
  EXPECT_EQ(output(input, "GroupBy", options + grouping({"k"}, {{"CUM_SUM", "i"}, {"COUNT_ANY", ""}})), expected);
}

TEST_P(GroupedProperty, AnalyticQueryLooksWithinRuns) {
  const Rows input = sorted(random_rows());
  Rows expected;
  for (const Rows& run : runs_of(input)) {
    for (std::size_t i = 0; i < run.size(); ++i) {
      Row& row = expected.emplace_back(run[i]);
      row.push_back(i >= 2 ? run[i - 2][S] : Value());
      row.push_back(i + 9 < run.size() ? run[i + 9][I] : Value());
    }
  }
  EXPECT_EQ(output(input, "AnalyticQuery", grouping({"k"}, {{"LAG", "s", "2"}, {"LEAD", "i", "9"}})), expected);
}

TEST_P(GroupedProperty, UniqueKeepsFirstRowsAndRejectsTheRestInOrder) {
  const Rows input = random_rows();
  std::set<std::string> seen;
  Rows firsts;
  Rows duplicates;
  for (const Row& row : input) (seen.insert(key_of(row)).second ? firsts : duplicates).push_back(row);
  with_step(flow_, batch_of(fields, input), "UniqueRowsByHashSet",
            named_fields("fields", {"k"}) + tag("reject_duplicate_row", "Y"));
  EXPECT_EQ(output_of(flow_.step("rejected", "Dummy").error_hop("it", "rejected")), firsts);
  EXPECT_EQ(flow_.rows("rejected"), duplicates);
}

TEST_P(GroupedProperty, LookupFindsTheLastRowOfAKey) {
  Rows table;
  std::map<std::string, Value> values;
  for (const Row& row : random_rows(400)) {
    table.push_back({row[K], row[S]});
    values[key_of(row)] = row[S];
  }
  const Rows input = random_rows();
  Rows expected = input;
  for (Row& row : expected) row.push_back(values.contains(key_of(row)) ? values[key_of(row)] : "not among the keys");
  flow_.source("table", batch_of("k String, v String", table)).hop("table", "it");
  EXPECT_EQ(output(input, "StreamLookup", lookup_of_v("String", "not among the keys")), expected);
}

INSTANTIATE_TEST_SUITE_P(Setups, GroupedProperty,
                         testing::Values(Setting{4096, 1 << 30, 500}, Setting{7, 1 << 30, 30}, Setting{50, 30'000, 500},
                                         Setting{1, 1, 100}, Setting{13, 1, 500}, Setting{64, 1, 1}));

TEST(EditDistance, IsTheSameInEveryAlphabet) {
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    std::array<std::u16string, 2> latin;
    std::array<std::u16string, 2> greek;
    for (std::size_t side = 0; side < 2; ++side) {
      for (auto left = random() % (round % 2 == 0 ? 8 : 70); left > 0; --left) {
        const auto letter = random() % 3;
        latin[side] += static_cast<char16_t>((side == 1 && letter == 2 && round % 3 == 0 ? u'я' : u'a') + letter);
        greek[side] += static_cast<char16_t>(latin[side].back() + 0x300);
      }
    }
    ASSERT_EQ(levenshtein_distance(latin[0], latin[1]), levenshtein_distance(greek[0], greek[1])) << round;
    ASSERT_EQ(damerau_levenshtein_distance(latin[0], latin[1]), damerau_levenshtein_distance(greek[0], greek[1]))
        << round;
  }
}

TEST(KeyTable, NumbersKeysInTheOrderOfTheirFirstAppearance) {
  std::mt19937 random(7);
  KeyTable table;
  std::map<std::string, std::uint32_t> reference;
  for (int round = 0; round < 20; ++round) {
    Arena bytes;  // gone before the next round, so the table must copy
    std::vector<Text> keys;
    Selection known;
    for (int i = 0; i < 700; ++i) {
      const std::string key = std::to_string(random() % 400) + std::string(random() % 16, '\0');
      keys.push_back(bytes.text(key));
      known.push_back(reference.contains(key) ? reference[key] : no_row);
    }
    ASSERT_EQ(table.find(keys), known);
    Selection added;
    const Selection ids = table.insert(keys, &added);
    Selection expected_added;
    for (std::uint32_t i = 0; i < keys.size(); ++i) {
      const auto [entry, is_new] = reference.emplace(keys[i].view(), reference.size());
      if (is_new) expected_added.push_back(i);
      ASSERT_EQ(ids[i], entry->second);
    }
    ASSERT_EQ(added, expected_added);
  }
}

}
}
