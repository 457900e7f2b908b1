#include <gtest/gtest.h>

#include <random>

#include "reader/cut.h"
#include "reader/record_reader.h"
#include "samovar/error.h"

namespace samovar::text {
namespace {

constexpr std::size_t columns = 4;

/// Gives its text in reads of a fixed size, as a file or as a pipe.
class TestSource : public ByteSource {
 public:
  TestSource(std::string_view text, std::size_t read_size, bool is_pipe)
      : rest_(text), read_size_(read_size), is_pipe_(is_pipe) {}

  std::size_t read(std::span<char> into) override {
    const std::size_t size = rest_.copy(into.data(), std::min(into.size(), read_size_));
    rest_.remove_prefix(size);
    return size;
  }
  std::optional<double> progress() const override { return is_pipe_ ? std::nullopt : std::optional(0.0); }

 private:
  std::string_view rest_;
  std::size_t read_size_;
  bool is_pipe_;
};

std::string show_row(std::int64_t line, std::vector<std::string> values) {
  std::string shown = std::to_string(line) + ":";
  values.resize(columns, "null");
  for (const std::string& value : values) shown += "<" + value + ">";
  return shown + "\n";
}

class Collector : public RecordHandler {
 public:
  explicit Collector(const Dialect& dialect) : dialect_(dialect) {}

  std::size_t width() const override { return columns; }
  bool select(Records& /*records*/) override { return true; }
  void convert(const Records& records, std::span<const Record> rows, Piece& piece) const override {
    piece.columns = cut_fields(dialect_, records, rows, std::array<std::size_t, columns>{0, 1, 2, 3});
  }
  bool put(Piece& piece) override {
    for (std::size_t row = 0; row < piece.rows; ++row) {
      std::vector<std::string> values;
      for (const Column& column : piece.columns) {
        const Text& cell = column.cells<Text>()[row];
        values.emplace_back(column.is_null(row) ? "null" : cell.view());
        if (cell != Text(cell.view())) values.back() += " in a malformed cell";
      }
      shown += show_row(piece.origin->line(row), values);
    }
    return true;
  }

  std::string shown;

 private:
  const Dialect& dialect_;
};

/// The rows, and then the error if there is one.
std::string read(const Dialect& dialect, std::string_view text, std::size_t block_size, bool is_pipe = false) {
  static TaskPool pool(2);
  Collector collector(dialect);
  try {
    RecordReader(std::make_unique<TestSource>(text, block_size / 2 + 1, is_pipe), "f", true, block_size)
        .read(dialect, collector, pool, 50);
  } catch (const Error& error) {
    collector.shown += error.cause();
  }
  return collector.shown;
}

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::string one_of(const std::vector<std::string>& texts) { return texts[below(texts.size())]; }
  std::string text(const std::vector<std::string>& parts, std::size_t most) {
    std::string made;
    for (std::size_t count = below(most); count > 0; --count) made += one_of(parts);
    return made;
  }

  Dialect dialect() {
    return {.separator = one_of({",", ",", ",", "\t", "@|"}),
            .enclosure = one_of({"\"", "\"", "\"", "<<"}),
            .escape = one_of({"", "", "\\"})};
  }

 private:
  std::mt19937 random_;
};

/// The reference: how a value is written.
std::string write_field(const Dialect& dialect, const std::vector<std::string>& parts, bool is_enclosed) {
  std::string field;
  for (const std::string& part : parts) {
    const bool is_protected = part == dialect.escape || part == (is_enclosed ? dialect.enclosure : dialect.separator);
    if (is_protected) field += dialect.escape.empty() ? dialect.enclosure : dialect.escape;
    field += part;
  }
  return is_enclosed ? dialect.enclosure + field + dialect.enclosure : field;
}

struct Sample {
  std::string text;
  std::string rows;
  std::int64_t line = 1;

  std::string add_field(Generator& random, const Dialect& dialect, std::size_t oddness) {
    std::vector<std::string> parts;
    bool is_enclosed = random.below(4) == 0;
    for (std::size_t count = random.below(5); count > 0; --count) {
      parts.push_back(random.below(100) < oddness
                          ? random.one_of({dialect.separator, dialect.enclosure, "x\n", "\r\n", "\\", " "})
                          : random.one_of({"a", "bc", "é北", "0123456789"}));
      const std::string& part = parts.back();
      line += part.ends_with('\n') ? 1 : 0;
      is_enclosed |= part.ends_with('\n') || (part == dialect.separator && dialect.escape.empty());
    }
    is_enclosed |= !parts.empty() && parts.front() == dialect.enclosure;
    text += write_field(dialect, parts, is_enclosed);
    std::string value;
    for (const std::string& part : parts) value += part;
    return value;
  }

