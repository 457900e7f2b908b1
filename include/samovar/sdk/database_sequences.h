#pragma once

#include <functional>
#include <string>

#include "samovar/column.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/services.h"

namespace SAMOVAR_API samovar {

class DatabaseSequences : public Service {
 public:
  static constexpr std::string_view id = "database sequences";

  /// Returns exactly `count` new values, in order, as Integers. It holds a connection, and must not outlive the
  /// context.
  using Source = std::function<Column(std::size_t count)>;
  virtual Source open(Context& context, const std::string& connection, const std::string& schema,
                      const std::string& sequence) = 0;
};

}
