#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "samovar/column.h"
#include "samovar/sdk/conventions.h"

/// Conversions under Kettle's rules. Each class compiles its mask once, and throws then if the mask is bad. After that
/// it is immutable, cheap to copy and safe to share between threads. Null stays null.
namespace SAMOVAR_API samovar {

/// The mask of a numeric, Date or Timestamp field that has neither mask nor length; empty for other types. Kettle
/// puts it on a new numeric field, so a step that gives such a field a length but no zero padding sets it too.
std::string default_mask(Type type, const Conventions& conventions);

/// The further rules for empty text that Text file input, Data grid and their kin have, and CSV file input lacks.
/// Without `null_if`, a text of blanks is empty. An empty String is held as such, not as null.
struct EmptyRules {
  std::string null_if{};  ///< This text is empty, in any case and with any trailing spaces.
  std::string if_null{};  ///< What to read in place of an empty text.
};

/// Text as a reader finds it to values of the field's type: trimming, the rules for empty text, then the mask.
class Parser {
 public:
  /// Empty text is null, except in a String when Conventions::empty_is_null is off.
  Parser(const ValueMeta& field, const Conventions& conventions);
  Parser(const ValueMeta& field, const Conventions& conventions, const EmptyRules& rules);

  /// A text that does not convert becomes null and is reported with field, value and mask.
  Column parse(const Column& texts, RowErrors& errors) const;
  /// Throws a Data error instead.
  Value parse(std::string_view text) const;
  /// A lazy column, which parses when a value is first needed. Strings cannot fail, so they are made at once.
  Column defer(Column texts, std::shared_ptr<const RowOrigin> origin = {}) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

/// Whether Kettle writes this column's text as it was read, which is `values.stored()`, when the output field is
/// `field`. False unless the column is lazy.
bool keeps_lazy_text(const ValueMeta& field, const Column& values);

/// Values of the field's type to text, by its mask, symbols, length, trimming and padding.
class Formatter {
 public:
  Formatter(const ValueMeta& field, const Conventions& conventions);

  /// Padding also cuts, and turns null into spaces.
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
