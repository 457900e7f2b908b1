#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reader/header.h"
#include "reader/record_reader.h"
#include "samovar/sdk/compression.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/counting.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/step.h"

namespace samovar::text {

/// The options that the fields of all readers have.
void declare_text_field(Options& options, ValueMeta& field);

/// The part of a file that one of several parallel copies reads: the records that start in its stripes.
struct Share {
  std::uint64_t stripe = UINT64_MAX;
  std::size_t copy = 0;
  std::size_t copies = 1;
  bool repeats = false;  ///< Else there is one stripe for each copy, and the last has no end.

  /// A file of unknown size, such as a compressed one, is dealt out in many stripes.
  static Share of(const StepContext& context, std::optional<std::uint64_t> size);
  /// As RecordHandler::select.
  bool select(Records& records) const;
};

/// A file opened as UTF-8 text.
struct TextFile {
  /// A byte-order mark overrides `declared`.
  static TextFile open(StepContext& context, const std::string& path, Compression compression, const Charset& declared);

  RecordReader reader;
  Charset charset;
  std::optional<std::uint64_t> size;
};

/// Takes the header lines, and looks at the records after them.
Opening read_opening(RecordReader& reader, const Dialect& dialect, std::size_t header_lines);

/// The incoming field that names the files.
class NameField {
 public:
  NameField(const RowMeta& input, std::string_view name, const Conventions& conventions);
  /// Throws if the name is empty.
  std::string read(const Batch& batch, std::size_t row) const;

 private:
  std::size_t index_;
  Formatter formatter_;
};

/// What the steps that read text files share.
class ReaderStep : public Step, protected RecordHandler {
 public:
  using Step::Step;

 protected:
  /// Adds a field that is read from the file, and compiles its mask.
  void add_field(RowMeta& layout, ValueMeta field, const EmptyRules* rules = nullptr);
  const Names& field_names() const { return names_; }
  std::size_t width() const override { return parsers_.size(); }
  /// Adds the next field's column to the piece.
  void add_column(Piece& piece, Column texts, bool is_lazy) const;

  /// Unlike other steps, these name their copy as the file's origin.
  void add_to_result(const std::string& path, std::string comment);

  /// Hands the rest of the file, which is number `index` of `count`, to this handler.
  void read_records(RecordReader& reader, const Dialect& dialect, Streams& streams, std::size_t index = 0,
                    std::size_t count = 1);
  Streams& streams() const { return *streams_; }
  /// Puts the piece's columns. Rows with errors take the error hop or fail the run.
  void put_screened(Piece& piece);
  /// Only the step's first such warning is logged.
  void warn_of_nulls(const std::string& message);

  /// As `select` and `put` of RecordHandler.
  virtual bool select_rows(Records& records) = 0;
  virtual bool put_rows(Piece& piece) = 0;

 private:
  bool select(Records& records) final;
  bool put(Piece& piece) final;

  Names names_;
  std::vector<Parser> parsers_;
  Streams* streams_ = nullptr;
  const RecordReader* reader_ = nullptr;
  std::size_t file_index_ = 0;
  std::size_t file_count_ = 1;
  bool warned_of_nulls_ = false;
  bool warned_of_surplus_ = false;
};

}
