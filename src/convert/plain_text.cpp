#include "samovar/sdk/plain_text.h"

#include "samovar/sdk/number_text.h"

namespace samovar {
namespace {

ValueMeta unmasked(const ValueMeta& field) {
  if (field.type == Type::Integer) return {.type = Type::Integer, .mask = "0;-0"};
  return field.type == Type::Date ? ValueMeta{.type = Type::Date, .mask = "yyyy/MM/dd HH:mm:ss.SSS"} : field;
}

}

PlainFormatter::PlainFormatter(const ValueMeta& field, const Conventions& conventions, bool obeys_mask)
    : java_number_(!obeys_mask && field.type == Type::Number),
      formatter_(obeys_mask ? field : unmasked(field), conventions) {}

Column PlainFormatter::format(const Column& values) const {
  if (!java_number_) return formatter_.format(values);
  ColumnBuilder texts(Type::String);
  for (const double number : values.cells<double>()) texts.append_text(java_double_text(number));
  texts.inherit_nulls(values);
  return texts.finish();
}

}
