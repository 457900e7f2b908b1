#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "samovar/column.h"
#include "samovar/sdk/conventions.h"

namespace SAMOVAR_API samovar {

/// A mask of Java's SimpleDateFormat, with Kettle's additions for Timestamps. Immutable, cheap to copy and safe to
/// share between threads. Trimming and default masks are left to sdk/convert.h, which is what steps use for fields.
class DateMask {
 public:
  /// An empty zone or locale is that of the conventions. Throws an Invalid error if the mask is bad.
  DateMask(std::string_view mask, const Conventions& conventions, std::string_view zone = {},
           std::string_view locale = {}, bool lenient = false);

  /// Empty if the text does not fit. Text after the last field is ignored, as in Java.
  std::optional<std::int64_t> parse_date(std::string_view text) const;
  /// Tries JDBC's form, in the default zone, before the mask.
  std::optional<Timestamp> parse_timestamp(std::string_view text) const;
  /// A column of `type`, Date or Timestamp, from one of Text cells. Null and empty texts become null. So do those that
  /// do not fit, and their rows are added to `failed` in ascending order.
  Column parse(const Column& texts, Type type, std::vector<std::uint32_t>& failed) const;

  std::string format(std::int64_t date) const;
  /// Four or more S are the digits of the fraction of a second.
  std::string format(Timestamp timestamp) const;
  /// A String column from a Date or Timestamp column. Null stays null.
  Column format(const Column& values) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}
