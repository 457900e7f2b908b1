#include <array>
#include <utility>

#include "samovar/cells.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

constexpr std::array<std::pair<Type, std::string_view>, 11> names{{
    {Type::None, "None"},
    {Type::None, "-"},
    {Type::Number, "Number"},
    {Type::String, "String"},
    {Type::Date, "Date"},
    {Type::Boolean, "Boolean"},
    {Type::Integer, "Integer"},
    {Type::BigNumber, "BigNumber"},
    {Type::Binary, "Binary"},
    {Type::Timestamp, "Timestamp"},
    {Type::InternetAddress, "Internet Address"},
}};

}

std::string_view type_name(Type type) {
  for (const auto& [known, name] : names) {
    if (known == type) return name;
  }
  return {};
}

std::optional<Type> find_type(std::string_view name) {
  for (const auto& [type, known] : names) {
    if (equals_ignoring_case(known, name)) return type;
  }
  return std::nullopt;
}

}
