#pragma once

#include <string>
#include <string_view>

#include "samovar/sdk/services.h"

namespace SAMOVAR_API samovar {

/// Unicode's normal forms. It loads ICU, so ask for it only when a text is not ASCII.
class Normalizer : public Service {
 public:
  static constexpr std::string_view id = "normalizer";

  enum class Form { Composed, Decomposed };
  /// Appends the text in NFC or NFD.
  virtual void append(std::string_view text, Form form, std::string& out) const = 0;
};

}
