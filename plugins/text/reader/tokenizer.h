#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reader/scan.h"
#include "samovar/buffer.h"

namespace samovar::text {

enum class LineEnds : std::uint8_t {
  Mixed,   ///< LF, CR or CR LF.
  Each,    ///< Every LF and every CR.
  Pairs,   ///< Two of LF and CR; a single one is a fault.
  Greedy,  ///< One or two of LF and CR, and after a record with surplus fields any number (csv-input-empty-lines).
};

/// How text divides into records and fields.
struct Dialect {
  std::string separator{};  ///< Without one, a record is one field.
  std::string enclosure{};
  std::string escape{};
  LineEnds line_ends = LineEnds::Mixed;
  bool skips_empty_lines = false;
  bool enclosed_breaks = true;    ///< A line end in an enclosed field is data.
  bool breaks_become_lf = false;  ///< Also where the file has CR LF.
  bool bare_breaks = false;       ///< A line end is data in any field but the last of `columns`.
  std::size_t columns = 0;        ///< How many fields a record should have at least, if that is known.
  bool columns_are_exact = false;
  std::size_t record_size = 0;  ///< If set, records have this many bytes and no line end.
  Scanner scanner = scanners().front();
};

/// What the line ends before a text mean for those that it starts with.
struct Seam {
  bool after_cr = false;
  bool half_open = false;  ///< The last line end may have a second byte.
  bool skips_all = false;
};

/// Text in a buffer that may be read a little before and after it.
struct Block {
  static constexpr std::size_t lead = 16;

  Buffer buffer{};
  std::string_view text{};
  std::uint64_t position = 0;  ///< In the file's text.
  bool is_last = false;

  static Block copy_of(std::string_view text, std::uint64_t position, bool is_last);
};

struct Record {
  std::uint32_t first_mark;
  std::uint32_t fields;
  /// How many of the first fields are their value as they stand, but for a one-byte enclosure around it.
  std::uint32_t plain_fields;
  std::uint32_t line;  ///< From 0 at the start of the block.
};

/// A fault in the text, which ends the reading once the records before it have been used.
struct Fault {
  std::uint32_t line;
  std::string message;
};

/// The whole records at the start of a block.
struct Records {
  Block block{};
  std::vector<Record> list{};
  /// A field runs from `gap` bytes after one mark up to the next.
  Buffer mark_buffer{};
  std::uint32_t gap = 1;

  /// Where the unused rest of the block starts.
  std::uint32_t used = 0;
  std::uint32_t lines = 0;
  Seam seam{};
  std::optional<Fault> fault{};

  const std::uint32_t* marks(const Record& record) const {
    return reinterpret_cast<const std::uint32_t*>(mark_buffer.data()) + record.first_mark;
  }
  std::uint32_t begin(const Record& record) const { return *marks(record) + gap; }
  /// Without the line end.
  std::string_view text(const Record& record) const { return between(*marks(record), marks(record)[record.fields]); }
  /// With its enclosures and escapes.
  std::string_view raw_field(const Record& record, std::size_t field) const {
    return between(marks(record)[field], marks(record)[field + 1]);
  }
  /// Drops this record and the later ones, and makes their text the unused rest.
  void give_back(std::size_t first);

 private:
  std::string_view between(std::uint32_t before, std::uint32_t end) const {
    const std::uint32_t begin = before + gap;
    return {block.text.data() + begin, end - begin};
  }
};

/// The block starts with a record. Unless it is the last, a record without a line end is left unused.
Records tokenize(const Dialect& dialect, Block block, Seam seam = {}, std::size_t most_records = SIZE_MAX);

/// CR LF counts once.
std::uint32_t count_breaks(std::string_view text);

/// The value of a raw field. It points into `raw` if it can, else into `scratch`.
std::string_view field_value(const Dialect& dialect, std::string_view raw, std::string& scratch);

}
