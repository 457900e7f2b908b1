#include <cstring>

#include "file_steps.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/strings.h"
#include "samovar/sdk/trim.h"

namespace samovar {
namespace {

template <class Number>
Number number_at(std::string_view bytes, std::size_t at) {
  Number number = 0;
  std::memcpy(&number, bytes.data() + at, sizeof number);
  return number;
}

struct DbfField {
  ValueMeta meta;
  char kind = 0;
  std::size_t offset = 0;
  std::size_t size = 0;
};

/// A dBase or FoxPro table, read a record at a time.
class DbfFile {
 public:
  DbfFile(const Files& files, const std::string& path, const Charset& charset, const Conventions& conventions)
      : path_(path), source_(files.read(path)), charset_(charset), zone_(conventions.zone) {
    std::string header(descriptor_size, '\0');
    if (source_->fill(header) < header.size() || number_at<std::uint16_t>(header, 8) <= descriptor_size) refuse();
    count_ = number_at<std::uint32_t>(header, 4);
    record_size_ = number_at<std::uint16_t>(header, 10);
    header.resize(number_at<std::uint16_t>(header, 8) - descriptor_size);
    if (source_->fill(header) < header.size()) refuse();
    std::size_t offset = 1;  // after the mark of a deleted record
    for (std::size_t at = 0; at + descriptor_size <= header.size() && header[at] != '\r'; at += descriptor_size) {
      offset += add_field(std::string_view(header).substr(at, descriptor_size), offset);
    }
    if (fields_.empty() || offset > record_size_) refuse();
  }

  RowMeta layout() const {
    RowMeta layout;
    for (const DbfField& field : fields_) layout.add(field.meta);
    return layout;
  }

  /// Passes over deleted records. False at the end.
  bool next(Row& row) {
    std::string_view record;
    do {
      if (number_ == count_) return false;
      record = next_record();
    } while (record.front() == '*');
    row.clear();
    for (const DbfField& field : fields_) row.push_back(value(field, record.substr(field.offset, field.size)));
    return true;
  }

 private:
  static constexpr std::size_t descriptor_size = 32;
  static constexpr std::size_t records_in_block = 256;

  [[noreturn]] void refuse() const { fail(ErrorKind::Io, "{} is not a dBase table, or its header is damaged", path_); }

  std::size_t add_field(std::string_view descriptor, std::size_t offset) {
    const std::string_view name = descriptor.substr(0, std::min<std::size_t>(descriptor.find('\0'), 11));
    const int length = number_at<std::uint8_t>(descriptor, 16);
    DbfField field{{charset_.decode(name, path_), Type::String, length}, descriptor[11], offset, std::size_t(length)};
    if (field.kind == '0') return field.size;  // FoxPro's hidden null flags
    if (field.kind == 'N' || field.kind == 'F' || (field.kind == 'I' && length == 4)) {
      field.meta.type = Type::Number;
      field.meta.precision = number_at<std::uint8_t>(descriptor, 17);
    } else if (field.kind == 'L' || field.kind == 'D') {
      field.meta = {field.meta.name, field.kind == 'L' ? Type::Boolean : Type::Date};
    } else if (field.kind < 'A' || field.kind > 'Z' || length == 0) {
      refuse();
    } else if (field.kind != 'C' && field.kind != 'M') {
      fail(ErrorKind::Unsupported, "{}: the field {} has the type {}, which is not supported", path_,
           quote(field.meta.name), field.kind);
    }
    return fields_.emplace_back(field).size;
  }

  std::string_view next_record() {
    if (used_ == block_.size()) {
      block_.resize(records_in_block * record_size_);
      block_.resize(source_->fill(block_));
      used_ = 0;
    }
    if (block_.size() - used_ < record_size_) {
      fail(ErrorKind::Io, "{} is cut short: it ends after {} of its {} records", path_, number_, count_);
    }
    ++number_;
    return std::string_view(block_).substr(std::exchange(used_, used_ + record_size_), record_size_);
  }

