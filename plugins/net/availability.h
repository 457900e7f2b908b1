#pragma once

#include "http_client.h"

namespace samovar {

/// What the step and the entry that check a web service share.
struct AvailabilitySettings {
  VarText connect_millis;
  VarText read_millis;

  void declare(Options& options) {
    options.add("connectTimeOut", connect_millis, "How many milliseconds to wait for the connection.");
    options.add("readTimeOut", read_millis, "How many milliseconds to wait for the answer.");
  }

  /// Sends a GET, and throws an Io or Data error unless it is answered without an error status.
  void ask(const std::string& url, Context& context) const {
    Link link;
    const auto take = [&](const VarText& text, std::chrono::milliseconds& limit) {
      const std::int64_t millis = context.expand_integer(text, "the time-out", 0);
      if (millis > 0) limit = std::chrono::milliseconds(millis);
    };
    take(connect_millis, link.connect_limit);
    take(read_millis, link.silence_limit);
    HttpClient client(std::move(link), &context);
    const int status = client.send({.address = WebAddress(url)});
    if (status >= 400) client.require_success(status);
  }
};

}
