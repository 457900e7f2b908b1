#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "automation/database.h"
#include "automation/settings.h"

namespace samovar::automation {

/// The scripts that make each version of the schema from the one before. A released script never changes.
std::span<const std::string_view> migrations();

/// Runs the scripts that the repository has not had, all or none. Refuses a repository of a later version.
void migrate(Database& database, std::span<const std::string_view> scripts = migrations());

/// Makes the site's folders and its repository, or brings them up to date. What exists is kept.
void initialise_site(const Settings& settings);

/// Connects to the site's repository. Throws unless its schema has exactly this program's version.
std::unique_ptr<Database> open_repository(const Settings& settings);

}
