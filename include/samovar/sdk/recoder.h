#pragma once

#include <memory>
#include <string_view>

#include "samovar/sdk/encoding.h"

namespace SAMOVAR_API samovar {

/// Charset's `decode` and `encode` for many short texts on one thread: it opens its converters only once.
class Recoder {
 public:
  explicit Recoder(const Charset& charset);
  ~Recoder();

  /// A result lasts until the next call of the same function.
  std::string_view decode(std::string_view bytes);
  std::string_view encode(std::string_view text);

 private:
  struct Way;
  std::unique_ptr<Way> decoder_;
  std::unique_ptr<Way> encoder_;
};

}
