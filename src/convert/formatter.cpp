
#include "convert/address.h"
#include "convert/conversion.h"
#include "convert/field_masks.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/trim.h"

namespace samovar {
namespace {

Column pad(const Column& texts, std::size_t length) {
  ColumnBuilder padded(Type::String, texts.size());
  const std::span<Text> cells = padded.cells<Text>();
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const std::string_view text = utf16_substring(texts.cells<Text>()[row].view(), 0, length);
    const std::size_t spaces = length - utf16_length(text);
    char* to = padded.arena().reserve(text.size() + spaces);
    std::fill_n(to + text.copy(to, text.size()), spaces, ' ');
    cells[row] = padded.arena().commit(text.size() + spaces);
  }
  return padded.finish();
}

Conversion numbers_to_text(ValueMeta field, const Conventions& conventions) {
  if (field.mask.empty()) field.lazy_mask.reset();
  field.mask = output_mask(field, conventions);
  return [mask = NumberMask(field, conventions)](const Column& values, const Blame&) { return mask.format(values); };
}

Conversion unpadded(const ValueMeta& field, const Conventions& conventions) {
  if (is_numeric(field.type)) return numbers_to_text(field, conventions);
  if (is_temporal(field.type)) {
    return [mask = compile_date_mask(field, conventions)](const Column& values, const Blame&) {
      return mask.format(values);
    };
  }
  switch (field.type) {
    case Type::Boolean: {
      const Text yes(field.length >= 3 ? "true" : "Y");
      const Text no(field.length >= 3 ? "false" : "N");
      return for_cells<bool>(Type::String, [yes, no](Arena&, bool value) { return value ? yes : no; });
    }
    case Type::Binary:
      return for_cells<Text>(Type::String,
                             [charset = Charset(field.encoding, conventions)](Arena& arena, const Text& bytes) {
                               return arena.text(charset.decode(bytes.view()));
                             });
    case Type::InternetAddress:
      return for_cells<Text>(Type::String,
                             [](Arena& arena, const Text& bytes) { return arena.text(format_address(bytes.view())); });
    default:
      return [sides = field.trim](const Column& texts, const Blame&) {
        return trim_texts(texts, sides).retyped(Type::String);
      };
  }
}

}

Conversion to_text(const ValueMeta& field, const Conventions& conventions) {
  Conversion plain = unpadded(field, conventions);
  const bool never_padded = field.type == Type::Timestamp || field.type == Type::InternetAddress;
  if (!field.pad_output || field.length <= 0 || never_padded) return plain;
  return [plain, length = field.length](const Column& values, const Blame& blame) {
    return pad(plain(values, blame), length);
  };
}

struct Formatter::Compiled {
  std::string name;
  Type type;
  Conversion conversion;
};

Formatter::Formatter(const ValueMeta& field, const Conventions& conventions)
    : compiled_(std::make_shared<const Compiled>(Compiled{field.name, field.type, to_text(field, conventions)})) {}

Column Formatter::format(const Column& values) const {
  RowErrors errors;
  Column texts = compiled_->conversion(values, {errors, compiled_->name});
  errors.throw_first();
  return texts;
}

std::string Formatter::format(const Value& value) const {
  const Column texts = format(Column::constant(compiled_->type, value, 1));
  return std::string(texts.cells<Text>()[0].view());
}

}
