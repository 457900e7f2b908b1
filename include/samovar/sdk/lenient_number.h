#pragma once

#include "samovar/error.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/strings.h"

namespace SAMOVAR_API samovar {

/// For an option where Kettle takes anything but a whole number as 0, and flows rely on it, as with a variable that
/// is not set. Such a text gets a warning that names `what`.
inline std::int64_t number_or_zero(const VarText& option, std::string_view what, const Context& context) {
  const std::string text = context.expand(option);
  const auto number = parse_integer(text);
  if (!number && !text.empty()) {
    context.log().warning(fmt::format("{} is {}, which is not a whole number, so 0 is used", what, quote(text)));
  }
  return number.value_or(0);
}

}
