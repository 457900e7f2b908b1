#include "availability.h"
#include "samovar/sdk/row_action.h"

namespace samovar {
namespace {

struct AvailableStepSettings {
  std::string url_field;
  std::string result_field;
  AvailabilitySettings service;

  void declare(Options& options) {
    options.add("urlField", url_field, "The field that holds the http: or https: address.");
    options.add("resultfieldname", result_field, "The new Boolean field.");
    service.declare(options);
  }
};

class AvailableStep final : public WithSettings<AvailableStepSettings, RowActionStep> {
 public:
  static constexpr StepTraits traits{.title = "Check if webservice is available",
                                     .summary = "Tells whether each row's address answers a GET without an error.",
                                     .error_code = "WebServiceAvailable001"};
  using WithSettings::WithSettings;

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = binding.input();
    url_ = {fields, settings().url_field, conventions()};
    if (settings().result_field.empty()) fail(ErrorKind::Invalid, "the result field has no name");
    fields.add({settings().result_field, Type::Boolean});
    return fields;
  }

 private:
  bool act(Row& row) override {
    const std::string url = url_(row);
    if (url.empty()) fail(ErrorKind::Data, "the field {} holds no address", quote(settings().url_field));
    row.emplace_back(answers(url));
    return true;
  }
  std::string blamed_field() const override { return settings().result_field; }

  bool answers(const std::string& url) const {
    try {
      settings().service.ask(url, context());
      return true;
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Invalid) throw;
      context().log().write(LogLevel::Debug, error.what());
      return false;
    }
  }

  RowText url_;
};

}

SAMOVAR_STEP("WebServiceAvailable", AvailableStep);

}
