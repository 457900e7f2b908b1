#include "automation/console/site.h"

#include <nlohmann/json.hpp>

#include "automation/console/page_files.h"
#include "automation/console/routes.h"
#include "automation/console/secrets.h"
#include "samovar/error.h"

namespace samovar::automation::console {
namespace {

constexpr std::string_view bearer = "Bearer ";

std::string content_type_of(std::string_view name) {
  if (name.ends_with(".svg")) return "image/svg+xml";
  return fmt::format("text/{}; charset=utf-8", name.ends_with(".js") ? "javascript" : name.substr(name.rfind('.') + 1));
}

Reply page_file(const Call& call) {
  const std::string path = call.path == "/" ? "/index.html" : call.path;
  for (const PageFile& file : page_files()) {
    if (!call.is_post && path == fmt::format("/{}", file.name))
      return {std::string(file.text), content_type_of(file.name)};
  }
  return refusal(404, "There is no such page");
}

Reply with_header(Reply reply, const std::string& name, const std::string& value) {
  reply.headers[name] = value;
  return reply;
}

Reply not_logged_in(const std::string& message) {
  return with_header(refusal(401, message), "WWW-Authenticate", "Bearer");
}

}

Operations& Site::operations() { return operations_ ? *operations_ : operations_.emplace(settings_); }

Reply Site::answer(const Call& call) {
  if (!call.path.starts_with("/api/")) return page_file(call);
  try {
    return call.is_post && call.path == "/api/login" ? log_in(call) : answer_api(call);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Invalid) return refusal(400, error.what());
    const std::lock_guard lock(mutex_);
    operations_.reset();
    // The caller may be a stranger, and the error may name hosts and files.
    return refusal(503, "The repository cannot be used just now; `etlauto status` says why");
  }
}

Reply Site::log_in(const Call& call) {
  const Parameters parameters(call);
  parameters.allow_only("user password");
  const std::string user = parameters.required("user");
  const std::string password = parameters.required("password");
  const std::string who = digest(call.client_address + " " + user);

  const std::lock_guard one_at_a_time(login_mutex_);
  if (const std::int64_t wait = throttle_.seconds_to_wait(who, settings_.clock()); wait > 0) {
    return with_header(refusal(429, fmt::format("Too many failures; try again in {} s", wait)), "Retry-After",
                       std::to_string(wait));
  }
  std::unique_lock lock(mutex_);
  const std::optional<Account> account = Accounts(operations()).find(user);
  lock.unlock();
  const bool matches = password_matches(account ? account->password_hash : "", password);
  lock.lock();

  if (!account || !matches) {
    throttle_.failed(who, settings_.clock());
    // An unknown name is left out, for it is often a password in the wrong box.
    if (account) operations().audit({user}, "login failed", "from " + call.client_address);
    return not_logged_in("Wrong user name or password");
  }
  throttle_.succeeded(who);
  operations().audit({user}, "login", "from " + call.client_address);
  sessions_.close(call.session);
  const std::int64_t now = settings_.clock();
  const std::string cookie = sessions_.open(*account, now);
  Reply reply = describe(*account, sessions_.find(cookie, now)->csrf_token);
  reply.session = cookie;
  return reply;
}

Reply Site::describe(const Account& account, const std::string& csrf_token) {
  return json_reply({{"user", account.name},
                     {"role", account.role},
                     {"csrf_token", csrf_token},
                     {"server", settings_.server},
                     {"now", operations().now()}});
}

Reply Site::answer_api(const Call& call) {
  const std::lock_guard lock(mutex_);
  const Session* session = nullptr;
  std::optional<Account> account;
  if (call.authorization.starts_with(bearer)) {
    account = Accounts(operations()).find_by_token(call.authorization.substr(bearer.size()));
  } else {
    session = sessions_.find(call.session, settings_.clock());
    if (session != nullptr) account = Accounts(operations()).find(session->user);
  }
  if (!account || (session != nullptr && session->password_hash != account->password_hash)) {
    return not_logged_in("Log in, or send a valid token");
  }
  // A browser adds the cookie by itself, whichever site makes it send the request.
  if (session != nullptr && call.is_post && !same_secret(call.csrf_token, session->csrf_token)) {
    return refusal(403, "The X-CSRF-Token header is missing or wrong");
  }

  if (!call.is_post && call.path == "/api/session")
    return describe(*account, session != nullptr ? session->csrf_token : "");
  if (call.is_post && call.path == "/api/logout") {
    sessions_.close(call.session);
    return {.body = "{}", .session = ""};
  }
  const Route* route = find_route(call);
  if (route == nullptr)
    return refusal(404, fmt::format("There is no {} {}", call.is_post ? "POST" : "GET", quote(call.path)));
  if (route->is_post && !account->is_operator()) return refusal(403, "Only an operator may do that");
  const Parameters parameters(call);
  parameters.allow_only(route->parameters);
  return route->answer({operations(), {account->name}, parameters});
}

}
