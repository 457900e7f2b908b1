#pragma once

#include <functional>
#include <optional>

#include "connection/connection.h"
#include "samovar/sdk/step.h"

/// What several database steps have in common.
namespace samovar::database {

/// A step with one connection, named by the `connection` of its settings.
template <class StepSettings, class Kind = Step>
class ConnectedStep : public WithSettings<StepSettings, Kind> {
 public:
  ConnectedStep(const StepSettings& settings, StepContext& context)
      : WithSettings<StepSettings, Kind>(settings, context), connection_(context, settings.connection) {}

  void open() override { connection_.open_later(); }
  /// A refused login fails the step even if no row came.
  void close() override {
    if (connection_.is_in_use()) connection_.open();
  }

 protected:
  Connection& connection() { return connection_; }
  const Dialect& dialect() const { return connection_.dialect(); }

 private:
  Connection connection_;
};

/// Some fields of a stream, as the parameters of a statement.
class Projection {
 public:
  Projection() = default;
  Projection(const RowMeta& input, std::vector<std::size_t> indexes);

  const RowMeta& fields() const { return *layout_; }
  /// A lazy value that does not convert is reported.
  Batch apply(const Batch& input, RowErrors& errors) const;
  /// Leaves lazy columns as they are.
  Batch of(const Batch& input) const;

 private:
  std::vector<std::size_t> indexes_;
  Layout layout_;
};

/// Takes a batch to the server in stretches. They grow while it answers quickly, and are short after a refusal. So each
/// error limit applies at its exact row, and slow statements do not keep finished rows waiting.
class Stretches {
 public:
  struct Progress {
    std::size_t done;                      ///< At least one, unless there is a refusal.
    std::optional<std::string> refusal{};  ///< Of the row after those.
  };
  using Work = std::function<Progress(std::size_t first, std::size_t count)>;

  /// `work` does rows from `first` on, up to `count`, and puts those that it did. `refuse` gets the rows that the
  /// server refused and those that are `bad` from the start, in order.
  void run(std::size_t rows, const RowErrors& bad, const Work& work,
           const std::function<void(const RowError&)>& refuse);

 private:
  std::size_t length_ = 1;
};

/// Progress up to the first of the refused rows.
Stretches::Progress progress_of(const RowErrors& refused, std::size_t count);

/// `Streams::take`, with the batches that wait behind the first, until there are `enough` rows: a round trip for a few
/// rows costs nearly as much as one for many. A step with an error hop gets one batch, as its limits count rows taken.
std::optional<Batch> take_ready(Input& input, const StepContext& context, std::size_t enough);

/// A later query's rows under the fields of the first. Throws a Data error unless each value keeps its worth.
Batch conformed(const Batch& rows, const Layout& layout, const Conventions& conventions);

/// Under `unique_connections` it deletes, which a rollback can undo.
void truncate_table(Connection& connection, const std::string& table);

/// `table` is quoted. There is no line break after the semicolon.
std::string create_table_sql(const std::string& table, const std::vector<std::string>& definitions);

}
