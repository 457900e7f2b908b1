#include <samovar/sdk/step.h>

using namespace samovar;

struct MaskSettings {
  std::string field;
  int shown = 4;

  void declare(Options& options) {
    options.add("field", field, "The String field that holds the account number.", "FIELD");
    options.add("shown", shown, "How many digits at its end stay readable.", "SHOWN");
  }
};

class Mask : public WithSettings<MaskSettings, RowStep> {
 public:
  static constexpr StepTraits traits{.title = "Mask digits",
                                     .summary = "Hides all but the last digits of an account number.",
                                     .error_code = "MASK001"};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    index_ = binding.input().index_of(settings().field);
    return binding.input();
  }

  void process(Row row, Output& output) override {
    if (row[index_].is_null()) fail(ErrorKind::Data, "{} is empty", settings().field);
    std::string text = row[index_].text();
    int digits = 0;
    for (std::size_t at = text.size(); at-- > 0;) {
      if (text[at] >= '0' && text[at] <= '9' && ++digits > settings().shown) text[at] = '*';
    }
    row[index_] = text;
    output.put_row(row);
  }

 private:
  std::size_t index_ = 0;
};

SAMOVAR_STEP("MaskDigits", Mask);
