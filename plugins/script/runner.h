#pragma once

#include "exchange.h"

namespace samovar::script {

struct Tab {
  int role = 0;
  std::string name;
  std::string source;

  void declare(Options& options);
};

/// A step's scripts, bound to its layouts.
struct Program {
  std::vector<Tab> tabs;
  bool compatible = false;
  std::vector<Row> results;  ///< Each listed variable's name, and the index of its field.
  Layout input;
  Layout output;
};

/// A realm with these tabs and all native functions.
std::unique_ptr<Realm> realm_with(const std::vector<Tab>& tabs, Context& context);

/// Runs a program on batches, in one scope. For one thread at a time.
class Runner {
 public:
  /// The realm has the program's tabs.
  Runner(std::unique_ptr<Realm> realm, const Program& program, StepContext& context);

  /// Whether another runner would do the same with any row, whatever rows it has seen.
  bool has_independent_rows() { return realm_->call("hasIndependentRows"); }
  /// `before` counts the step's earlier rows. Returns false if the script aborts the run.
  bool process(Batch batch, std::int64_t before, const Outlet& outlet);
  /// Runs the end script.
  void finish(const Outlet& outlet);
  /// From any thread.
  void stop() { realm_->stop(); }

 private:
  std::unique_ptr<Realm> realm_;
  Exchange exchange_;
};

/// Shares the rest of a step's input among several runners, and keeps its order. The program's rows are independent,
/// and there is no error hop. Returns false if the script aborts the run.
bool process_in_parallel(std::unique_ptr<Runner> first, std::size_t runners, std::int64_t before,
                         const Program& program, Streams& streams, StepContext& context);

}
