#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "samovar/column.h"
#include "samovar/sdk/conventions.h"

/// Conversions under Kettle's rules. Each class compiles its mask once, and throws then if the mask is bad. After that
/// it is immutable, cheap to copy and safe to share between threads. Null stays null.
namespace SAMOVAR_API samovar {

/// Text as a reader finds it to values of the field's type: trimming, the rules for empty text, then the mask.
class Parser {
 public:
  Parser(const ValueMeta& field, const Conventions& conventions);

  /// A text that does not convert becomes null and is reported with field, value and mask.
  Column parse(const Column& texts, RowErrors& errors) const;
  /// Throws a Data error instead.
  Value parse(std::string_view text) const;
  /// A lazy column, which parses when a value is first needed.
  Column defer(Column texts, std::shared_ptr<const RowOrigin> origin = {}) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

/// Values of the field's type to text, by its mask, symbols, length, trimming and padding.
class Formatter {
 public:
  Formatter(const ValueMeta& field, const Conventions& conventions);

  Column format(const Column& values) const;
  /// Null gives the empty text.
  std::string format(const Value& value) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

/// Values of the field `from` to another type. The mask and symbols of `from` apply, whichever side is text.
class Converter {
 public:
  Converter(const ValueMeta& from, Type to, const Conventions& conventions);

  /// A value that does not convert, also a bad lazy one, becomes null and is reported.
  Column convert(const Column& values, RowErrors& errors) const;
  /// Throws a Data error instead.
  Value convert(const Value& value) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}
