#pragma once

#include <memory>
#include <optional>

#include "samovar/sdk/convert.h"
#include "samovar/sdk/locale.h"

namespace samovar {

/// Brings the values of a field into the form in which they compare under a rule. Comparator and KeyEncoder both start
/// from it, which keeps them in agreement.
class Comparand {
 public:
  Comparand(const ValueMeta& field, const ValueMeta& rule, const Conventions& conventions);

  /// A column of the rule's type that is not lazy. Strings are trimmed, padded and case-folded as the rule says.
  Column prepare(const Column& values, RowErrors& errors) const;

  Type type() const { return type_; }
  bool descending() const { return descending_; }
  /// Whether prepared Strings are collation keys, which order as plain bytes.
  bool is_collated() const { return collator_ != nullptr; }
  /// Whether an empty text in a prepared column stands for null, so that validity need not be read.
  bool empty_means_null() const { return empty_is_null_ && !formatter_; }

 private:
  Column reshape(const Column& strings) const;
  Column collate(const Column& strings) const;

  Type type_;
  bool descending_;
  bool empty_is_null_;
  bool folds_case_ = false;
  std::optional<Converter> converter_;
  std::optional<Formatter> formatter_;
  std::shared_ptr<const Collator> collator_;
};

}
