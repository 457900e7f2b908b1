#include <atomic>

#include "samovar/execution.h"
#include "samovar/sdk/database_sequences.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

struct SequenceSettings {
  std::string field = "valuename";
  bool use_database = false;
  std::string connection;
  VarText schema;
  VarText sequence;
  bool use_counter = true;
  VarText counter_name;
  VarText start{"1"};
  VarText increment{"1"};
  VarText maximum{"999999999"};

  void declare(Options& options) {
    options.add("valuename", field, "The name of the new Integer field.");
    options.add("use_database", use_database, "Whether the numbers come from a database sequence.");
    options.add("connection", connection, "The database connection of the sequence.");
    options.add("schema", schema, "The schema of the sequence.");
    options.add("seqname", sequence, "The name of the sequence.");
    options.add("use_counter", use_counter, "Whether the numbers come from a counter of the run.");
    options.add("counter_name", counter_name, "Steps with the same name here, or else for the field, share a counter.");
    options.add("start_at", start, "The first number.");
    options.add("increment_by", increment, "What is added for each row.");
    options.add("max_value", maximum, "The counter returns to its start once it would pass this.");
  }
};

struct Progression {
  std::int64_t start;
  std::int64_t increment;
  std::int64_t maximum;

  bool operator==(const Progression&) const = default;

  /// How many numbers come before the start returns, or 0 if it never does (sequence-start-step-and-wrap).
  Int128 period() const {
    const bool wraps = (increment > 0 && maximum > start) || (increment < 0 && maximum < start);
    return wraps ? (Int128{maximum} - start) / increment + 1 : 0;
  }
};

struct SharedCounter {
  explicit SharedCounter(const Progression& numbers) : progression(numbers) {}
  const Progression progression;
  std::atomic<std::uint64_t> given{0};
};

class Sequence : public WithSettings<SequenceSettings, BatchStep> {
 public:
  static constexpr StepTraits traits{.title = "Add sequence", .summary = "Adds a field that counts the rows."};
  using WithSettings::WithSettings;

  void open() override {
    if (settings().use_database) {
      database_ = conventions().services->get<DatabaseSequences>().open(
          context(), settings().connection, context().expand(settings().schema), context().expand(settings().sequence));
      return;
    }
    if (!settings().use_counter) fail(ErrorKind::Invalid, "neither a counter nor a database sequence is chosen");
    const Progression progression{number(settings().start, "start"), number(settings().increment, "increment"),
                                  number(settings().maximum, "maximum")};
    const bool named = !context().expand(settings().counter_name).empty();
    const std::string& name = named ? settings().counter_name.raw : settings().field;
    counter_ = context().execution().shared<SharedCounter>("Sequence " + name, progression);
    if (counter_->progression != progression) {
      fail(ErrorKind::Invalid, "another step uses the counter {} with another start, increment or maximum",
           quote(name));
    }
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    fields.add({.name = settings().field, .type = Type::Integer});
    return fields;
  }

  Batch transform(const Batch& input, RowErrors& errors) override {
    if (database_) return input.extended(output_layout(), {database_(input.rows())});
    const Progression progression = counter_->progression;
    const Int128 period = progression.period();
    const Int128 given = counter_->given.fetch_add(input.rows());
    const Int128 end = progression.start + period * progression.increment;
    Int128 next = progression.start + (period == 0 ? given : given % period) * progression.increment;
    ColumnBuilder numbers(Type::Integer, input.rows());
    const auto cells = numbers.cells<std::int64_t>();
    for (std::size_t row = 0; row < cells.size(); ++row) {
      cells[row] = static_cast<std::int64_t>(next);
      if (cells[row] != next) {
        errors.add(row, settings().field,
                   fmt::format("the sequence {} has run out of Integers", quote(settings().field)));
      }
      next += progression.increment;
      if (period != 0 && next == end) next = progression.start;
    }
    return input.extended(output_layout(), {numbers.finish()});
  }

 private:
  /// An empty variable is an error too: starting from a default would give keys out twice.
  std::int64_t number(const VarText& option, std::string_view what) const {
    const std::string text = context().expand(option);
    const auto value = parse_integer(text);
    if (!value) fail(ErrorKind::Invalid, "the {} of the sequence is {}; expected a whole number", what, quote(text));
    return *value;
  }

  std::shared_ptr<SharedCounter> counter_;
  DatabaseSequences::Source database_;
};

}
}

SAMOVAR_STEP("Sequence", samovar::Sequence);
