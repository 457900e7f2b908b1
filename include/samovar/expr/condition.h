#pragma once

#include <memory>
#include <string>
#include <vector>

#include "samovar/sdk/conventions.h"
#include "samovar/sdk/gather.h"
#include "samovar/xml.h"

namespace SAMOVAR_API samovar {

/// Kettle's condition on a row: one test, or a list of terms that are joined from left to right without precedence.
struct Condition {
  enum class Function {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Regexp,
    IsNull,
    IsNotNull,
    InList,
    Contains,
    StartsWith,
    EndsWith,
    Like,
    True,
  };
  enum class Join { And, Or, Xor, Ignored };

  struct Constant {
    ValueMeta field{.name = "constant", .type = Type::None};
    std::optional<std::string> text{};
    bool untyped = false;  ///< From the text form: the field that it meets decides how it is read.
  };

  /// A <condition> element as Spoon saves it, or one that holds the text form.
  static Condition from_xml(XmlNode node);
  /// The text form, such as `amount > 0 AND NOT (city = 'Rome' OR [zip code] IS NULL)`. Here AND binds tighter than
  /// OR, as in SQL. Throws an Invalid error that says where the text goes wrong.
  static Condition parse(std::string_view text);
  /// By its name in a file. An unknown name means Equal.
  static Function function_named(std::string_view name);

  /// Whether nothing has been filled in. No row passes such a condition.
  bool empty() const { return terms.empty() && left.empty() && function != Function::True; }

  Join join = Join::And;  ///< With the terms before this one.
  bool negated = false;
  std::vector<Condition> terms{};
  std::string left{};
  Function function = Function::Equal;
  std::string right{};  ///< A field, which counts only if the constant is null.
  Constant constant{};
};

/// A condition bound to the fields of a stream. For one thread.
class RowTest {
 public:
  /// Throws if a field is missing, or a constant or pattern is malformed.
  RowTest(const Condition& condition, const RowMeta& fields, const Conventions& conventions);
  RowTest(RowTest&&) noexcept;
  RowTest& operator=(RowTest&&) noexcept;
  ~RowTest();

  /// One byte for each row: 1 if it passes, else 0. A row is reported only for a test that decides something for it.
  std::vector<std::uint8_t> evaluate(const Batch& batch, RowErrors& errors);
  /// The rows that pass.
  Selection select(const Batch& batch, RowErrors& errors);

 private:
  class Node;
  std::unique_ptr<Node> root_;
};

/// The rows whose byte is `wanted`.
Selection rows_marked(std::span<const std::uint8_t> marks, std::uint8_t wanted);

}
