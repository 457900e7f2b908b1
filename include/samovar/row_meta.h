#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "samovar/cells.h"

namespace SAMOVAR_API samovar {

enum class Trim : std::uint8_t { None, Left, Right, Both };

/// How a field compares. Sort rows sets it on its keys, and the steps that need sorted input obey it.
struct Ordering {
  bool descending = false;
  bool ignore_case = false;
  bool collate = false;  ///< Use the default locale's collator.
  int strength = 0;      ///< Of the collator, numbered as in Java: 0 primary to 3 identical.

  bool operator==(const Ordering&) const = default;
};

/// A field: its name, its type, and how its values turn into text and back. An empty text means the default.
struct ValueMeta {
  std::string name{};
  Type type = Type::String;
  int length = -1;
  int precision = -1;
  std::string mask{};
  std::string decimal_symbol{};
  std::string grouping_symbol{};
  std::string currency_symbol{};
  Trim trim = Trim::None;
  std::string encoding{};  ///< Of the bytes when a String becomes Binary or the reverse.
  std::string date_locale{};
  std::string date_zone{};
  bool lenient_date = false;
  bool lenient_number = false;
  bool pad_output = false;  ///< Text is padded to `length`.
  Ordering ordering{};
  std::string origin{};  ///< The step that made the field.
  std::string comments{};
  /// The mask that CSV or Fixed input read with, lazily or not. Under another, Kettle writes a Number unrounded.
  std::optional<std::string> lazy_mask{};
};

/// The fields of a row, in order. Names are found ignoring case.
class RowMeta {
 public:
  RowMeta() = default;
  /// Takes the names as they are, even if they repeat.
  explicit RowMeta(std::vector<ValueMeta> fields);

  std::size_t size() const { return fields_.size(); }
  bool empty() const { return fields_.empty(); }
  const ValueMeta& operator[](std::size_t index) const { return fields_[index]; }
  ValueMeta& operator[](std::size_t index) { return fields_[index]; }
  auto begin() const { return fields_.begin(); }
  auto end() const { return fields_.end(); }

  std::optional<std::size_t> find(std::string_view name) const;
  /// Throws an error that names the field and lists those that exist.
  std::size_t index_of(std::string_view name) const;
  std::vector<std::size_t> indexes_of(const std::vector<std::string>& names) const;

  /// Returns the new field's index. A name that is taken gets the first free suffix of _1, _2 and so on.
  std::size_t add(ValueMeta field);
  void insert(std::size_t index, ValueMeta field);
  void remove(std::size_t index);

  /// "id Integer, name String", for messages.
  std::string describe() const;

 private:
  std::vector<ValueMeta> fields_;
};

/// A finished RowMeta, shared by all the batches of a stream.
using Layout = std::shared_ptr<const RowMeta>;
Layout make_layout(RowMeta fields);

}
