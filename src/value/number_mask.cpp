#include "samovar/sdk/number_mask.h"

#include "value/number_pattern.h"

namespace samovar {

NumberMask::NumberMask(const ValueMeta& field, const Conventions& conventions)
    : pattern_(std::make_shared<const NumberPattern>(compile_number_pattern(field, conventions))) {}

std::optional<Value> NumberMask::parse(std::string_view text, Type type) const {
  return parse_number(*pattern_, text, type);
}

std::string NumberMask::format(const Value& number) const { return format_number(*pattern_, number); }

}
