#include "samovar/expr/digest.h"
#include "samovar/expr/escape.h"
#include "samovar/expr/text.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"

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

/// How many bytes Java reads as one character, or as one fault, at the start of UTF-8 that need not be valid.
std::size_t java_sequence_size(std::string_view bytes) {
  const auto byte = [&](std::size_t at) { return at < bytes.size() ? static_cast<unsigned char>(bytes[at]) : 0U; };
  const unsigned lead = byte(0);
  const bool out_of_range =
      (lead == 0xE0 && byte(1) < 0xA0) || (lead == 0xF0 && byte(1) < 0x90) || (lead == 0xF4 && byte(1) > 0x8F);
  if (lead < 0xC2 || lead > 0xF4 || out_of_range) return 1;
  const std::size_t wanted = 2 + static_cast<std::size_t>(lead >= 0xE0) + static_cast<std::size_t>(lead >= 0xF0);
  std::size_t size = 1;
  while (size < wanted && (byte(size) & 0xC0) == 0x80) ++size;
  return size;
}

/// Stored keys depend on exactly which bytes Java replaces (checksum-file-from-older-version).
std::string decode_as_java(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::string_view sequence = bytes.substr(0, java_sequence_size(bytes));
    text += valid_utf8_size(sequence) == sequence.size() ? sequence : "\uFFFD";
    bytes.remove_prefix(sequence.size());
  }
  return text;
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
        digest_(settings.kind),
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
    std::vector<Column> texts;
    for (const std::size_t index : indexes_) {
      const Column values = input.column(index).resolve(errors);
      texts.push_back(formatters_.empty() ? java_text(values, conventions())
                                          : formatters_[texts.size()].format(values));
    }
    ColumnBuilder sums(type_);
    for (std::size_t row = 0; row < input.rows(); ++row) {
      add_row(texts, row);
      if (type_ == Type::Integer) {
        sums.append_cell(digest_.finish_number());
      } else {
        sums.append_text(written(digest_.finish()));
      }
    }
    const bool old_hex = type_ == Type::String && settings().notation == Notation::Hex && settings().compatible;
    return input.extended(output_layout(), {old_hex ? hex_encode(sums.finish(), HexWidth::Byte) : sums.finish()});
  }

 private:
  void add_row(const std::vector<Column>& texts, std::size_t row) {
    bytes_.clear();
    for (const Column& column : texts) {
      if (&column != texts.data()) bytes_ += settings().separator;
      const std::string_view text = column.cells<Text>()[row].view();
      if (column.is_null(row)) {
        bytes_ += method_ == Method::Bytes ? "" : "null";
      } else if (charset_.is_utf8() || column.type() == Type::Binary) {
        bytes_ += text;
      } else {
        bytes_ += charset_.encode(text);
      }
    }
    digest_.add(bytes_);
  }

  /// For the old hex digits, the text that they spell.
  std::string written(std::string_view digest) const {
    if (settings().notation == Notation::Binary) return std::string(digest);
    if (settings().notation == Notation::Hex && !settings().compatible) return to_hex(digest);
    if (settings().notation == Notation::Hex)
      return charset_.is_utf8() ? decode_as_java(digest) : charset_.decode(digest);
    std::string text;
    for (const char byte : digest) text.append(std::to_string(static_cast<unsigned char>(byte))).append("-");
    return text.substr(0, text.size() - 1);
  }

  Method method_;
  Digest digest_;
  Charset charset_;
  Type type_ = Type::Integer;
  std::vector<std::size_t> indexes_;
  std::vector<Formatter> formatters_;
  std::string bytes_;
};

}
}

SAMOVAR_STEP("CheckSum", samovar::Checksum);
