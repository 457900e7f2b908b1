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

struct NumberPattern;

/// A mask of Java's DecimalFormat. Immutable, cheap to copy and safe to share between threads. Trimming and default
/// masks are left to sdk/convert.h, which is what steps use for fields.
class NumberMask {
 public:
  /// Uses the field's mask, symbols and leniency. The empty mask is Java's default, "#,##0.###", and an empty symbol
  /// is the locale's. Throws an Invalid error if the mask is bad.
  NumberMask(const ValueMeta& field, const Conventions& conventions);

  /// A value of `type`, which is numeric. Empty if the text does not fit the mask or the value does not fit the type.
  std::optional<Value> parse(std::string_view text, Type type) const;
  /// The same for a column of Text cells. Null and empty texts become null. So do those that do not fit, and their
  /// rows are added to `failed` in ascending order.
  Column parse(const Column& texts, Type type, std::vector<std::uint32_t>& failed) const;

  /// Of an Integer, Number or BigNumber.
  std::string format(const Value& number) const;
  /// A String column from a numeric one. Null stays null.
  Column format(const Column& numbers) const;

 private:
  std::shared_ptr<const NumberPattern> pattern_;
};

}
