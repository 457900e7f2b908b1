#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "samovar/batch.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/files.h"

/// Kettle's cube files hold, inside gzip and in the big-endian forms of Java's DataOutput, the number of fields, their
/// descriptions, and then the rows, with a null flag before each value.
namespace samovar {

std::string cube_header(const RowMeta& fields, const Conventions& conventions);
std::string cube_rows(const Batch& batch);

class CubeReader {
 public:
  /// Reads the descriptions from the uncompressed bytes.
  CubeReader(std::unique_ptr<ByteSource> source, std::string file, const Conventions& conventions);

  const RowMeta& fields() const { return fields_; }
  std::optional<double> progress() const { return source_->progress(); }
  bool at_end();
  /// Returns how many bytes the row took.
  std::size_t read_row(BatchBuilder& rows);

 private:
  [[noreturn]] void reject(std::string_view problem) const;
  /// Valid until the next read.
  std::string_view bytes(std::size_t size);
  template <class Number>
  Number number();
  bool flag() { return bytes(1)[0] != 0; }
  std::string_view counted_bytes();
  std::string_view text();
  ValueMeta read_field(std::optional<Parser>* stored_as_text);
  void read_value(ColumnBuilder& column);

  std::unique_ptr<ByteSource> source_;
  std::string file_;
  const Conventions& conventions_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t consumed_ = 0;
  RowMeta fields_;
  std::vector<std::optional<Parser>> parsers_;  ///< For the fields that Kettle had read lazily.
};

}
