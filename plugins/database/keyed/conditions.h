#pragma once

#include <functional>
#include <string>
#include <vector>

#include "connection/dialect.h"
#include "samovar/batch.h"
#include "samovar/sdk/options.h"

namespace samovar::database {

/// Reads "column operator field".
enum class Comparison {
  Equal,
  EqualOrBothNull,
  Unequal,
  Less,
  AtMost,
  AtMostOrNull,
  Greater,
  AtLeast,
  Like,
  NotLike,
  LikeIgnoringCase,
  Between,
  IsNull,
  IsNotNull
};

constexpr bool is_equality(Comparison comparison) {
  return comparison == Comparison::Equal || comparison == Comparison::EqualOrBothNull;
}

/// One part of a WHERE clause. Here and below a column is not yet quoted, and a field is an index into the rows.
struct Condition {
  std::string column;
  Comparison comparison;
  std::vector<std::size_t> fields;  ///< None, one, or two for Between.
};

/// A column with the field that is written to it or compared with it.
struct Assignment {
  std::string column;
  std::size_t field;
};

/// Kettle's injection keys for a KeyOption.
struct KeyNames {
  Options::Key field{}, column{}, comparison{}, second_field{};
};

/// A Condition as a file has it.
struct KeyOption {
  std::string field;
  std::string column;
  Comparison comparison = Comparison::Equal;
  std::string second_field;

  void declare(Options& options, const KeyNames& names = {});
  Condition bind(const RowMeta& fields) const;
};

/// Throws if there is no key, since the statement would then be about every row.
void require_keys(std::size_t count);

template <class Key>
std::vector<Condition> bind_keys(const std::vector<Key>& keys, const RowMeta& fields) {
  require_keys(keys.size());
  std::vector<Condition> conditions;
  conditions.reserve(keys.size());
  for (const Key& key : keys) conditions.push_back(key.bind(fields));
  return conditions;
}

/// The fields that the conditions name, in order.
std::vector<std::size_t> fields_of(const std::vector<Condition>& conditions);
std::vector<std::size_t> fields_of(const std::vector<Assignment>& assignments);
std::vector<std::string> columns_of(const std::vector<Assignment>& assignments);

/// Gives the SQL that stands for a field's value. It is called in the order of the text.
using Marker = std::function<std::string(const Assignment&)>;
/// Gives ? marks, and lists their fields.
Marker question_marks(std::vector<std::size_t>& fields);

std::string where_sql(const Dialect& dialect, const std::vector<Condition>& conditions, const Marker& mark);
std::string set_sql(const Dialect& dialect, const std::vector<Assignment>& assignments, const Marker& mark);
/// The quoted columns between commas; a constant if there is none.
std::string columns_sql(const Dialect& dialect, const std::vector<std::string>& columns);

}
