#pragma once

#include <optional>
#include <vector>

#include "natives.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/streams.h"

namespace samovar::script {

/// Carries a step's columns into a realm and back. A column crosses whole, and only if the runtime asks for it: as a
/// typed array of kinds, one of numbers, and one string with all its texts. The other side is runtime/rows.js.
class Exchange {
 public:
  Exchange(Realm& realm, Streams& streams, Layout output, const Conventions& conventions);

  /// Makes this the batch that the script works on.
  void offer(Batch batch);

 private:
  struct Resolved {
    Column values;
    RowErrors errors;
  };

  const Resolved& resolved(std::size_t column);
  std::string read(const Arguments& in);
  std::string exact_text(const Arguments& in);
  std::string format(const Arguments& in);
  void stage(const Arguments& in);
  void emit(const Arguments& in);

  Streams& streams_;
  Layout output_;
  const Conventions& conventions_;
  Batch input_;
  std::vector<std::optional<Resolved>> resolved_;
  std::vector<std::optional<Column>> staged_;
  Cache<Formatter> formatters_;
};

}
