#include "samovar/sdk/encoding.h"
#include "web_step.h"

namespace samovar {
namespace {

struct Argument : SentField {
  bool is_header = false;

  void declare(Options& options) {
    SentField::declare(options);
    options.add("header", is_header, "Whether it is a header, not a part of the form.");
  }
};

struct HttpPostSettings : WebSettings {
  std::vector<Argument> arguments;
  std::vector<SentField> queries;
  VarText entity_field;
  bool posts_file = false;
  VarText encoding;

  void declare(Options& options) {
    WebSettings::declare(options);
    options.list("lookup/arg", arguments, "The headers, and the parts of a form that is sent as the body.");
    options.list("lookup/query", queries, "The parts of a form that replaces that one.");
    options.add("requestEntity", entity_field, "The field with a body that replaces both forms.");
    options.add("postafile", posts_file, "Whether that field names a file to send.");
    options.add("encoding", encoding, "The encoding of that body, or of the first form.");
  }
};

class HttpPost final : public WithSettings<HttpPostSettings, WebStep> {
 public:
  static constexpr StepTraits traits{.title = "HTTP post",
                                     .summary = "Posts a text, a form or a file for each row, and adds the answer.",
                                     .error_code = "HTTPPOST001",
                                     .writes = true};

  HttpPost(const Settings& settings, StepContext& context)
      : WithSettings(settings, context),
        encoding_(context.expand(settings.encoding)),
        // Kettle sends the query form in Latin-1, whatever the option says.
        charset_(settings.entity_field.empty() && !settings.queries.empty() ? "ISO-8859-1" : encoding_,
                 context.conventions()) {}

 private:
  const WebSettings& web() const override { return settings(); }

  void bind_request(const RowMeta& input) override {
    for (const Argument& argument : settings().arguments) {
      if (argument.is_header) headers_.add(argument, input, context());
      if (!argument.is_header && settings().queries.empty()) form_.add(argument, input, context());
    }
    form_.add(settings().queries, input, context());
    if (!settings().entity_field.empty()) entity_ = field(input, settings().entity_field);
  }

  void complete(HttpCall& call, const Row& row) override {
    call.method = "POST";
    call.headers = headers_(row);
    // Kettle's type even for a form, and without "charset=".
    call.content_type = encoding_.empty() ? "text/xml" : "text/xml; " + encoding_;
    if (!entity_) {
      NamedTexts form = form_(row);
      for (auto& part : form) part = {charset_.encode(part.first), charset_.encode(part.second)};
      call.body = form_encoded(form);
    } else if (settings().posts_file) {
      call.body_file = entity_.existing_file(row, context().files()).path;
    } else {
      call.body = charset_.encode(entity_(row));
    }
  }

  std::string encoding_;
  Charset charset_;
  SentFields headers_;
  SentFields form_;
  RowText entity_;
};

}

SAMOVAR_STEP("HTTPPOST", HttpPost);

}
