#include "convert/field_masks.h"

#include <algorithm>

#include "samovar/sdk/convert.h"

namespace samovar {
namespace {

std::string setting_or(const Conventions& conventions, std::string_view name, std::string_view fallback) {
  const std::string mask = conventions.variables.get(name);
  return mask.empty() ? std::string(fallback) : mask;
}

std::string zero_padded(const ValueMeta& field) {
  // Databases give fields without a limit a length in the millions; Java never shows more digits than these.
  constexpr int most_double_digits = 309;
  const int length = std::min(field.length, field.type == Type::BigNumber ? Decimal::max_digits : most_double_digits);
  std::string zeros(length, '0');
  if (field.type != Type::Integer && field.precision < 0) {
    zeros += ".00";
  } else if (field.type != Type::Integer) {
    zeros += '0';
    if (field.precision <= length) zeros[length - field.precision] = '.';
    if (field.precision == length + 1) return "." + zeros + ";-" + zeros;  // the point takes the sign's place
  }
  return " " + zeros + ";-" + zeros;
}

}

std::string default_mask(Type type, const Conventions& conventions) {
  switch (type) {
    case Type::Integer: return setting_or(conventions, "KETTLE_DEFAULT_INTEGER_FORMAT", "####0;-####0");
    case Type::Number:
      return setting_or(conventions, "KETTLE_DEFAULT_NUMBER_FORMAT", "####0.0#########;-####0.0#########");
    case Type::BigNumber:
      return setting_or(conventions, "KETTLE_DEFAULT_BIGNUMBER_FORMAT",
                        "######0.0###################;-######0.0###################");
    case Type::Date: return setting_or(conventions, "KETTLE_DEFAULT_DATE_FORMAT", "yyyy/MM/dd HH:mm:ss.SSS");
    case Type::Timestamp:
      return setting_or(conventions, "KETTLE_DEFAULT_TIMESTAMP_FORMAT", "yyyy/MM/dd HH:mm:ss.SSSSSSSSS");
    default: return {};
  }
}

std::string output_mask(const ValueMeta& field, const Conventions& conventions) {
  if (!field.mask.empty()) return field.mask;
  return is_numeric(field.type) && field.length > 0 ? zero_padded(field) : default_mask(field.type, conventions);
}

DateMask compile_date_mask(const ValueMeta& field, const Conventions& conventions) {
  return {output_mask(field, conventions), conventions, field.date_zone, field.date_locale, field.lenient_date};
}

}
