#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "samovar/error.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/plugin.h"
#include "samovar/sdk/streams.h"

namespace SAMOVAR_API samovar {

/// One copy of a step. The engine calls the members in the order below, never two at once; any may throw an Error.
/// After a failure the later ones are skipped, so the destructor releases what is still held.
///
/// The constructor and `bind` have no side effects, and `bind` works without `open`, so that a file can be checked
/// without running it. A failure in the constructor or in `open` fails the run before any row moves.
class Step {
 public:
  explicit Step(StepContext& context) : context_(context) {}
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  virtual ~Step();

  /// Opens files and connections.
  virtual void open();
  /// Resolves field names, compiles masks and returns the output's fields: by default, the input's. It returns nothing
  /// if only running can tell. An error from here fails the run only if a row reaches the step; if none does, `run` is
  /// skipped.
  virtual std::optional<RowMeta> bind(Binding& binding);
  /// Takes and puts all rows, on the copy's own thread. Input that it leaves is discarded.
  virtual void run(Streams& streams) = 0;
  /// Flushes, commits and publishes. Also called after a stop that is not a failure, when `run` was cut short.
  virtual void close();

 protected:
  StepContext& context() const { return context_; }
  const Conventions& conventions() const { return context_.conventions(); }
  /// What `bind` returned. The engine has set this step as the origin of the fields that had none.
  const Layout& output_layout() const { return output_layout_; }

 private:
  friend struct StepAccess;
  StepContext& context_;
  Layout output_layout_;
};

/// A step that makes one output row from each input row, a batch at a time.
class BatchStep : public Step {
 public:
  using Step::Step;
  /// Returns as many rows as `input` has. Those reported in `errors` take the error hop or fail the run.
  virtual Batch transform(const Batch& input, RowErrors& errors) = 0;
  void run(Streams& streams) override;
};

/// A step that works a row at a time: the simplest to write, and right for work that is slow by nature.
class RowStep : public Step {
 public:
  using Step::Step;
  /// Puts any number of rows for one input row. A Data error sends the row down the error hop, if there is one.
  virtual void process(Row row, Output& output) = 0;
  void run(Streams& streams) override;
};

/// Gives a step of one of the three kinds its settings, which all copies share.
///
///     class Upper : public WithSettings<UpperSettings, BatchStep> { public: using WithSettings::WithSettings; ... };
template <class StepSettings, class Kind = Step>
class WithSettings : public Kind {
 public:
  using Settings = StepSettings;
  WithSettings(const Settings& settings, StepContext& context) : Kind(context), settings_(settings) {}

 protected:
  const Settings& settings() const { return settings_; }

 private:
  const Settings& settings_;
};

/// Facts about a step type, which its class states as `static constexpr StepTraits traits`.
struct StepTraits {
  std::string_view title{};       ///< As Spoon calls it.
  std::string_view summary{};     ///< For the reference page.
  std::string_view error_code{};  ///< If set, the step can have an error hop, and this is its usual code.
  bool writes = false;            ///< It changes something outside the run.
  bool single_copy = false;       ///< It needs to see all rows, so several copies change its result.
  bool mixed_layouts = false;     ///< It ignores values, so batches reach it in whatever layout they were sent.
  bool all_info = false;          ///< Every incoming hop is an info stream, though no option names it.
};

/// A step type as the registry holds it.
struct StepType {
  StepTraits traits;
  std::shared_ptr<const void> (*declare)(Options& options);
  std::unique_ptr<Step> (*create)(const void* settings, StepContext& context);
};

template <class StepClass>
inline constexpr StepType step_type_of{StepClass::traits, declare_settings<typename StepClass::Settings>,
                                       [](const void* settings, StepContext& context) -> std::unique_ptr<Step> {
                                         return std::make_unique<StepClass>(
                                             *static_cast<const typename StepClass::Settings*>(settings), context);
                                       }};

}

/// Offers a step class under Kettle's type id, or under several joined by commas.
#define SAMOVAR_STEP(ids, StepClass) SAMOVAR_EXPORT("step", ids, &samovar::step_type_of<StepClass>)
