#pragma once

#include "keyed/target.h"

namespace samovar::database {

/// The options that Dimension lookup / update and Combination lookup / update share.
struct DimensionOptions {
  /// A natural key.
  struct Key {
    std::string field;
    std::string column;

    void declare(Options& options, Options::Key field_key, Options::Key column_key);
  };
  /// Kettle's injection keys.
  struct Names {
    Options::Key connection, schema, table, sequence;
  };

  std::string connection;
  VarText schema;
  VarText table;
  int commit_size = 0;
  std::string key_column;
  std::string key_method;
  std::string sequence;

  void declare(Options& options, const Names& names);
};

/// Where the keys of a dimension's new rows come from. A way that the server lacks means the table's maximum.
class TechnicalKeys {
 public:
  TechnicalKeys(const DimensionOptions& options, Connection& connection, Context& context);

  /// If so, an INSERT leaves the key out and returns it.
  bool are_generated() const { return method_ == Method::Generated; }
  /// The INSERT of those values and of the key, which is in `field`.
  Change insert(std::vector<Assignment> values, std::size_t field) const;
  /// The key of the row that stands for all unknown members.
  std::int64_t unknown_key() const;
  void add_unknown_row(const Table& table, const std::string& version_column) const;
  /// Gives a new key to each row that inserts, as its result and in `field`. Other rows keep their value there.
  void assign(Plan& plan, std::size_t field);
  /// The keys of the rows that the plan has lost since are given out again.
  void use_up(const Plan& plan);

 private:
  enum class Method { Generated, Sequence, Maximum };

  Column reserve(const Table& table, std::size_t count);

  const DimensionOptions& options_;
  Connection& connection_;
  Context& context_;
  Method method_ = Method::Maximum;
  std::vector<std::int64_t> reserved_;
};

}
