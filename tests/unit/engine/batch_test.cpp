#include <gtest/gtest.h>

#include <random>

#include "samovar/registry.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/gather.h"
#include "samovar/sdk/spill.h"
#include "samovar/sdk/tasks.h"
#include "samovar/testing.h"
#include "support/scratch.h"

namespace samovar::test {
namespace {

constexpr std::string_view all_kinds = "i Integer, n Number, b Boolean, s String, d BigNumber, t Timestamp";

std::vector<Row> random_rows(std::mt19937& random, std::size_t count) {
  const std::size_t null_share = random() % 3 * 4;  // of ten
  std::vector<Row> rows;
  while (rows.size() < count) {
    const auto n = static_cast<std::int64_t>(random());
    std::string text(random() % 30, 'a');
    for (char& letter : text) letter = static_cast<char>('a' + random() % 26);
    Row row{n,
            static_cast<double>(n) / 7,
            n % 2 == 0,
            text,
            *Decimal::parse(std::string(1 + random() % 60, '7') + ".5"),
            Timestamp{n, n % 1000}};
    for (Value& value : row) {
      if (random() % 10 < null_share) value = {};
    }
    rows.push_back(row);
  }
  return rows;
}

TEST(Batch, MovingRowsKeepsTheirValues) {
  std::mt19937 random(1);
  const Scratch folder;
  MemoryBudget budget(1, folder.path());
  SpillFile file(budget);
  for (int round = 0; round < 100; ++round) {
    const std::vector<Row> rows = random_rows(random, 1 + random() % 200);
    const Batch batch = batch_of(all_kinds, rows);
    const std::size_t cut = random() % rows.size();
    const std::vector<Batch> halves{batch.slice(0, cut), batch.slice(cut, rows.size() - cut)};
    ASSERT_EQ(rows_of(halves[1]), std::vector<Row>(rows.begin() + static_cast<std::ptrdiff_t>(cut), rows.end()));
    ASSERT_EQ(rows_of(concat(halves)), rows);
    ASSERT_EQ(rows_of(file.read(file.write(halves[1]))), rows_of(halves[1]));

    Selection picks;
    std::vector<Row> picked;
    for (std::size_t count = random() % 150; count > 0; --count) {
      picks.push_back(random() % 9 == 0 ? no_row : static_cast<std::uint32_t>(random() % rows.size()));
      picked.push_back(picks.back() == no_row ? Row(6) : rows[picks.back()]);
    }
    ASSERT_EQ(rows_of(gather(batch, picks)), picked);
  }
  EXPECT_TRUE(folder.files().empty()) << "a spill file has no name";
}

TEST(SpillFile, PacksCloseValuesAndKeepsFarOnes) {
  const Scratch folder;
  MemoryBudget budget(1, folder.path());
  SpillFile file(budget);
  std::vector<Row> close;
  for (int row = 0; row < 1000; ++row) close.push_back({1'000'000'000 + row % 200, "abc"});
  EXPECT_EQ(rows_of(file.read(file.write(batch_of("i Integer, s String", close)))), close);
  EXPECT_LT(budget.spilled_bytes(), 4100U);

  for (int bits = 0; bits < 64; ++bits) {
    const std::int64_t far = INT64_MAX >> bits;
    const std::vector<Row> rows{{far, Decimal(-far), std::string(static_cast<std::size_t>(bits) * 5, 'x')},
                                {-far - 1, Decimal(far, -bits), std::string(static_cast<std::size_t>(bits), 'y')}};
    ASSERT_EQ(rows_of(file.read(file.write(batch_of("i Integer, d BigNumber, s String", rows)))), rows);
  }
}

TEST(Batch, AFewRowsLetGoOfALargeBuffer) {
  const Batch batch = batch_of("s String", std::vector<Row>(1000, {std::string(1000, 'x')}));
  EXPECT_GT(batch.memory(), 1'000'000U);
  EXPECT_LT(filter(batch, Selection{1, 500}).memory(), 4'000U);
}

TEST(Batch, ALazyColumnStaysLazyAndFailsOnlyItsBadRow) {
  Engine engine;
  const Conventions conventions(engine.variables(), engine.registry());
  const Parser parser({.name = "n", .type = Type::Integer}, conventions);
  const Batch batch(layout_of("n Integer"), {parser.defer(batch_of("s String", {{"1"}, {"x"}, {"3"}}).column(0))}, 3);
  const Scratch folder;
  MemoryBudget budget(1, folder.path());
  SpillFile file(budget);

  const Batch moved = file.read(file.write(compact(gather(batch, Selection{2, 1}))));
  EXPECT_TRUE(moved.column(0).is_lazy());
  EXPECT_EQ(moved.row(0), Row{3});
  EXPECT_THROW(moved.row(1), Error);
}

TEST(MemoryBudget, RefusesPastItsLimitButGrantsALatecomerASixteenth) {
  MemoryBudget budget(1600, "/tmp");
  Reservation first(budget);
  Reservation second(budget);
  EXPECT_TRUE(first.try_grow(1600));
  EXPECT_TRUE(second.try_grow(100));
  EXPECT_FALSE(second.try_grow(1));
  first.resize(0);
  EXPECT_TRUE(second.try_grow(1500));
  EXPECT_EQ(budget.peak(), 1700U);
}

TEST(OrderedTasks, GivesResultsAndFailuresInTheOrderOfSubmission) {
  for (const std::size_t cores : {1, 4}) {
    TaskPool pool(cores);
    OrderedTasks<int> tasks(pool);
    for (int n = 0; n < 200; ++n) tasks.submit([n] { return n < 199 ? n : throw Error(ErrorKind::Data, "last"); });
    for (int n = 0; n < 199; ++n) ASSERT_EQ(tasks.take(), n);
    EXPECT_THROW(tasks.take(), Error);
  }
}

}
}
