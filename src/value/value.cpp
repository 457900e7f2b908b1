#include "samovar/value.h"

#include <cmath>

#include "samovar/error.h"

namespace samovar {

Value Value::of_date(std::int64_t milliseconds) {
  Value value(milliseconds);
  value.type_ = Type::Date;
  return value;
}

Value Value::of_bytes(Type type, std::string bytes) {
  Value value(std::move(bytes));
  value.type_ = type;
  return value;
}

void Value::expect(Type type) const {
  if (type_ == type) return;
  fail(ErrorKind::Data, "expected a value of type {}, but found {}", type_name(type),
       is_null() ? "null" : type_name(type_));
}

bool Value::boolean() const {
  expect(Type::Boolean);
  return whole_ != 0;
}

std::int64_t Value::integer() const {
  expect(Type::Integer);
  return whole_;
}

double Value::number() const {
  expect(Type::Number);
  return real_;
}

std::int64_t Value::date() const {
  expect(Type::Date);
  return whole_;
}

Timestamp Value::timestamp() const {
  expect(Type::Timestamp);
  return {whole_, nanos_};
}

const Decimal& Value::decimal() const {
  expect(Type::BigNumber);
  return decimal_;
}

const std::string& Value::text() const {
  if (type_ != Type::Binary && type_ != Type::InternetAddress) expect(Type::String);
  return bytes_;
}

bool Value::operator==(const Value& other) const {
  if (type_ != other.type_) return false;
  if (type_ == Type::BigNumber) return decimal_ == other.decimal_;
  if (type_ == Type::Number) return real_ == other.real_ || (std::isnan(real_) && std::isnan(other.real_));
  return whole_ == other.whole_ && nanos_ == other.nanos_ && bytes_ == other.bytes_;
}

}
