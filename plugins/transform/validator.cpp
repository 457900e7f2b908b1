#include <map>

#include "samovar/sdk/filtering.h"
#include "samovar/sdk/spill.h"
#include "validation.h"

namespace samovar {
namespace {

struct ValidatorSettings {
  bool report_all = false;
  bool join_errors = false;
  std::string separator;
  std::vector<ValidationSettings> validations;

  void declare(Options& options) {
    options.add("validate_all", report_all, "Reject a row once for each rule that it breaks, not for the first only.",
                "VALIDATE_ALL");
    options.add("concat_errors", join_errors, "Reject it once, with the messages, fields and codes joined.",
                "CONCATENATE_ERRORS");
    options.add("concat_separator", separator, "What joins them; without one, the word null.",
                "CONCATENATION_SEPARATOR");
    options.list("validator_field", validations, "The rules, in the order in which they are checked.");
  }
};

class Validator : public WithSettings<ValidatorSettings> {
 public:
  static constexpr StepTraits traits{
      .title = "Data validator",
      .summary = "Rejects the rows whose values break rules on range, length, form or list.",
      .error_code = "KVD000"};

  Validator(const Settings& settings, StepContext& context) : WithSettings(settings, context) {
    for (const ValidationSettings& rules : settings.validations) validations_.emplace_back(rules, context);
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    for (Validation& validation : validations_) validation.bind(binding);
    return binding.input();
  }

  void run(Streams& streams) override {
    Reservation held(context().memory());
    read_allowed_values(streams, held);
    while (const auto batch = streams.take()) {
      RowErrors errors;
      for (Validation& validation : validations_) validation.check(*batch, errors);
      const Batch output = batch->extended(output_layout(), {});
      if (!settings().report_all || !context().has_error_hop()) {
        streams.put_screened(output, *batch, errors);
      } else if (settings().join_errors) {
        // Kettle spells out a missing separator (validator-joins-without-separator).
        streams.put_screened(output, *batch,
                             errors.merged(settings().separator.empty() ? "null" : settings().separator));
      } else {
        put_screened_by_each(streams, output, *batch, std::move(errors.list()));
      }
    }
  }

 private:
  void read_allowed_values(Streams& streams, Reservation& held) {
    std::map<Input*, std::vector<Validation*>> readers;
    for (std::size_t i = 0; i < validations_.size(); ++i) {
      const ValidationSettings& rules = settings().validations[i];
      if (rules.sourced) readers[&streams.info(rules.source_step)].push_back(&validations_[i]);
    }
    for (const auto& [source, validations] : readers) {
      while (const auto batch = source->take()) {
        for (Validation* validation : validations) validation->allow(*batch);
      }
      for (const Validation* validation : validations) held.resize(held.size() + validation->memory());
    }
  }

  std::vector<Validation> validations_;
};

}
}

SAMOVAR_STEP("Validator", samovar::Validator);
