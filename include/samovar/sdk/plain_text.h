#pragma once

#include "samovar/sdk/convert.h"

namespace SAMOVAR_API samovar {

/// Values as text that is matched against other text, which Kettle calls a compatible string: Integers, Numbers and
/// Dates are written in one fixed way ("7", "7.0", "2024/06/01 08:30:00.000"), whatever their masks.
class PlainFormatter {
 public:
  /// With `obeys_mask` it is an ordinary Formatter.
  PlainFormatter(const ValueMeta& field, const Conventions& conventions, bool obeys_mask = false);

  Column format(const Column& values) const;

 private:
  bool java_number_;
  Formatter formatter_;
};

}
