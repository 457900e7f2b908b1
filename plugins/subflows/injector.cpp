#include <numeric>

#include "receiving_step.h"
#include "samovar/feed.h"
#include "samovar/sdk/layouts.h"

namespace samovar::subflows {
namespace {

struct InjectorSettings {
  std::vector<DeclaredField> fields;
  void declare(Options& options) { options.list("fields/field", fields, "The fields of the rows to come."); }
};

class Injector final : public ReceivingStep<InjectorSettings> {
 public:
  using ReceivingStep::ReceivingStep;
  static constexpr StepTraits traits{
      .title = "Injector",
      .summary = "Brings in rows from a host program, or those that metadata injection streams to its template."};

  void open() override {
    source_ = take_row_source(context().execution(), context().name());
    if (!source_) return;
    fields_ = declared_fields(settings().fields);
    const RowMeta given = source_->open(fields_);
    if (fields_.empty()) fields_ = given;
    if (!have_same_types(given, fields_)) {
      fail(ErrorKind::Invalid, "the host gives the fields ({}), but the step lists ({})", given.describe(),
           fields_.describe());
    }
  }

  std::optional<RowMeta> bind(Binding& binding) override { return source_ ? fields_ : ReceivingStep::bind(binding); }

  void run(Streams& streams) override {
    if (!source_) return ReceivingStep::run(streams);
    while (const std::optional<Batch> batch = source_->next(context()))
      streams.put(batch->extended(output_layout(), {}));
    while (const std::optional<Batch> batch = streams.take()) streams.put(batch->extended(output_layout(), {}));
  }

 private:
  std::vector<std::size_t> select(RowMeta& fields) const override {
    std::vector<std::size_t> all(fields.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  std::unique_ptr<RowSource> source_;
  RowMeta fields_;
};

}

SAMOVAR_STEP("Injector", Injector);

}
