#include "automation/console/routes.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "samovar/error.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/strings.h"

namespace samovar::automation::console {
namespace {

using Json = nlohmann::json;

constexpr std::int64_t usual_rows = 1000;
constexpr std::int64_t most_rows = 100'000;
constexpr std::size_t largest_report = 64 << 20;

Reply rows(const Table& table) {
  Json list = Json::array();
  for (const Row& row : table.rows) {
    Json& object = list.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) object[table.columns[i]] = row[i];
  }
  return json_reply(list);
}

Reply done() { return json_reply(Json::object()); }
Reply requests(std::int64_t count) { return json_reply({{"requests", count}}); }

std::string job(const Context& c) { return c.parameters.required("job"); }

std::int64_t limit(const Context& c) {
  const std::int64_t count = c.parameters.number("limit", usual_rows);
  if (count > most_rows) fail(ErrorKind::Invalid, "limit is {}; expected at most {}", count, most_rows);
  return count;
}

Filter filter(const Context& c) {
  return {c.parameters.text("job"), c.parameters.text("from"), c.parameters.text("to"), limit(c)};
}

Downstream downstream(const Context& c) { return c.parameters.flag("downstream") ? Downstream::Yes : Downstream::No; }

/// The caller names a script, never a path. The path that the repository has for it is not trusted either.
/// Returns the file's size, or 0 if there is none.
std::uintmax_t check_output(const Context& c, Output output) {
  namespace fs = std::filesystem;
  const Table steps = c.operations.steps(job(c), c.parameters.number("session"));
  const auto column =
      std::find(steps.columns.begin(), steps.columns.end(), output == Output::Log ? "LogFile" : "ReportFile");
  for (const Row& step : steps.rows) {
    const std::string& file = step[column - steps.columns.begin()];
    if (step[0] != c.parameters.required("script") || !fs::exists(file)) continue;
    const fs::path inside = fs::relative(file, c.operations.settings().log);
    if (inside.empty() || *inside.begin() == "..") fail(ErrorKind::Invalid, "That file is not in the log folder");
    return fs::file_size(file);
  }
  return 0;
}

OutputPiece read_piece(const Context& c, Output output, std::int64_t offset) {
  return c.operations.read_output(job(c), c.parameters.number("session"), c.parameters.required("script"), output,
                                  offset);
}

/// As bytes, since a piece may end inside a character.
Reply log_piece(const Context& c) {
  const std::uintmax_t size = check_output(c, Output::Log);
  const OutputPiece piece = read_piece(c, Output::Log, c.parameters.number("offset", 0));
  return {.body = piece.bytes,
          .content_type = "text/plain; charset=utf-8",
          .headers = {{"X-Next-Offset", std::to_string(piece.next_offset)},
                      {"X-Size", std::to_string(size)},
                      {"X-Last", piece.is_last ? "true" : "false"}}};
}

/// A job can write anything to its report, so the browser is told to give it no rights.
Reply report(const Context& c) {
  check_output(c, Output::Report);
  Reply reply{.body = {},
              .content_type = "text/html; charset=utf-8",
              .headers = {{"Content-Security-Policy",
                           "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'"}}};
  while (reply.body.size() <= largest_report) {
    const OutputPiece piece = read_piece(c, Output::Report, static_cast<std::int64_t>(reply.body.size()));
    if (piece.bytes.empty()) return reply;
    reply.body += piece.bytes;
  }
  fail(ErrorKind::Invalid, "The report is larger than {} MiB", largest_report >> 20);
}

Reply events(const Context& c) {
  const std::string status = c.parameters.text("status");
  if (!status.empty() && status != "O" && status != "A" && status != "C") {
    fail(ErrorKind::Invalid, "status is {}; expected O, A or C", quote(status));
  }
  return rows(c.operations.events(status, limit(c)));
}

Reply definitions(const Context& c) {
  // In this order a change between the two makes `apply` refuse, rather than overwrite it.
  const std::int64_t revision = c.operations.definition_revision();
  return json_reply({{"revision", revision}, {"text", c.operations.export_definitions()}});
}

Reply preview(const Context& c) {
  const std::string text = c.parameters.required("text");
  const std::vector<std::string> problems = Operations::validate(text);
  return json_reply({{"problems", problems},
                     {"changes", problems.empty() ? c.operations.preview(text) : std::vector<std::string>()}});
}

Reply apply(const Context& c) {
  return json_reply(
      {{"changes", c.operations.apply(c.actor, c.parameters.required("text"), c.parameters.number("revision"))}});
}

Reply rerun(const Context& c) {
  return requests(c.operations.rerun(c.actor, job(c), c.parameters.text("date"), downstream(c)));
}

Reply backfill(const Context& c) {
  return requests(c.operations.backfill(c.actor, job(c), c.parameters.required("from"), c.parameters.required("to"),
                                        downstream(c)));
}

Reply cancel(const Context& c) { return requests(c.operations.cancel(c.actor, job(c), c.parameters.text("date"))); }

Reply reset(const Context& c) {
  c.operations.reset(c.actor, job(c), c.parameters.required("status"), c.parameters.text("date"));
  return done();
}

template <auto Start>
Reply start(const Context& c) {
  (c.operations.*Start)(c.actor, job(c), c.parameters.required("date"));
  return requests(1);
}

template <bool Enabled>
Reply enable(const Context& c) {
  c.operations.set_enabled(c.actor, job(c), Enabled);
  return done();
}

template <auto Change>
Reply change_event(const Context& c) {
  (c.operations.*Change)(c.actor, c.parameters.number("event"));
  return done();
}

constexpr bool get = false;
constexpr bool post = true;
constexpr std::string_view filters = "job from to limit";

// clang-format off
constexpr Route routes[] = {
  {get, "/api/servers", "", [](const Context& c) { return rows(c.operations.servers()); }},
  {get, "/api/jobs", "", [](const Context& c) { return rows(c.operations.jobs()); }},
  {get, "/api/links", "", [](const Context& c) { return rows(c.operations.links()); }},
  {get, "/api/status", filters, [](const Context& c) { return rows(c.operations.status(filter(c))); }},
  {get, "/api/runs", filters, [](const Context& c) { return rows(c.operations.runs(filter(c))); }},
  {get, "/api/files", filters, [](const Context& c) { return rows(c.operations.received_files(filter(c))); }},
  {get, "/api/why", "job", [](const Context& c) { return json_reply(c.operations.why(job(c))); }},
  {get, "/api/steps", "job session",
   [](const Context& c) { return rows(c.operations.steps(job(c), c.parameters.number("session"))); }},
  {get, "/api/log", "job session script offset", log_piece},
  {get, "/api/report", "job session script", report},
  {get, "/api/events", "status limit", events},
  {get, "/api/audit", "limit", [](const Context& c) { return rows(c.operations.audit_trail(limit(c))); }},
  {get, "/api/definitions", "", definitions},
  {post, "/api/definitions/preview", "text", preview},
  {post, "/api/definitions", "text revision", apply},
  {post, "/api/run", "job date", start<&Operations::run>},
  {post, "/api/force", "job date", start<&Operations::force>},
  {post, "/api/rerun", "job date downstream", rerun},
  {post, "/api/backfill", "job from to downstream", backfill},
  {post, "/api/cancel", "job date", cancel},
  {post, "/api/reset", "job status date", reset},
  {post, "/api/enable", "job", enable<true>},
  {post, "/api/disable", "job", enable<false>},
  {post, "/api/events/acknowledge", "event", change_event<&Operations::acknowledge_event>},
  {post, "/api/events/close", "event", change_event<&Operations::close_event>},
};
// clang-format on

Fields members_of(const std::string& body) {
  const auto only_flat = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > 1) fail(ErrorKind::Invalid, "The body's members must be strings, numbers or booleans");
    return true;
  };
  const Json object = Json::parse(body, only_flat, false);
  if (!object.is_object()) fail(ErrorKind::Invalid, "The body is not a JSON object");
  Fields fields;
  for (const auto& [name, value] : object.items())
    fields[name] = value.is_string() ? value.get<std::string>() : value.dump();
  return fields;
}

}

