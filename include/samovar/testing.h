#pragma once

#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

#include "samovar/trans.h"

/// Runs steps on literal rows, from GoogleTest or any other framework.
namespace SAMOVAR_API samovar {
namespace test {

/// "id Integer, name String" as fields.
Layout layout_of(std::string_view fields);
Batch batch_of(std::string_view fields, const std::vector<Row>& rows);
std::vector<Row> rows_of(const Batch& batch);

/// Builds a transformation from the XML that a user's file would hold, runs it, and keeps what came out.
///
///     TestFlow flow;
///     flow.source("in", batch_of("n Integer", {{2}, {1}})).step("sort", "SortRows", "<fields>...").hop("in", "sort");
///     ASSERT_TRUE(flow.run().success) << flow.log();
///     EXPECT_EQ(flow.rows("sort"), (std::vector<Row>{{1}, {2}}));
class TestFlow {
 public:
  /// The options set the batch size, the memory budget and variables.
  explicit TestFlow(EngineOptions options = {});
  ~TestFlow();

  Engine& engine();
  /// A step that writes the batch.
  TestFlow& source(const std::string& name, const Batch& rows, const std::string& options = {});
  /// `options` is the XML inside <step> that follows its name and type.
  TestFlow& step(const std::string& name, const std::string& type, const std::string& options = {});
  TestFlow& hop(const std::string& from, const std::string& to);
  /// A hop with error handling on; `options` is more XML for its <error>.
  TestFlow& error_hop(const std::string& from, const std::string& to, const std::string& options = {});
  /// More XML for <info>.
  TestFlow& info(const std::string& xml);
  std::string xml() const;

  /// The run, not yet started. No step can be added after this.
  Trans& trans();
  /// A failure to initialise is in the result too.
  Result run();
  /// What the step wrote, copy 0 first.
  std::vector<Row> rows(const std::string& step) const;
  std::string log() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// What one step writes for the rows. `options` is the XML inside its <step>. Throws the failure if the run fails.
std::vector<Row> run_step(const std::string& type, const std::string& options, const Batch& input,
                          EngineOptions engine = {});

}

/// For GoogleTest's messages.
void PrintTo(const Value& value, std::ostream* out);  // NOLINT(readability-identifier-naming)
}
