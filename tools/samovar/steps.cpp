#include <algorithm>

#include "cli/session.h"
#include "cli/type_description.h"
#include "common.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::cli {
namespace {

void print_options(const std::vector<OptionInfo>& options, const std::string& indent) {
  for (const OptionInfo& option : options) {
    std::vector<std::string> facts{option.choices.empty() ? option.kind : "one of " + join(option.choices, ", ")};
    if (!option.default_value.empty()) facts.push_back("default " + quote(option.default_value));
    if (!option.injection_key.empty()) facts.push_back("injected as " + option.injection_key);
    print_line(fmt::format("{0}{1} ({2})\n{0}    {3}", indent, option.path.empty() ? "." : option.path,
                           join(facts, "; "), option.doc));
    print_options(option.items, indent + "  ");
  }
}

void print_type(std::string_view kind, const TypeDescription& type) {
  print_line(fmt::format("{} ({} {})\n{}", type.title, kind, join(type.ids, ", "), type.summary));
  for (const std::string& note : type.notes) print_line(note);
  print_line("");
  print_options(type.options, "  ");
}

bool is_called(const TypeDescription& type, std::string_view name) {
  const auto matches = [&](const std::string& text) { return equals_ignoring_case(text, name); };
  return matches(type.title) || std::any_of(type.ids.begin(), type.ids.end(), matches);
}

}

int steps(const std::string& type, const SiteOptions& site) {
  Engine engine(engine_options(site));
  Table table{{"Kind", "Type", "Name in Spoon"}};
  for (const std::string kind : {"step", "entry"}) {
    for (const Registry::Listing& listing : engine.registry().list(kind)) {
      const TypeDescription described =
          (kind == "step" ? describe_step : describe_job_entry)(engine.registry(), listing);
      if (!type.empty() && !is_called(described, type)) continue;
      if (!type.empty()) print_type(kind, described);
      table.push_back({kind, described.ids.front(), described.title});
    }
  }
  if (table.size() == 1) fail(ErrorKind::Invalid, "there is no step or job entry type {}", quote(type));
  if (type.empty()) print_table(table, 1);
  return 0;
}

}
