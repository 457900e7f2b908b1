#pragma once

#include <functional>
#include <string>

#include "samovar/batch.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/services.h"

namespace SAMOVAR_API samovar {

class DatabaseQueries : public Service {
 public:
  static constexpr std::string_view id = "database queries";

  /// Returns all rows of a query. It holds a connection, and must not outlive the context.
  using Query = std::function<Batch(const std::string& sql)>;
  virtual Query open(Context& context, const std::string& connection) = 0;
  /// Throws what `open` would for a connection that is undefined or unsupported, but does not connect.
  virtual void check(Context& context, const std::string& connection) = 0;
};

}
