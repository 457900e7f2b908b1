#include "samovar/sdk/layouts.h"

#include <algorithm>
#include <tuple>

#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar {

bool have_same_types(const RowMeta& a, const RowMeta& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](const auto& x, const auto& y) { return x.type == y.type; });
}

bool have_same_fields(const RowMeta& a, const RowMeta& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const ValueMeta& x, const ValueMeta& y) {
    return x.type == y.type && equals_ignoring_case(x.name, y.name);
  });
}

bool is_interchangeable(const RowMeta& a, const RowMeta& b) {
  const auto effects = [](const ValueMeta& field) {
    return std::tie(field.name, field.type, field.length, field.precision, field.mask, field.decimal_symbol,
                    field.grouping_symbol, field.currency_symbol, field.trim, field.encoding, field.date_locale,
                    field.date_zone, field.lenient_date, field.lenient_number, field.pad_output, field.ordering,
                    field.lazy_mask);
  };
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [&](const ValueMeta& x, const ValueMeta& y) { return effects(x) == effects(y); });
}

void require_same_fields(const std::string& step, const RowMeta& fields, const std::string& other_step,
                         const RowMeta& other_fields) {
  if (have_same_fields(fields, other_fields)) return;
  fail(ErrorKind::Invalid, "the streams must have the same fields in the same order, but {} has ({}) and {} has ({})",
       quote(step), fields.describe(), quote(other_step), other_fields.describe());
}

}
