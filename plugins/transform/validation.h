#pragma once

#include <optional>
#include <string>
#include <vector>

#include "samovar/sdk/convert.h"
#include "samovar/sdk/key_table.h"
#include "samovar/sdk/keys.h"
#include "samovar/sdk/regex.h"
#include "samovar/sdk/step.h"

namespace samovar {

/// The rules of Data validator for one field.
struct ValidationSettings {
  std::string field, name;
  VarText error_code, error_description;
  bool null_allowed = false, only_null = false, only_digits = false, check_type = false;
  Type type = Type::None;
  VarText mask, decimal_symbol, grouping_symbol;
  VarText min_length, max_length, min_value, max_value;
  VarText start, end, banned_start, banned_end, pattern, banned_pattern;
  std::vector<VarText> allowed;
  bool sourced = false;
  InfoStep source_step;
  std::string source_field;

  void declare(Options& options);
};

/// Those rules at work.
class Validation {
 public:
  /// Reads the limits, the list and the patterns, so that a bad one fails the run before a row moves. The arguments
  /// must outlive it.
  Validation(const ValidationSettings& settings, const Context& context);
  void bind(const Binding& binding);

  /// Adds the values in a batch of the source step to the allowed ones.
  void allow(const Batch& source);
  std::size_t memory() const { return allowed_.memory(); }
  /// Reports every rule that a row breaks, in Kettle's order.
  void check(const Batch& input, RowErrors& errors);

 private:
  struct Limit {
    std::string text;
    Column value;
  };
  class Report;

  void bind_allowed(const RowMeta& input, const RowMeta& source, std::size_t index);
  void check_size(Report& report) const;
  void check_text(Report& report);

  const ValidationSettings& settings_;
  const Conventions& conventions_;
  std::size_t index_ = 0;
  ValueMeta field_;
  std::optional<Formatter> formatter_;
  Batch listed_;  ///< The values of the list. Its one field also describes the limits.
  std::string code_, description_;
  std::int64_t min_length_, max_length_;
  std::optional<Comparator> comparator_;
  std::optional<Limit> min_, max_;
  std::optional<KeyEncoder> input_keys_, allowed_keys_;
  KeyTable allowed_;
  std::string start_, end_, banned_start_, banned_end_;
  std::optional<Matcher> pattern_, banned_pattern_;
};

}