Parameters::Parameters(const Call& call) : fields_(call.is_post ? members_of(call.body) : call.query) {
  if (call.is_post && !call.query.empty()) fail(ErrorKind::Invalid, "A POST takes its parameters in the body");
  for (const auto& [name, value] : fields_) {
    // The databases' clients would cut the text there.
    if (value.find('\0') != std::string::npos) fail(ErrorKind::Invalid, "{} holds a NUL character", quote(name));
    if (valid_utf8_size(value) != value.size()) fail(ErrorKind::Invalid, "{} is not UTF-8", quote(name));
  }
}

void Parameters::allow_only(std::string_view names) const {
  const std::vector<std::string_view> allowed = split(names, ' ');
  for (const auto& [name, value] : fields_) {
    if (std::find(allowed.begin(), allowed.end(), name) != allowed.end()) continue;
    fail(ErrorKind::Invalid, "There is no parameter {}; expected: {}", quote(name), names.empty() ? "none" : names);
  }
}

std::string Parameters::text(const std::string& name) const { return fields_.contains(name) ? fields_.at(name) : ""; }

std::string Parameters::required(const std::string& name) const {
  std::string value = text(name);
  if (value.empty()) fail(ErrorKind::Invalid, "{} is missing", name);
  return value;
}

std::int64_t Parameters::number(const std::string& name, std::optional<std::int64_t> fallback) const {
  if (fallback && !fields_.contains(name)) return *fallback;
  const std::int64_t value = parse_integer(required(name)).value_or(-1);
  if (value < 0) fail(ErrorKind::Invalid, "{} is {}; expected a whole number", name, quote(text(name)));
  return value;
}

bool Parameters::flag(const std::string& name) const {
  const std::string value = text(name);
  if (!value.empty() && value != "true" && value != "false") {
    fail(ErrorKind::Invalid, "{} is {}; expected true or false", name, quote(value));
  }
  return value == "true";
}

const Route* find_route(const Call& call) {
  for (const Route& route : routes) {
    if (route.is_post == call.is_post && route.path == call.path) return &route;
  }
  return nullptr;
}

Reply json_reply(const Json& value) { return {value.dump(-1, ' ', false, Json::error_handler_t::replace)}; }

Reply refusal(int status, const std::string& message) {
  Reply reply = json_reply({{"error", message}});
  reply.status = status;
  return reply;
}

}
