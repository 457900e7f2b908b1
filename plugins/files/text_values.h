#pragma once

#include "file_steps.h"
#include "samovar/sdk/trim.h"

namespace samovar {

/// Makes the values of a ReadField from text, row after row.
class TextValues {
 public:
  TextValues(const ReadField& field, Type usual_type, const Context& context)
      : meta_(completed(field.meta, usual_type, context)),
        repeats_(field.repeats),
        converter_(as_string(meta_), meta_.type, context.conventions()) {}

  const ValueMeta& meta() const { return meta_; }

  Value next(std::string_view text, const std::string& file) {
    text = trim_text(text, meta_.trim);
    try {
      if (!text.empty() || !repeats_ || !last_) last_ = converter_.convert(Value(text));
    } catch (const Error& error) {
      fail(error.kind(), "{}: {}", file, error.cause());
    }
    return repeats_ ? *last_ : std::move(*last_);
  }

 private:
  static ValueMeta completed(ValueMeta meta, Type usual_type, const Context& context) {
    meta.name = context.variables().expand(meta.name);
    if (meta.type == Type::None) meta.type = usual_type;
    return meta;
  }
  static ValueMeta as_string(ValueMeta meta) {
    meta.type = Type::String;
    return meta;
  }

  ValueMeta meta_;
  bool repeats_;
  Converter converter_;
  std::optional<Value> last_;
};

/// The options that Load file content and Property input share, and the fields that they add.
struct FileReadingOptions {
  FileChoice files;
  VarText encoding;
  ExtraField file_name;
  ExtraField row_number;
  FileFields file_fields;
  std::int64_t limit = 0;

  void declare(Options& options, std::string_view flag_tag, std::string_view field_tag) {
    files.declare(options, flag_tag, field_tag);
    options.add("encoding", encoding, "The character encoding, if not the default one.");
    file_name.declare(options, "include", "include_field", "the file's path");
    row_number.declare(options, "rownum", "rownum_field", "the row's number");
    file_fields.declare(options);
    options.add("limit", limit, "The most rows to give, or 0 for all.");
  }

  void add_name_and_number(RowMeta& fields, int name_length, const Context& context) const {
    if (file_name) fields.add({context.expand(file_name.name), Type::String, name_length});
    if (row_number) fields.add(counter_field(context.expand(row_number.name), context.conventions()));
  }
  void add_name_and_number(Row& row, const FileInfo& file, std::int64_t number) const {
    if (file_name) row.emplace_back(path_as_text(file.path));
    if (row_number) row.emplace_back(number);
  }
  bool allows_row(std::int64_t number) const { return limit <= 0 || number <= limit; }
};

}