  void add_row(Generator& random, const Dialect& dialect, std::size_t oddness) {
    const std::int64_t first_line = line++;
    std::vector<std::string> values;
    for (std::size_t count = 2 + random.below(4); count > 0; --count) {
      values.push_back(add_field(random, dialect, oddness));
      if (count > 1) text += dialect.separator;
    }
    rows += show_row(first_line, values);
  }
};

TEST(Tokenizer, ReadsBackWhatWasWrittenAtAnyBlockSizeAndWithEveryScanner) {
  for (unsigned seed = 0; seed < 150; ++seed) {
    Generator random(seed);
    Dialect dialect = random.dialect();
    const std::size_t oddness = random.below(3) * random.below(20);
    Sample sample;
    for (std::size_t rows = seed % 30 == 0 ? 900 : random.below(40); rows > 0; --rows) {
      sample.add_row(random, dialect, oddness);
      if (rows > 1 || random.below(2) == 0) sample.text += random.one_of({"\n", "\n", "\r\n", "\r"});
    }
    for (const Scanner& scanner : scanners()) {
      dialect.scanner = scanner;
      for (const std::size_t block_size : {1 + random.below(300), BlockReader::usual_size}) {
        ASSERT_EQ(read(dialect, sample.text, block_size, random.below(4) == 0), sample.rows)
            << "seed " << seed << ", " << scanner.name << ", blocks of " << block_size;
      }
    }
  }
}

TEST(Tokenizer, TakesAnyBytesAlikeWithAndWithoutScannerAndBlocks) {
  const Scanner finds_nothing{"none", [](const Scan& /*scan*/) { return std::size_t{0}; }};
  for (unsigned seed = 0; seed < 1500; ++seed) {
    Generator random(seed);
    Dialect dialect = random.dialect();
    dialect.line_ends = static_cast<LineEnds>(random.below(4));
    dialect.skips_empty_lines = random.below(2) == 0;
    dialect.enclosed_breaks = random.below(4) != 0;
    dialect.bare_breaks = random.below(4) == 0;
    dialect.columns = random.below(3);
    std::vector<std::string> parts{"a", "some words", "é", dialect.separator, dialect.separator, "\r\n", "\r\n"};
    for (int count = 0; count < 3; ++count) {
      parts.push_back(
          random.one_of({"\n", "\r", dialect.enclosure, dialect.enclosure + "x" + dialect.enclosure, "\\", " "}));
    }
    const std::string text = random.text(parts, 80) + (seed % 10 == 0 ? "\xFF\n" : "") + random.text(parts, 20);

    dialect.scanner = finds_nothing;
    const std::string expected = read(dialect, text, BlockReader::usual_size);
    dialect.scanner = scanners()[seed % scanners().size()];
    ASSERT_EQ(read(dialect, text, BlockReader::usual_size), expected) << "seed " << seed;
    ASSERT_EQ(read(dialect, text, 1 + random.below(100), seed % 3 == 0), expected) << "seed " << seed;
  }
}

TEST(Tokenizer, RefusesARecordPastTheLimit) {
  const std::string text = "a,b\n\"" + std::string(RecordReader::max_record_size + (1 << 20), 'x');
  EXPECT_EQ(
      read({.separator = ",", .enclosure = "\""}, text, BlockReader::usual_size),
      "1:<a><b><null><null>\nf, line 2: the record is longer than the limit of 64 MB; is an enclosure left open?");
}

TEST(Tokenizer, HandsOnTheRowsOfAPipeBeforeItReadsAgain) {
  struct Pipe : TestSource {
    explicit Pipe(const Collector& collector) : TestSource("a\nb\nc\n", 2, true), seen(collector.shown) {}
    std::size_t read(std::span<char> into) override {
      EXPECT_EQ(std::count(seen.begin(), seen.end(), '\n'), reads++);
      return TestSource::read(into);
    }
    const std::string& seen;
    int reads = 0;
  };
  const Dialect dialect;
  Collector collector(dialect);
  TaskPool pool(2);
  RecordReader(std::make_unique<Pipe>(collector), "f", true).read(dialect, collector, pool, 50);
  EXPECT_TRUE(collector.shown.ends_with(show_row(3, {"c"})));
}

}
}
