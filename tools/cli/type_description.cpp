#include "cli/type_description.h"

#include "samovar/sdk/entry.h"
#include "samovar/sdk/step.h"

namespace samovar::cli {

TypeDescription describe_step(Registry& registry, const Registry::Listing& listing) {
  const StepType& type = *registry.find_step(listing.ids.front());
  TypeDescription entry{listing.ids, listing.family, std::string(type.traits.title), std::string(type.traits.summary)};
  if (!type.traits.error_code.empty()) {
    entry.notes.push_back(fmt::format("It can have an error hop, with the code `{}`.", type.traits.error_code));
  }
  if (type.traits.single_copy) entry.notes.emplace_back("Running it in several copies changes its result.");
  Options options(entry.options);
  type.declare(options);
  return entry;
}

TypeDescription describe_job_entry(Registry& registry, const Registry::Listing& listing) {
  const EntryType& type = *registry.find_entry(listing.ids.front());
  TypeDescription entry{listing.ids, listing.family, std::string(type.traits.title), std::string(type.traits.summary)};
  if (!type.traits.evaluates) entry.notes.emplace_back("Only unconditional hops leave it.");
  if (type.traits.keeps_errors) entry.notes.emplace_back("A hop into it does not clear earlier errors.");
  Options options(entry.options);
  type.declare(options);
  return entry;
}

}
