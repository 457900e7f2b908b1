#include "runs.h"
#include "samovar/sdk/sorter.h"
#include "samovar/sdk/step.h"

namespace samovar::grouped {
namespace {

struct ReservoirSettings {
  VarText size{"100"};
  VarText seed{"1"};

  void declare(Options& options) {
    options.add("reservoir_sampling/sample_size", size, "How many rows to keep: 0 for all, less for none.");
    options.add("reservoir_sampling/seed", seed, "The seed, which fixes the sample.");
  }
};

/// The generator that the documentation of java.util.Random specifies, so that a seed gives Kettle's sample.
class JavaRandom {
 public:
  explicit JavaRandom(std::int64_t seed) : state_((static_cast<std::uint64_t>(seed) ^ multiplier) & mask) {}

  double next_double() {
    const std::uint64_t high = next_bits(26);
    return static_cast<double>(high << 27 | next_bits(27)) * 0x1p-53;
  }

 private:
  static constexpr std::uint64_t multiplier = 0x5DEECE66D;
  static constexpr std::uint64_t mask = (std::uint64_t{1} << 48) - 1;

  std::uint64_t next_bits(int count) {
    state_ = (state_ * multiplier + 11) & mask;
    return state_ >> (48 - count);
  }

  std::uint64_t state_;
};

/// Every row that takes a slot is sorted by it, and the last of each slot stays. That keeps a sample of any size within
/// the budget.
class ReservoirSampling final : public WithSettings<ReservoirSettings>, private RunConsumer {
 public:
  ReservoirSampling(const Settings& settings, StepContext& context)
      : WithSettings(settings, context),
        size_(context.expand_integer(settings.size, "sample_size", 100)),
        random_(context.expand_integer(settings.seed, "seed", 1)) {
    for (int discarded = 0; discarded < 100; ++discarded) random_.next_double();
  }
  static constexpr StepTraits traits{
      .title = "Reservoir sampling", .summary = "Keeps a random sample of a fixed size.", .single_copy = true};

  void run(Streams& streams) override {
    if (size_ <= 0) {
      while (const std::optional<Batch> rows = streams.take()) {
        if (size_ == 0) streams.put(*rows);
      }
      return;
    }
    RowMeta fields = *streams.layout();
    const std::size_t slot = fields.add({.name = "slot", .type = Type::Integer});
    const Layout slotted = make_layout(std::move(fields));
    const KeyEncoder by_slot(*slotted, {slot}, conventions());
    Sorter sorter(context(), by_slot);
    while (const std::optional<Batch> rows = streams.take()) {
      ColumnBuilder slots(Type::Integer);
      const Selection chosen = choose(rows->rows(), slots);
      if (!chosen.empty()) sorter.add(filter(*rows, chosen).extended(slotted, {slots.finish()}));
    }
    output_ = &streams;
    split_runs(sorter, {by_slot, {slot}}, *this);
  }

 private:
  Selection choose(std::size_t rows, ColumnBuilder& slots) {
    const auto size = static_cast<double>(size_);
    Selection chosen;
    for (std::uint32_t row = 0; row < rows; ++row, ++seen_) {
      if (seen_ >= size_ && random_.next_double() >= size / static_cast<double>(seen_)) continue;
      chosen.push_back(row);
      slots.append_cell(seen_ < size_ ? seen_ : static_cast<std::int64_t>(size * random_.next_double()));
    }
    return chosen;
  }

  void add(const Batch& /*rows*/, Groups /*groups*/) override {}
  void complete(const Batch& last_rows) override {
    output_->put(
        Batch(output_layout(), {last_rows.columns().begin(), last_rows.columns().end() - 1}, last_rows.rows()));
  }

  std::int64_t size_;
  JavaRandom random_;
  std::int64_t seen_ = 0;
  Output* output_ = nullptr;
};

}

SAMOVAR_STEP("ReservoirSampling", ReservoirSampling);

}
