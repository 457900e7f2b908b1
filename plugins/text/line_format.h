#pragma once

#include <optional>
#include <string>
#include <vector>

#include "line_joiner.h"
#include "line_options.h"
#include "samovar/batch.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/convert.h"

namespace samovar {

/// Turns rows into lines as Text file output does. Immutable, so that several threads may use it.
class LineFormat {
 public:
  /// A line for a file has an end, keeps Binary values as they are, and encloses line breaks. Without `line_end` it is
  /// the value of a String field.
  LineFormat(const LineOptions& options, const RowMeta& input, const Context& context,
             const std::optional<std::string>& line_end);

  const LineSyntax& syntax() const { return syntax_; }
  /// The line of field names.
  std::string header() const;
  /// Reports the lazily read values that `texts` would fail on.
  void check(const Batch& batch, RowErrors& errors) const;
  /// The text of each written field, before any enclosure.
  std::vector<Column> texts(const Batch& batch) const;
  Lines lines(const Batch& batch) const { return join_lines(texts(batch), batch.rows(), syntax_); }

 private:
  struct Field {
    std::size_t index;
    ValueMeta format;
    std::string null_text;
    bool cuts;
    Formatter formatter;
  };

  void add_field(std::size_t index, ValueMeta format, const WrittenField* listed);
  bool copies_text(const Field& field, const Column& values) const;
  Column text_of(const Field& field, const Column& values) const;

  const LineOptions& options_;
  const Conventions& conventions_;
  LineSyntax syntax_;
  bool keeps_bytes_;
  std::vector<Field> fields_;
};

}
