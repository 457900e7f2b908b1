#pragma once

#include <string>

#include "samovar/variables.h"

namespace SAMOVAR_API samovar {

class Services;

/// The process-wide settings of Kettle and Java that decide how values convert and compare, read once for a run.
struct Conventions {
  Conventions(const Variables& variables, Services& services);

  /// An empty String tests and compares as null, unless KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL is on.
  bool empty_is_null;
  bool replace_bad_characters;
  std::string encoding;  ///< file.encoding, else UTF-8.
  std::string zone;      ///< user.timezone, else the machine's.
  std::string locale;    ///< user.language and user.country as "en_US".
  /// For the rarer KETTLE_* switches. Read them when compiling a mask or binding a step, never for a row.
  Variables variables;
  Services* services;
};

}
