#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "samovar/decimal.h"

namespace SAMOVAR_API samovar {

/// One value that owns its data, for constants and for work done a row at a time. Columns are the fast path.
class Value {
 public:
  /// Null, which has no type.
  Value() = default;
  Value(bool value) : type_(Type::Boolean), whole_(value ? 1 : 0) {}
  Value(std::int64_t value) : type_(Type::Integer), whole_(value) {}
  Value(int value) : Value(std::int64_t{value}) {}
  Value(double value) : type_(Type::Number), real_(value) {}
  Value(std::string value) : type_(Type::String), bytes_(std::move(value)) {}
  Value(std::string_view value) : Value(std::string(value)) {}
  Value(const char* value) : Value(std::string(value)) {}
  Value(Decimal value) : type_(Type::BigNumber), decimal_(std::move(value)) {}
  Value(Timestamp value) : type_(Type::Timestamp), nanos_(static_cast<int>(value.nanos)), whole_(value.seconds) {}
  static Value of_date(std::int64_t milliseconds);
  /// `type` is String, Binary or InternetAddress.
  static Value of_bytes(Type type, std::string bytes);

  bool is_null() const { return type_ == Type::None; }
  Type type() const { return type_; }

  /// Each throws unless the value has that type. To change a type, use a Converter.
  bool boolean() const;
  std::int64_t integer() const;
  double number() const;
  std::int64_t date() const;
  Timestamp timestamp() const;
  const Decimal& decimal() const;
  /// Of a String, Binary or InternetAddress.
  const std::string& text() const;

  /// The same type and value. Kettle's comparison rules are in sdk/compare.h.
  bool operator==(const Value& other) const;

 private:
  void expect(Type type) const;

  Type type_ = Type::None;
  int nanos_ = 0;
  std::int64_t whole_ = 0;
  double real_ = 0;
  std::string bytes_;
  Decimal decimal_;
};

using Row = std::vector<Value>;

}
