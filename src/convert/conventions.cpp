#include "samovar/sdk/conventions.h"

#include <cstdlib>
#include <filesystem>

namespace samovar {
namespace {

std::string setting(const Variables& variables, std::string_view name, std::string_view fallback) {
  const std::string value = variables.get(name);
  return value.empty() ? std::string(fallback) : value;
}

std::string machine_zone() {
  const char* variable = std::getenv("TZ");  // NOLINT(concurrency-mt-unsafe): the library never sets the environment
  std::string zone = variable != nullptr ? variable : "";
  if (zone.starts_with(':')) zone.erase(0, 1);
  if (!zone.empty() && !zone.starts_with('/')) return zone;
  std::error_code ignored;
  const std::string file = std::filesystem::weakly_canonical(zone.empty() ? "/etc/localtime" : zone, ignored);
  constexpr std::string_view folder = "zoneinfo/";
  const std::size_t at = file.find(folder);
  return at == std::string::npos ? "UTC" : file.substr(at + folder.size());
}

std::string default_locale(const Variables& variables) {
  const std::string language = setting(variables, "user.language", "en");
  const std::string country = setting(variables, "user.country", language == "en" ? "US" : "");
  return country.empty() ? language : language + "_" + country;
}

}

Conventions::Conventions(const Variables& variables, Services& services)
    : empty_is_null(!variables.is_on("KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL")),
      replace_bad_characters(variables.is_on("SAMOVAR_REPLACE_BAD_CHARACTERS")),
      encoding(setting(variables, "file.encoding", "UTF-8")),
      zone(setting(variables, "user.timezone", machine_zone())),
      locale(default_locale(variables)),
      variables(variables),
      services(&services) {}

}