  Value value(const DbfField& field, std::string_view bytes) {
    if (field.kind == 'C') return trim_text(charset_.decode(bytes, path_, number_), Trim::Right);
    if (field.kind == 'I') return static_cast<double>(number_at<std::int32_t>(bytes, 0));
    const std::string_view text = strip(bytes);
    if (field.kind == 'L') return text.find_first_of("YyTt") == 0;
    if (field.kind == 'M' || text.find_first_not_of(field.kind == 'D' ? "0" : "?") == std::string_view::npos) return {};
    if (field.kind != 'D') {
      if (const auto number = parse_double(text)) return *number;
    } else if (const auto digits = parse_integer(text); digits && text.size() == 8) {
      const std::int64_t day = day_of(*digits / 10'000, *digits / 100 % 100, *digits % 100);
      return Value::of_date(clock_.instant(day * millis_per_day));
    }
    fail(ErrorKind::Data, "{}, record {}: field {}: {} is not a {}", path_, number_, quote(field.meta.name),
         quote(Charset("ISO-8859-1").decode(text)), type_name(field.meta.type));
  }

  std::string path_;
  std::unique_ptr<ByteSource> source_;
  const Charset& charset_;
  TimeZone zone_;
  WallClock clock_{zone_};
  std::vector<DbfField> fields_;
  std::size_t record_size_ = 0;
  std::int64_t count_ = 0;
  std::int64_t number_ = 0;
  std::string block_;
  std::size_t used_ = 0;
};

struct XBaseInputSettings {
  VarText file;
  bool accepts_names = false;
  std::string name_field;
  std::string name_step;
  std::string encoding = "ISO-8859-1";
  ExtraField row_number;
  ExtraField file_name;
  std::int64_t limit = 0;

  void declare(Options& options) {
    options.add("file_dbf", file, "The table's file.");
    options.add("accept_filenames", accepts_names, "Whether incoming rows name the files, which have the same fields.");
    options.add("accept_field", name_field, "The incoming field with the names.");
    options.add("accept_stepname", name_step, "The step that sends the names.");
    options.add("charset_name", encoding, "The encoding of the table's text.");
    row_number.declare(options, "add_rownr", "field_rownr", "the row's number");
    file_name.declare(options, "include", "include_field", "the file's address");
    options.add("limit", limit, "The most rows to give, or 0 for all.");
  }
};

class XBaseInput final : public WithSettings<XBaseInputSettings> {
 public:
  static constexpr StepTraits traits{.title = "XBase input", .summary = "Reads dBase and FoxPro tables."};

  XBaseInput(const Settings& settings, StepContext& context)
      : WithSettings(settings, context), charset_(settings.encoding, context.conventions()) {}

  std::optional<RowMeta> bind(Binding& binding) override {
    if (settings().accepts_names) name_ = {binding.input(), settings().name_field, conventions()};
    return {};
  }

  void run(Streams& streams) override {
    if (!settings().accepts_names) return read(context().files().resolve(context().expand(settings().file)), streams);
    while (const auto batch = streams.take()) {
      for (std::size_t index = 0; index < batch->rows() && !is_at_limit(); ++index) {
        read(name_.existing_file(batch->row(index), context().files()).path, streams);
      }
    }
  }

 private:
  bool is_at_limit() const { return settings().limit > 0 && rows_ >= settings().limit; }

  void announce(RowMeta fields, Output& output) {
    first_fields_ = fields.describe();
    if (settings().row_number) fields.add({context().expand(settings().row_number.name), Type::Integer});
    if (settings().file_name) fields.add({context().expand(settings().file_name.name), Type::String, 100});
    output.announce(make_layout(std::move(fields)));
  }

  void read(const std::string& path, Output& output) {
    DbfFile table(context().files(), path, charset_, conventions());
    if (first_fields_.empty()) announce(table.layout(), output);
    if (const std::string fields = table.layout().describe(); !equals_ignoring_case(fields, first_fields_)) {
      fail(ErrorKind::Data, "{} has the fields {}, but the first file has {}", path, fields, first_fields_);
    }
    add_result_file(context(), path, "File was read by an XBase input step");
    const std::string address = file_address(path);
    for (Row row; !is_at_limit() && table.next(row);) {
      ++rows_;
      if (settings().row_number) row.emplace_back(rows_);
      if (settings().file_name) row.emplace_back(path_as_text(address));
      context().count(Counter::Input, 1);
      output.put_row(row);
    }
  }

  Charset charset_;
  RowText name_;
  std::string first_fields_;
  std::int64_t rows_ = 0;
};

}

SAMOVAR_STEP("XBaseInput", XBaseInput);

}
