#include "samovar/expr/digest.h"
#include "samovar/expr/escape.h"
#include "samovar/expr/map_text.h"
#include "samovar/expr/text.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"
#include "samovar/sdk/tasks.h"

namespace samovar {
namespace {

enum class Notation { Decimal, Hex, Binary };
enum class Method { Unset, Bytes, Formatted, Native };

struct ChecksumSettings {
  DigestKind kind = DigestKind::Crc32;
  VarText result;
  Notation notation = Notation::Decimal;
  bool compatible = true;
  Method method = Method::Unset;
  std::string separator;
  std::vector<std::string> fields;

  void declare(Options& options) {
    options.choice("checksumtype", kind,
                   {{"CRC32", DigestKind::Crc32},
                    {"ADLER32", DigestKind::Adler32},
                    {"MD5", DigestKind::Md5},
                    {"SHA-1", DigestKind::Sha1},
                    {"SHA-256", DigestKind::Sha256}},
                   "The algorithm; the first two give an Integer.", "TYPE");
    options.add("resultfieldName", result, "The name of the new field.", "RESULT_FIELD");
    options.choice("resultType", notation,
                   {{"string", Notation::Decimal}, {"hexadecimal", Notation::Hex}, {"binary", Notation::Binary}},
                   "Whether a digest is a list of decimal bytes, hex digits or Binary.", "RESULT_TYPE");
    options.add("compatibilityMode", compatible, "Whether hex digits are those of old versions, which lose bits.",
                "COMPATIBILITY_MODE");
    options.choice(
        "evaluationMethod", method,
        {{"BYTES", Method::Bytes}, {"PENTAHO_STRINGS", Method::Formatted}, {"NATIVE_STRINGS", Method::Native}},
        "Values count as Java's text without nulls, as formatted text, or as Java's text.", "EVALUATION_METHOD");
    options.add("fieldSeparatorString", separator, "A text that counts between two fields.", "FIELD_SEPARATOR_STRING");
    options.list("fields/field", "name", fields, "The fields that count; all of them if none is listed.", "FIELD_NAME");
  }
};

/// What Java reads as one character, or as one fault, at the start of UTF-8 that need not be valid.
struct Sequence {
  std::size_t size;
  bool is_valid;
};

Sequence first_sequence(std::string_view bytes) {
  const auto byte = [&](std::size_t at) { return at < bytes.size() ? static_cast<unsigned char>(bytes[at]) : 0U; };
  const unsigned lead = byte(0);
  const bool out_of_range =
      (lead == 0xE0 && byte(1) < 0xA0) || (lead == 0xF0 && byte(1) < 0x90) || (lead == 0xF4 && byte(1) > 0x8F);
  if (lead < 0xC2 || lead > 0xF4 || out_of_range) return {1, lead < 0x80};
  const std::size_t wanted = 2 + static_cast<std::size_t>(lead >= 0xE0) + static_cast<std::size_t>(lead >= 0xF0);
  std::size_t size = 1;
  while (size < wanted && (byte(size) & 0xC0) == 0x80) ++size;
  const bool is_surrogate = lead == 0xED && byte(1) > 0x9F;
  return {size, size == wanted && !is_surrogate};
}

/// Stored keys depend on exactly which bytes Java replaces (checksum-file-from-older-version).
void decode_as_java(std::string_view bytes, std::string& out) {
  while (!bytes.empty()) {
    const Sequence sequence = first_sequence(bytes);
    out += sequence.is_valid ? bytes.substr(0, sequence.size) : "\uFFFD";
    bytes.remove_prefix(sequence.size);
  }
}

void append_decimal_bytes(std::string_view bytes, std::string& out) {
  for (const char byte : bytes) out.append(std::to_string(static_cast<unsigned char>(byte))) += '-';
  out.pop_back();
}

template <class Append>
Column spell(const Column& digests, Append append) {
  const auto rewrite = [&](std::string_view digest, std::string& out) {
    append(digest, out);
    return true;
  };
  return map_text(digests, rewrite).retyped(Type::String);
}

Column plain_hex(const Column& digests) {
  ColumnBuilder texts(Type::String);
  for (const Text& digest : digests.cells<Text>()) {
    write_hex(digest.view(), texts.arena().reserve(2 * digest.size()));
    texts.append_cell(texts.arena().commit(2 * digest.size()));
  }
  return texts.finish();
}

Conventions replacing_bad_characters(Conventions conventions) {
  conventions.replace_bad_characters = true;
  return conventions;
}

class Checksum : public WithSettings<ChecksumSettings, BatchStep> {
 public:
  static constexpr StepTraits traits{
      .title = "Add a checksum", .summary = "Adds a checksum or digest of some fields.", .error_code = "CheckSum001"};

