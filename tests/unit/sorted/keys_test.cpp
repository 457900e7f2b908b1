#include "samovar/sdk/keys.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "samovar/expr/unicode.h"
#include "samovar/registry.h"
#include "samovar/sdk/sorter.h"
#include "samovar/testing.h"

namespace samovar::test {
namespace {

class Keys : public testing::Test {
 protected:
  Conventions conventions(bool empty_is_null = true) {
    Conventions result(engine_.variables(), engine_.registry());
    result.empty_is_null = empty_is_null;
    return result;
  }

  std::size_t below(std::size_t limit) { return random_() % limit; }
  template <class Item>
  Item one_of(std::initializer_list<Item> items) {
    return items.begin()[below(items.size())];
  }

  std::string text() {
    std::string result(one_of({0, 0, 7, 11, 14, 30}), 'a');
    for (std::size_t left = below(4); left > 0; --left) {
      result += one_of<std::string>({"a", "A", "_", " ", {'\0'}, "\1", "é", "É", "ß", "中", "😀", "～"});
    }
    return result;
  }

  Value value(Type type) {
    if (below(8) == 0) return {};
    const auto whole = static_cast<std::int64_t>(random_()) >> one_of({0, 8, 31, 48, 55, 56, 62, 63});
    switch (type) {
      case Type::Integer: return below(8) == 0 ? one_of({INT64_MIN, INT64_MAX}) : whole;
      case Type::Date: return Value::of_date(whole);
      case Type::Number: return static_cast<double>(whole) * one_of({0.0, 0.5, 1e300, std::nan("")});
      case Type::Boolean: return whole < 0;
      case Type::Timestamp: return Timestamp{whole >> 32, one_of({0, 1, 999'999'999})};
      case Type::BigNumber: {
        const Decimal number(whole * one_of<Int128>({1, 10, 100}), one_of({-2, 0, 1, 2, 200}));
        return below(4) == 0 ? number * number * number : number;
      }
      case Type::InternetAddress:
        return Value::of_bytes(type, std::string(one_of({3, 15}), one_of({'\0', '\xC0'})) + static_cast<char>(whole));
      default: return Value::of_bytes(type, text());
    }
  }

  Batch rows(const RowMeta& fields, std::size_t count) {
    BatchBuilder builder(make_layout(fields));
    while (builder.rows() < count) {
      Row row;
      for (const ValueMeta& field : fields) row.push_back(value(field.type));
      builder.append(row);
    }
    return builder.finish();
  }

  ValueMeta field(const std::string& name) {
    return {.name = name,
            .type = one_of({Type::String, Type::String, Type::String, Type::Integer, Type::Date, Type::Number,
                            Type::Boolean, Type::Timestamp, Type::BigNumber, Type::Binary, Type::InternetAddress}),
            .trim = one_of({Trim::None, Trim::None, Trim::Both}),
            .ordering = {below(2) == 0, below(2) == 0, below(6) == 0, static_cast<int>(below(4))}};
  }

