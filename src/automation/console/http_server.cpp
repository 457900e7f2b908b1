#include "automation/console/http_server.h"

#include <httplib.h>

#include <csignal>
#include <future>

#include "automation/console/site.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::automation::console {
namespace {

constexpr std::size_t thread_count = 16;
constexpr std::size_t largest_body = 8 << 20;
constexpr std::size_t largest_login = 8 << 10;
constexpr const char* policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

std::unique_ptr<httplib::Server> make_server(const Endpoint& endpoint) {
  if (endpoint.certificate.empty() && endpoint.key.empty()) return std::make_unique<httplib::Server>();
  auto server = std::make_unique<httplib::SSLServer>(endpoint.certificate.c_str(), endpoint.key.c_str());
  if (!server->is_valid()) {
    fail(ErrorKind::Invalid, "The console cannot use the certificate {} with the key {}", quote(endpoint.certificate),
         quote(endpoint.key));
  }
  return server;
}

/// Refuses, before any body is read, what the console never takes. Another site's form cannot claim to be JSON.
std::optional<Reply> screen(const httplib::Request& request) {
  if (request.method == "GET" || request.method == "HEAD") return {};
  if (request.method != "POST") return refusal(405, "The console takes only GET and POST");
  const std::string type = request.get_header_value("Content-Type");
  if (!equals_ignoring_case(strip(split(type, ';')[0]), "application/json") || request.has_header("Content-Encoding")) {
    return refusal(415, "The body must be application/json, uncompressed");
  }
  return {};
}

std::string cookie_value(const httplib::Request& request, const std::string& prefix) {
  const std::string cookies = request.get_header_value("Cookie");
  for (const std::string_view cookie : split(cookies, ';')) {
    if (strip(cookie).starts_with(prefix)) return std::string(strip(cookie).substr(prefix.size()));
  }
  return {};
}

}

struct HttpServer::State {
  State(const Settings& settings, const Endpoint& where)
      : site(settings), endpoint(where), server(make_server(where)) {}

  bool is_secure() const { return !endpoint.key.empty(); }
  /// Browsers share a host's cookies among its ports.
  std::string cookie_prefix() const { return fmt::format("etlauto{}=", endpoint.port); }

  void send(const Reply& reply, httplib::Response& response) const {
    Fields headers = reply.headers;
    headers.insert({{"Content-Security-Policy", policy},
                    {"X-Content-Type-Options", "nosniff"},
                    {"Referrer-Policy", "no-referrer"},
                    {"Cross-Origin-Resource-Policy", "same-origin"},
                    {"Cache-Control", "no-store"}});
    if (reply.session) {
      headers["Set-Cookie"] =
          fmt::format("{}{}; Path=/; HttpOnly; SameSite=Strict{}{}", cookie_prefix(), *reply.session,
                      is_secure() ? "; Secure" : "", reply.session->empty() ? "; Max-Age=0" : "");
    }
    response.headers = {headers.begin(), headers.end()};
    response.status = reply.status;
    response.set_content(reply.body, reply.content_type);
  }

  Reply answer(const httplib::Request& request, std::string body) {
    return site.answer({.is_post = request.method == "POST",
                        .path = request.path,
                        .query = {request.params.begin(), request.params.end()},
                        .body = std::move(body),
                        .client_address = request.remote_addr,
                        .session = cookie_value(request, cookie_prefix()),
                        .authorization = request.get_header_value("Authorization"),
                        .csrf_token = request.get_header_value("X-CSRF-Token")});
  }

  /// The library's own limit on bodies does not cover chunked ones.
  Reply answer_post(const httplib::Request& request, const httplib::ContentReader& read) {
    const std::size_t most = request.path == "/api/login" ? largest_login : largest_body;
    std::string body;
    const bool is_whole =
        read([&](const char* bytes, std::size_t size) { return body.append(bytes, size).size() <= most; });
    if (body.size() > most) return refusal(413, fmt::format("The body is larger than {} bytes", most));
    return is_whole ? answer(request, std::move(body)) : refusal(400, "The body is incomplete");
  }

  void add_handlers() {
    using httplib::Request, httplib::Response;
    server->set_pre_routing_handler([this](const Request& request, Response& response) {
      // The library has no switch for ranges, which can multiply a reply, or for its slowest level of Brotli.
      auto& edited = const_cast<Request&>(request);
      edited.ranges.clear();
      edited.headers.erase("Accept-Encoding");
      const std::optional<Reply> refused = screen(request);
      if (!refused) return httplib::Server::HandlerResponse::Unhandled;
      send(*refused, response);
      return httplib::Server::HandlerResponse::Handled;
    });
    server->Get(".*", [this](const Request& request, Response& response) { send(answer(request, {}), response); });
    server->Post(".*", [this](const Request& request, Response& response, const httplib::ContentReader& read) {
      send(answer_post(request, read), response);
    });
    server->set_exception_handler(
        [this](const Request& /*request*/, Response& response, const std::exception_ptr& /*error*/) {
          send(refusal(500, "The console failed to answer"), response);
        });
  }

  void bind() {
    server->new_task_queue = [] { return new httplib::ThreadPool(thread_count); };
    // A connection that is kept open holds a thread, which polls it.
    server->set_keep_alive_max_count(1).set_keep_alive_timeout(2).set_tcp_nodelay(true);
    // The default, SO_REUSEPORT, would let two servers share the port unawares.
    server->set_socket_options([](int socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    const int wanted = endpoint.port;
    if (wanted == 0) endpoint.port = server->bind_to_any_port(endpoint.host);
    if (wanted == 0 ? endpoint.port < 0 : !server->bind_to_port(endpoint.host, wanted)) {
      fail(ErrorKind::Io, "The console cannot listen on port {} of {}", wanted, quote(endpoint.host));
    }
  }

  Site site;
  Endpoint endpoint;
  std::unique_ptr<httplib::Server> server;
  std::future<bool> listening;
};

Endpoint Endpoint::parse(const std::string& text) {
  Endpoint endpoint;
  const std::size_t colon = text.rfind(':');
  const std::int64_t port = parse_integer(colon == std::string::npos ? text : text.substr(colon + 1)).value_or(-1);
  if (colon != std::string::npos) endpoint.host = text.substr(0, colon);
  if (endpoint.host.starts_with('[') && endpoint.host.ends_with(']')) endpoint.host = text.substr(1, colon - 2);
  if (port < 0 || port > UINT16_MAX || endpoint.host.empty()) {
    fail(ErrorKind::Invalid, "AUTO_CONSOLE is {}; expected PORT, HOST:PORT or off", quote(text));
  }
  endpoint.port = static_cast<int>(port);
  return endpoint;
}

HttpServer::HttpServer(const Settings& settings, const Endpoint& endpoint)
    : state_(std::make_unique<State>(settings, endpoint)) {
  state_->add_handlers();
  state_->bind();
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  state_->listening = std::async(std::launch::async, &httplib::Server::listen_after_bind, state_->server.get());
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

HttpServer::~HttpServer() {
  // A stop before the thread has begun to listen is lost.
  constexpr std::chrono::milliseconds moment(1);
  while (!state_->server->is_running() && state_->listening.wait_for(moment) != std::future_status::ready) {
  }
  state_->server->stop();
  state_->listening.wait();
}

std::string HttpServer::url() const {
  const Endpoint& endpoint = state_->endpoint;
  const std::string host = endpoint.host.find(':') == std::string::npos ? endpoint.host : "[" + endpoint.host + "]";
  return fmt::format("{}://{}:{}/", state_->is_secure() ? "https" : "http", host, endpoint.port);
}

}
