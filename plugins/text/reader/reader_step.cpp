#include "reader/reader_step.h"

#include <algorithm>

#include "samovar/sdk/field_options.h"
#include "samovar/sdk/flow.h"

namespace samovar::text {
namespace {

/// Kettle's error hop gets this in place of the field's name, which the description has.
std::string describe_type(const ValueMeta& field) {
  std::string text(type_name(field.type));
  if (field.length > 0 && (is_numeric(field.type) || field.type == Type::String)) {
    const bool has_precision = field.precision > 0 && is_numeric(field.type) && field.type != Type::Integer;
    text += has_precision ? fmt::format("({}, {})", field.length, field.precision) : fmt::format("({})", field.length);
  }
  return text + "<binary-string>";
}

}

void declare_text_field(Options& options, ValueMeta& field) {
  declare_field(options, field,
                {"FIELD_NAME", "FIELD_TYPE", "FIELD_FORMAT", "FIELD_LENGTH", "FIELD_PRECISION", "FIELD_DECIMAL",
                 "FIELD_GROUP", "FIELD_CURRENCY"});
  options.add("trim_type", field.trim, "Which blanks are removed from the text.", "FIELD_TRIM_TYPE");
}

Share Share::of(const StepContext& context, std::optional<std::uint64_t> size) {
  const std::size_t copies = context.copies();
  // Rounded as in Kettle, so that each row has the same copy and row number (csv-input-parallel-row-numbers).
  const std::uint64_t stripe =
      size ? std::max<std::uint64_t>((*size + copies / 2) / copies, 1) : BlockReader::usual_size;
  return {stripe, context.copy(), copies, !size};
}

bool Share::select(Records& records) const {
  if (copies == 1) return true;
  const auto owner = [&](std::uint32_t offset) {
    const std::uint64_t index = (records.block.position + offset) / stripe;
    return repeats ? index % copies : std::min<std::uint64_t>(index, copies - 1);
  };
  std::erase_if(records.list, [&](const Record& record) { return owner(records.begin(record)) != copy; });
  return repeats || owner(records.used) <= copy;
}

TextFile TextFile::open(StepContext& context, const std::string& path, Compression compression,
                        const Charset& declared) {
  std::unique_ptr<ByteSource> source = read_compressed(context.files(), path, compression);
  const Charset charset = declared.take_byte_order_mark(source);
  const std::optional<std::uint64_t> size = source->size();
  const bool is_direct = charset.is_utf8() && !context.conventions().replace_bad_characters;
  if (!is_direct) source = charset.decoding(std::move(source), path);
  return {RecordReader(std::move(source), path, is_direct), charset, size};
}

Opening read_opening(RecordReader& reader, const Dialect& dialect, std::size_t header_lines) {
  Opening opening{reader.path()};
  opening.header = reader.take(dialect, header_lines);
  opening.rows_line = reader.line();
  Dialect filled = dialect;
  filled.skips_empty_lines = true;
  opening.rows = reader.peek(filled, Opening::look_ahead);
  return opening;
}

NameField::NameField(const RowMeta& input, std::string_view name, const Conventions& conventions)
    : index_(input.index_of(name)), formatter_(input[index_], conventions) {}

std::string NameField::read(const Batch& batch, std::size_t row) const {
  std::string name = formatter_.format(batch.column(index_).value(row));
  if (name.empty()) fail(ErrorKind::Data, "the field {} names no file: it is empty", batch.fields()[index_].name);
  return name;
}

void ReaderStep::add_field(RowMeta& layout, ValueMeta field, const EmptyRules* rules) {
  if (field.type == Type::None) field.type = Type::String;
  names_.push_back(field.name.starts_with("\uFEFF") ? field.name.substr(3) : field.name);
  const ValueMeta& added = layout[layout.add(std::move(field))];
  parsers_.push_back(rules != nullptr ? Parser(added, conventions(), *rules) : Parser(added, conventions()));
}

void ReaderStep::add_column(Piece& piece, Column texts, bool is_lazy) const {
  const Parser& parser = parsers_[piece.columns.size()];
  piece.columns.push_back(is_lazy ? parser.defer(std::move(texts), piece.origin) : parser.parse(texts, piece.errors));
}

void ReaderStep::add_to_result(const std::string& path, std::string comment) {
  context().flow().add_result_file({.path = path,
                                    .origin = fmt::format("{}.{}", context().name(), context().copy()),
                                    .comment = std::move(comment)});
}

void ReaderStep::read_records(RecordReader& reader, const Dialect& dialect, Streams& streams, std::size_t index,
                              std::size_t count) {
  streams_ = &streams;
  reader_ = &reader;
  file_index_ = index;
  file_count_ = count;
  reader.read(dialect, *this, context().pool(), context().batch_rows());
}

void ReaderStep::put_screened(Piece& piece) {
  context().count(Counter::Input, static_cast<std::int64_t>(piece.rows));
  const Batch batch(output_layout(), std::move(piece.columns), piece.rows);
  for (RowError& error : piece.errors.list()) {
    if (const auto index = batch.fields().find(error.field)) error.field = describe_type(batch.fields()[*index]);
  }
  streams_->put_screened(batch, batch, piece.errors.merged(", "));
}

void ReaderStep::warn_of_nulls(const std::string& message) {
  if (!std::exchange(warned_of_nulls_, true)) context().log().warning(message);
}

bool ReaderStep::select(Records& records) {
  context().check_stop();
  return select_rows(records);
}

bool ReaderStep::put(Piece& piece) {
  context().check_stop();
  context().set_progress((static_cast<double>(file_index_) + reader_->progress()) / static_cast<double>(file_count_));
  if (piece.short_row) {
    warn_of_nulls(piece.origin->describe(piece.short_row) +
                  ": the row is short, so its last fields are null; further short rows are not reported");
  }
  if (piece.long_row && !std::exchange(warned_of_surplus_, true)) {
    context().log().warning(piece.origin->describe(piece.long_row) +
                            ": the row has more values than the header has names, and the surplus is not read; "
                            "further long rows are not reported");
  }
  return put_rows(piece);
}

}
