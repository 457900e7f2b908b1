#pragma once

#include "keyed/technical_keys.h"

namespace samovar::database {

struct DimensionSettings : DimensionOptions {
  /// What a change of a field does, or what a column without a field is filled with.
  enum class Role { NewVersion, Overwrite, PunchThrough, TimeWritten, TimeInserted, TimeUpdated, LastVersion };
  /// What a new version starts with instead of its usual date.
  enum class Start { Usual, RowDate, RunStart, Null, Field };

  struct NaturalKey : Key {
    void declare(Options& options) { Key::declare(options, "KEY_STREAM_FIELDNAME", "KEY_DATABASE_FIELDNAME"); }
    Condition bind(const RowMeta& fields) const { return {column, Comparison::Equal, {fields.index_of(field)}}; }
  };
  struct Attribute : Key {
    std::string role_text;
    std::string return_type;

    void declare(Options& options);
    Role role() const;
  };

  bool update = false;
  std::vector<NaturalKey> keys;
  std::vector<Attribute> attributes;
  std::string date_field;
  std::string from_column;
  std::string to_column;
  std::string version_column;
  std::string key_name;
  int min_year = 1900;
  int max_year = 2199;
  int cache_size = -1;
  bool preload = false;
  bool use_other_start = false;
  Start other_start = Start::Usual;
  std::string start_field;

  void declare(Options& options);
  Start start() const { return use_other_start ? other_start : Start::Usual; }
  /// The natural keys, and that the version holds the date in the field `date`.
  std::vector<Condition> version_keys(const RowMeta& input, std::size_t date) const;
};

}
