#pragma once

#include <optional>
#include <string>
#include <vector>

#include "samovar/column.h"
#include "samovar/sdk/regex.h"

namespace SAMOVAR_API samovar {

/// Finds a pattern in many texts, without a regular expression's machinery where plain searching will do.
/// For one thread.
class TextSearch {
 public:
  TextSearch(std::string_view pattern, const RegexFlags& flags);

  Matcher& matcher() { return matcher_; }

  /// Java's `replaceAll` on a String column. Throws a Data error if a malformed replacement is needed.
  Column replace_all(const Column& texts, const Replacement& replacement);
  /// Java's `split` with a negative limit: empty parts are kept, so there is at least one.
  void split(std::string_view text, std::vector<std::string_view>& parts);

 private:
  class ByteClass;

  Matcher matcher_;
  std::string plain_;                       ///< The one text that the pattern matches, or empty.
  std::shared_ptr<const ByteClass> class_;  ///< Set if the pattern is one character class, or a run of one.
};

}
