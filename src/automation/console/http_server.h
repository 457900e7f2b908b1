#pragma once

#include <memory>
#include <string>

#include "automation/settings.h"

namespace samovar::automation::console {

/// Where the console listens.
struct Endpoint {
  std::string host = "127.0.0.1";
  /// 0 takes any free port.
  int port = 6346;
  /// PEM files. With them it speaks HTTPS only.
  std::string certificate{}, key{};

  /// Reads PORT, HOST:PORT or [IPV6]:PORT, and throws an Invalid error for anything else.
  static Endpoint parse(const std::string& text);
};

/// Serves the console on threads of its own for as long as it lives. They take no signals, and sleep when nobody asks.
/// cpp-httplib makes the process ignore SIGPIPE.
class HttpServer {
 public:
  /// Throws an Io error if it cannot listen.
  HttpServer(const Settings& settings, const Endpoint& endpoint);
  ~HttpServer();

  /// http://127.0.0.1:6346/
  std::string url() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}
