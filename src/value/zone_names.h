#pragma once

#include <optional>
#include <string_view>

#include "samovar/sdk/locale.h"

namespace samovar {

inline bool is_english(std::string_view locale) { return locale == "en" || locale.starts_with("en_"); }

ZoneNames names_of(const TimeZone& zone, const Conventions& conventions, std::string_view locale);

struct NamedZone {
  bool is_own;
  std::int64_t standard_offset;  ///< Today's.
  bool saving;
};

/// Takes a zone's name off the front of `text`. The names `own` of `zone` come before others, since an abbreviation
/// such as CST has several meanings.
std::optional<NamedZone> read_zone_name(std::string_view& text, const TimeZone& zone, const ZoneNames& own);

}
