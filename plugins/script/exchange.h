#pragma once

#include <optional>
#include <vector>

#include "natives.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/streams.h"

namespace samovar::script {

/// Where a script's rows go: the two members of Streams, or stand-ins for them.
struct Outlet {
  std::function<void(const Batch&)> put;
  std::function<void(const Batch& input, const RowError&)> reject;
};

/// Carries a step's columns into a realm and back. A column crosses whole, and only if the runtime asks for it: as a
/// typed array of kinds, one of numbers, and one string with all its texts. The other side is runtime/rows.js.
class Exchange {
 public:
  Exchange(Realm& realm, Layout input, Layout output, const Conventions& conventions);

  /// Makes this the batch that the script works on.
  void offer(Batch batch);
  void send_to(Outlet outlet) { outlet_ = std::move(outlet); }

 private:
  struct Resolved {
    Column values;
    RowErrors errors;
  };

  const Resolved& resolved(std::size_t column);
  Row read(const Arguments& in);
  std::string exact_text(const Arguments& in);
  std::string format(const Arguments& in);
  void stage(const Arguments& in);
  void emit(const Arguments& in);

  Outlet outlet_;
  Layout input_fields_;
  Layout output_;
  const Conventions& conventions_;
  Batch input_;
  std::vector<std::optional<Resolved>> resolved_;
  std::vector<std::optional<Column>> staged_;
  Cache<Formatter> formatters_;
};

}
