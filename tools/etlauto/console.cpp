#include "console.h"

#include <cstdio>
#include <cstdlib>

#include "automation/console/accounts.h"
#include "automation/console/secrets.h"
#include "samovar/error.h"

namespace samovar::etlauto {
namespace {

using namespace automation;
using namespace automation::console;

constexpr std::size_t password_bytes = 15;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

struct SiteAccounts {
  Operations operations = site();
  Accounts accounts{operations};
};

/// Never from the command line, which other users can see.
std::string new_password(const Given& given) {
  if (!given.from_stdin) return random_secret(password_bytes);
  std::string line;
  for (int c = std::getchar(); c != EOF && c != '\n'; c = std::getchar()) line += static_cast<char>(c);
  if (line.ends_with('\r')) line.pop_back();
  return line;
}

void add_user(const Given& given) {
  const std::string password = new_password(given);
  SiteAccounts().accounts.add_user(user(), given.user, given.role, password);
  if (!given.from_stdin) fmt::print("{}\n", password);
}

void set_password(const Given& given) {
  const std::string password = new_password(given);
  SiteAccounts().accounts.set_password(user(), given.user, password);
  if (!given.from_stdin) fmt::print("{}\n", password);
}

void add_token(const Given& given) {
  fmt::print("{}\n", SiteAccounts().accounts.add_token(user(), given.user, given.name, given.days));
}

}

// clang-format off
std::vector<Command> account_commands() {
  return {
    {"users", {}, "List the console's users", [](const Given&) { print(SiteAccounts().accounts.users()); }},
    {"add-user", {"USER", "ROLE", "--stdin"}, "Add a user of the console, and print a fresh password", add_user},
    {"set-password", {"USER", "--stdin"}, "Give a user a fresh password, and print it", set_password},
    {"set-role", {"USER", "ROLE"}, "Change what a user may do",
     [](const Given& given) { SiteAccounts().accounts.set_role(user(), given.user, given.role); }},
    {"remove-user", {"USER"}, "Remove a user, with their tokens",
     [](const Given& given) { SiteAccounts().accounts.remove_user(user(), given.user); }},
    {"tokens", {}, "List the API tokens", [](const Given&) { print(SiteAccounts().accounts.tokens()); }},
    {"add-token", {"USER", "NAME", "--days"}, "Make an API token, and print it", add_token},
    {"remove-token", {"USER", "NAME"}, "Revoke an API token",
     [](const Given& given) { SiteAccounts().accounts.remove_token(user(), given.user, given.name); }},
  };
}
// clang-format on

std::unique_ptr<HttpServer> start_console(const Settings& settings, const Server::Reporter& report) {
  const std::string address = variable("AUTO_CONSOLE");
  if (address == "off") return nullptr;
  Endpoint endpoint = address.empty() ? Endpoint() : Endpoint::parse(address);
  endpoint.certificate = variable("AUTO_CONSOLE_CERTIFICATE");
  endpoint.key = variable("AUTO_CONSOLE_KEY");
  const bool has_users = !SiteAccounts().accounts.users().rows.empty();
  try {
    auto server = std::make_unique<HttpServer>(settings, endpoint);
    report("Console: " + server->url());
    if (!has_users) report("The console has no users yet; add one with `etlauto add-user NAME operator`");
    return server;
  } catch (const Error& error) {
    // Jobs should not wait for a port that nobody asked for.
    if (!address.empty() || error.kind() != ErrorKind::Io) throw;
    report(fmt::format("{}, so there is none; AUTO_CONSOLE names another port", error.what()));
    return nullptr;
  }
}

}