 private:
  Engine engine_;
  std::mt19937_64 random_{1};
};

TEST_F(Keys, OrderAsTheComparisonDoes) {
  constexpr std::size_t count = 50;
  for (int round = 0; round < 300; ++round) {
    const Conventions rules = conventions(round % 3 != 0);
    const RowMeta fields({field("a"), field("b")});
    const Batch batch = rows(fields, count);
    const Column keys = KeyEncoder(fields, {0, 1}, rules).encode(batch);
    const Comparator major(fields[0], rules);
    const Comparator minor(fields[1], rules);
    for (std::size_t other = 0; other < count; ++other) {
      std::vector<std::int8_t> first(count);
      std::vector<std::int8_t> second(count);
      std::vector<std::int8_t> unequal(count);
      RowErrors errors;
      major.compare(batch.column(0), batch.column(0).slice(other, 1), first, errors);
      major.differ(batch.column(0), batch.column(0).slice(other, 1), unequal, errors);
      minor.compare(batch.column(1), gather(batch.column(1), Selection(count, other)), second, errors);
      for (std::size_t row = 0; row < count; ++row) {
        ASSERT_EQ(compare_keys(keys.cells<Text>()[row], keys.cells<Text>()[other]),
                  first[row] != 0 ? first[row] : second[row])
            << "round " << round << ", " << fields.describe();
        ASSERT_EQ(unequal[row] != 0, first[row] != 0) << "round " << round;
      }
    }
  }
}

TEST_F(Keys, StringsCompareByUtf16Unit) {
  const Comparator ignoring_case({.ordering = {.ignore_case = true}}, conventions());
  for (int round = 0; round < 5000; ++round) {
    const std::string a = text();
    const std::string b = text();
    ASSERT_EQ(compare_strings(a, b), compare_cells(to_utf16(a).compare(to_utf16(b)), 0)) << a << " " << b;
    ASSERT_EQ(ignoring_case.compare(a, b), compare_ignoring_case(a, b)) << a << " " << b;
  }
}

TEST_F(Keys, ComparisonFollowsKettle) {
  const auto compare = [&](const ValueMeta& left, const Value& a, Type right, const Value& b) {
    return Comparator(left, {.type = right}, conventions()).compare(a, b);
  };
  EXPECT_EQ(compare({.type = Type::Number}, -0.0, Type::Number, 0.0), -1);
  EXPECT_EQ(compare({.type = Type::Number}, std::nan(""), Type::Number, std::numeric_limits<double>::infinity()), 1);
  EXPECT_EQ(compare({.type = Type::Integer}, 1, Type::Number, 1.25), -1);
  EXPECT_EQ(compare({.type = Type::Integer}, 1, Type::BigNumber, Decimal(125, 2)), 0);
  EXPECT_EQ(compare({.type = Type::Integer}, -5, Type::Integer, {}), 1);
  EXPECT_EQ(compare({}, "", Type::String, {}), 0);
  EXPECT_EQ(compare({.trim = Trim::Both}, " a", Type::String, "a "), 0);
  EXPECT_EQ(compare({.trim = Trim::Both}, " ", Type::String, {}), 1);
  EXPECT_EQ(compare({.ordering = {.ignore_case = true}}, "Éa", Type::String, "éA"), 0);
  EXPECT_EQ(compare({.ordering = {.descending = true}}, "a", Type::String, "b"), 1);
  EXPECT_EQ(compare_binaries("\x7F", "\x80"), 1);
  EXPECT_EQ(compare_binaries("z", "aa"), -1);
}

TEST_F(Keys, SortOrderIsThatOfAStableSort) {
  for (int round = 0; round < 100; ++round) {
    const RowMeta fields({field("a"), field("b")});
    const Column column = KeyEncoder(fields, {0, 1}, conventions()).encode(rows(fields, one_of({0, 1, 17, 300, 3000})));
    const auto keys = column.cells<Text>();
    Selection expected(keys.size());
    std::iota(expected.begin(), expected.end(), 0);
    std::stable_sort(expected.begin(), expected.end(), [&](auto a, auto b) { return keys[a].view() < keys[b].view(); });
    ASSERT_EQ(sort_order(keys), expected) << "round " << round << ", " << fields.describe();
  }
}

TEST_F(Keys, SortPassesOverLongCommonParts) {
  std::mt19937 random(5);
  const KeyEncoder encoder(*layout_of("k String"), {0}, conventions());
  for (int round = 0; round < 300; ++round) {
    const std::array stretches{std::string(random() % 40, 'p'), std::string(random() % 40, 'q')};
    std::vector<Row> rows(1 + random() % 60);
    for (Row& row : rows) {
      const std::string text = stretches[0] + "ab"[random() % 2] + stretches[1] + "ab"[random() % 2];
      row = {random() % 20 == 0 ? text.substr(0, random() % text.size()) : text};
    }
    Selection expected(rows.size());
    std::iota(expected.begin(), expected.end(), 0);
    std::stable_sort(expected.begin(), expected.end(),
                     [&](auto a, auto b) { return rows[a][0].text() < rows[b][0].text(); });
    ASSERT_EQ(sort_order(encoder.encode(batch_of("k String", rows)).cells<Text>()), expected) << "round " << round;
  }
}

TEST_F(Keys, RunsGoOnAcrossBatches) {
  const KeyEncoder keys(*layout_of("k String"), {0}, conventions());
  RunFinder runs;
  EXPECT_EQ(runs.starts(keys.encode(batch_of("k String", {{Value()}, {""}, {"a"}}))), (Selection{0, 2}));
  EXPECT_EQ(runs.starts(keys.encode(batch_of("k String", {}))), Selection{});
  EXPECT_EQ(runs.starts(keys.encode(batch_of("k String", {{"a"}, {"b"}}))), Selection{1});
}

}
}
