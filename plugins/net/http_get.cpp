#include "samovar/sdk/encoding.h"
#include "web_step.h"

namespace samovar {
namespace {

struct HttpGetSettings : WebSettings {
  std::vector<SentField> parameters;
  std::vector<SentField> headers;
  std::string encoding;

  void declare(Options& options) {
    WebSettings::declare(options);
    options.list("lookup/arg", parameters, "The query parameters to add.");
    options.list("lookup/header", headers, "The headers to send.");
    options.add("encoding", encoding, "The encoding of an answer that names none; else UTF-8 for JSON, or Latin-1.");
  }
};

class HttpGet final : public WithSettings<HttpGetSettings, WebStep> {
 public:
  static constexpr StepTraits traits{
      .title = "HTTP client", .summary = "Gets a URL for each row, and adds the answer.", .error_code = "HTTP001"};

  HttpGet(const Settings& settings, StepContext& context)
      : WithSettings(settings, context), charset_(settings.encoding, context.conventions()) {}

 private:
  const WebSettings& web() const override { return settings(); }

  std::string usual_charset(std::string_view content_type) const override {
    return settings().encoding.empty() ? WebStep::usual_charset(content_type) : charset_.name();
  }

  void bind_request(const RowMeta& input) override {
    parameters_.add(settings().parameters, input, context());
    headers_.add(settings().headers, input, context());
  }

  void complete(HttpCall& call, const Row& row) override {
    call.address.extend_query(form_encoded(parameters_(row)));
    call.headers = headers_(row);
  }

  Charset charset_;
  SentFields parameters_;
  SentFields headers_;
};

}

SAMOVAR_STEP("HTTP", HttpGet);

}