  Checksum(const Settings& settings, StepContext& context)
      : WithSettings(settings, context),
        method_(settings.method),
        charset_({}, replacing_bad_characters(conventions())) {
    if (settings.result.empty()) fail(ErrorKind::Invalid, "the result field has no name");
    if (method_ != Method::Unset) return;
    const std::string usual = lower_ascii(conventions().variables.get("KETTLE_DEFAULT_CHECKSUM_EVALUATION_METHOD"));
    method_ = usual == "native_strings" ? Method::Native : Method::Bytes;
    if (usual == "pentaho_strings") method_ = Method::Formatted;
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    indexes_ = fields.indexes_of(settings().fields);
    while (settings().fields.empty() && indexes_.size() < fields.size()) indexes_.push_back(indexes_.size());
    for (const std::size_t index : indexes_) {
      if (method_ == Method::Formatted) formatters_.emplace_back(fields[index], conventions());
      if (method_ == Method::Native && fields[index].type == Type::Binary) {
        fail(ErrorKind::Invalid, "the Binary field {} has no native text; use the method BYTES",
             quote(fields[index].name));
      }
    }
    type_ = settings().notation == Notation::Binary ? Type::Binary : Type::String;
    if (settings().kind == DigestKind::Crc32 || settings().kind == DigestKind::Adler32) type_ = Type::Integer;
    fields.add({.name = context().expand(settings().result), .type = type_});
    return fields;
  }

  Batch transform(const Batch& input, RowErrors& errors) override {
    constexpr std::size_t task_rows = 1024;
    std::vector<Column> fields;
    for (std::size_t field = 0; field < indexes_.size(); ++field) fields.push_back(bytes_of(input, field, errors));
    std::vector<Column> sums((input.rows() + task_rows - 1) / task_rows);
    context().pool().for_each(sums.size(), [&](std::size_t task) {
      sums[task] = sum_rows(fields, task * task_rows, std::min(input.rows(), (task + 1) * task_rows));
    });
    return input.extended(output_layout(), {concat(sums)});
  }

 private:
  Column bytes_of(const Batch& input, std::size_t field, RowErrors& errors) const {
    const Column values = input.column(indexes_[field]).resolve(errors);
    Column texts = formatters_.empty() ? java_text(values, conventions()) : formatters_[field].format(values);
    if (charset_.is_utf8() || texts.type() == Type::Binary) return texts;
    return map_text(texts.retyped(Type::Binary), [&](std::string_view text, std::string& out) {
      if (charset_.extends_ascii() && is_ascii(text)) return false;
      out = charset_.encode(text);
      return true;
    });
  }

  Column sum_rows(const std::vector<Column>& fields, std::size_t first, std::size_t end) const {
    const std::string_view null_text = method_ == Method::Bytes ? "" : "null";
    Digest digest(settings().kind);
    ColumnBuilder sums(type_ == Type::Integer ? type_ : Type::Binary);
    std::string bytes;
    for (std::size_t row = first; row < end; ++row) {
      bytes.clear();
      for (const Column& field : fields) {
        if (&field != fields.data()) bytes += settings().separator;
        bytes += field.is_null(row) ? null_text : field.cells<Text>()[row].view();
      }
      digest.add(bytes);
      type_ == Type::Integer ? sums.append_cell(digest.finish_number()) : sums.append_text(digest.finish());
    }
    return type_ == Type::String ? written(sums.finish()) : sums.finish();
  }

  Column written(const Column& digests) const {
    if (settings().notation == Notation::Decimal) return spell(digests, append_decimal_bytes);
    if (!settings().compatible) return plain_hex(digests);
    const auto decode = [&](std::string_view digest, std::string& out) { out = charset_.decode(digest); };
    return hex_encode(charset_.is_utf8() ? spell(digests, decode_as_java) : spell(digests, decode), HexWidth::Byte);
  }

  Method method_;
  Charset charset_;
  Type type_ = Type::Integer;
  std::vector<std::size_t> indexes_;
  std::vector<Formatter> formatters_;
};

}
}

SAMOVAR_STEP("CheckSum", samovar::Checksum);
