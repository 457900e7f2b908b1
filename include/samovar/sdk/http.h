#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "samovar/sdk/files.h"
#include "samovar/sdk/services.h"

namespace SAMOVAR_API samovar {

struct HttpRequest {
  std::string url{};  ///< http: or https:, perhaps with a user and a password.
  std::vector<std::pair<std::string, std::string>> headers{};
  /// How long to wait for the connection, and then for any progress.
  std::chrono::milliseconds patience = std::chrono::minutes(5);
};

/// Certificates are verified. A failure, and a final status outside 200 to 299, throws an Io error that shows neither
/// the address's password nor its query. A stop of `context`, which may be null, ends a wait with Interrupted.
class Http : public Service {
 public:
  static constexpr std::string_view id = "http";

  /// The body of a GET as it arrives, after redirects. A body that is cut short is an error. `context` outlives it.
  virtual std::unique_ptr<ByteSource> fetch(const HttpRequest& request, Context* context) = 0;
  /// Returns the answer's body. Follows no redirect.
  virtual std::string post(const HttpRequest& request, std::string_view content_type, std::string_view body,
                           Context* context) = 0;
};

}
