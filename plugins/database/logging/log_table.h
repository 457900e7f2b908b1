#pragma once

#include <map>
#include <string>
#include <vector>

#include "connection/connection.h"
#include "samovar/sdk/log_tables.h"

namespace samovar::database {

/// One of the five kinds of log table, with the columns that the flow's file chooses.
class LogTable {
 public:
  enum class Kind { Trans, Step, Job, Entry, Channel };
  /// By Kettle's ids for the fields. A missing value is null.
  using Record = std::map<std::string_view, Value>;

  LogTable(Kind kind, LogTablePlace place, Context& context);

  const LogTablePlace& place() const { return place_; }
  /// The session is its own, so that a rollback of the run leaves the log.
  std::unique_ptr<Connection> connect() const;
  bool has(std::string_view id) const { return find(id) != nullptr; }
  /// The first field, which numbers the runs, and the one with the flow's name.
  std::string_view key_id() const { return kind_ == Kind::Job ? "ID_JOB" : "ID_BATCH"; }
  std::string_view name_id() const { return kind_ == Kind::Job || kind_ == Kind::Entry ? "JOBNAME" : "TRANSNAME"; }

  /// Locks out other runs until the connection's transaction ends or it closes. 0 in an empty table.
  std::int64_t next_id(Connection& connection) const;
  /// The values of these fields in the last row of a successful run of that flow, if there is one.
  Row last_success(Connection& connection, const std::string& flow, const std::vector<std::string_view>& ids) const;

  void insert(Connection& connection, const std::vector<Record>& records) const;
  /// Changes the row with the record's key, or inserts one if the table has no key.
  void update(Connection& connection, const Record& record) const;
  /// Deletes that flow's rows that are older than `timeout_days`.
  void expire(Connection& connection, const std::string& flow) const;

 private:
  struct Field {
    std::string_view id;
    Type type;
    bool enabled = true;
    std::string column{};
  };
  static std::vector<Field> usual_fields(Kind kind);
  static Batch values_of(const std::vector<Field>& fields, const std::vector<Record>& records);
  const Field* find(std::string_view id) const;
  std::string table(const Connection& connection) const;
  std::string column(const Connection& connection, std::string_view id) const;

  Kind kind_;
  LogTablePlace place_;
  Context& context_;
  std::vector<Field> fields_;  ///< The enabled ones.
};

}
