#include "samovar/sdk/encoding.h"
#include "trust.h"
#include "web_step.h"

namespace samovar {
namespace {

struct RestField : SentField {
  void declare(Options& options) {
    options.add("field", field, "The input field.");
    options.add("name", name, "The name that it is sent under.");
  }
};

struct RestSettings : WebSettings {
  VarText method;
  bool has_method_field = false;
  VarText method_field;
  VarText sent_body_field;
  std::string application_type;
  std::vector<RestField> headers;
  std::vector<RestField> parameters;
  std::vector<RestField> matrix_parameters;
  VarText trust_store;
  VarText trust_store_password;
  bool trusts_anyone = false;

  void declare(Options& options) {
    WebSettings::declare(options);
    options.add("method", method,
                "GET, POST, PUT, DELETE, HEAD, OPTIONS or PATCH; it also decides whether body and parameters apply.");
    options.add("dynamicMethod", has_method_field, "Whether a field holds the method instead.");
    options.add("methodFieldName", method_field, "That field.");
    options.add("bodyField", sent_body_field, "The field with the body of a POST, PUT or PATCH.");
    options.add("applicationType", application_type,
                "The body's type: TEXT PLAIN, XML, JSON, OCTET STREAM, XHTML, FORM URLENCODED, ATOM XML, SVG XML or "
                "TEXT XML.");
    options.list("headers/header", headers, "The headers to send.");
    options.list("parameters/parameter", parameters, "The query parameters of a POST, PUT, PATCH or DELETE.");
    options.list("matrixParameters/matrixParameter", matrix_parameters, "The parameters of such a call's path.");
    options.add("trustStoreFile", trust_store, "A JKS, PKCS #12 or PEM file with the only certificates to trust.");
    options.add("trustStorePassword", trust_store_password, "Its password.");
    options.add("ignoreSsl", trusts_anyone,
                "Whether any certificate is accepted, which lets others pose as the server.");
  }
};

std::string media_type(std::string_view application_type) {
  static constexpr std::pair<std::string_view, const char*> types[] = {
      {"XML", "application/xml"},
      {"JSON", "application/json"},
      {"OCTET STREAM", "application/octet-stream"},
      {"XHTML", "application/xhtml+xml"},
      {"FORM URLENCODED", "application/x-www-form-urlencoded"},
      {"ATOM XML", "application/atom+xml"},
      {"SVG XML", "application/svg+xml"},
      {"TEXT XML", "text/xml"}};
  for (const auto& [name, type] : types) {
    if (name == application_type) return type;
  }
  return "text/plain";
}

bool has_body(std::string_view method) { return method == "POST" || method == "PUT" || method == "PATCH"; }
bool has_parameters(std::string_view method) { return has_body(method) || method == "DELETE"; }

std::string known_method(std::string method, ErrorKind otherwise) {
  if (has_parameters(method) || method == "GET" || method == "HEAD" || method == "OPTIONS") return method;
  fail(otherwise, "the method {} is none of GET, POST, PUT, DELETE, HEAD, OPTIONS and PATCH", quote(method));
}

class Rest final : public WithSettings<RestSettings, WebStep> {
 public:
  static constexpr StepTraits traits{
      .title = "REST client",
      .summary = "Calls a web service with any method for each row, and adds the answer.",
      .error_code = "Rest001",
      .writes = true};

  Rest(const Settings& settings, StepContext& context)
      : WithSettings(settings, context),
        method_(context.expand(settings.method)),
        media_type_(media_type(settings.application_type)) {
    if (!settings.has_method_field) known_method(method_, ErrorKind::Invalid);
  }

 private:
  const WebSettings& web() const override { return settings(); }
  std::string usual_charset(std::string_view /*content_type*/) const override { return "UTF-8"; }
  bool requires_login() const override { return false; }

  Link link() override {
    Link link = settings().link(context());
    if (!link.proxy.host.empty()) {  // then Kettle gives the login to the proxy alone
      link.proxy.user = std::exchange(link.user, {});
      link.proxy.password = std::exchange(link.password, {});
    }
    link.trusts_anyone = settings().trusts_anyone;
    if (link.trusts_anyone) {
      context().log().warning("ignoreSsl is on, so certificates are not verified and others can pose as the server");
    } else if (const std::string store = context().expand(settings().trust_store); !store.empty()) {
      link.trusted = read_trust_store(store, password_of(settings().trust_store_password, context()), context());
    }
    return link;
  }

  void bind_request(const RowMeta& input) override {
    if (settings().has_method_field) method_field_ = field(input, settings().method_field);
    headers_.add(settings().headers, input, context());
    if (has_parameters(method_)) {
      parameters_.add(settings().parameters, input, context());
      matrix_parameters_.add(settings().matrix_parameters, input, context());
    } else if (!settings().parameters.empty() || !settings().matrix_parameters.empty()) {
      context().log().warning("As in Kettle, parameters are not sent when the method is set to " + quote(method_));
    }
    if (has_body(method_) && !settings().sent_body_field.empty()) body_ = field(input, settings().sent_body_field);
  }

  void complete(HttpCall& call, const Row& row) override {
    call.method = method_field_ ? known_method(method_field_(row), ErrorKind::Data) : method_;
    call.headers = headers_(row);
    for (const auto& [name, value] : matrix_parameters_(row)) {
      call.address.extend_path(';' + percent_encoded(name) + '=' + percent_encoded(value));
    }
    call.address.extend_query(form_encoded(parameters_(row)));
    if (!has_body(call.method)) return;
    call.content_type = media_type_;
    const std::string charset = charset_in(find_header(call.headers, "Content-Type"));
    call.body = charset.empty() ? body_.bytes(row) : Charset(charset, conventions()).encode(body_(row));
  }

  std::string method_;
  std::string media_type_;
  RowText method_field_;
  RowText body_;
  SentFields headers_;
  SentFields parameters_;
  SentFields matrix_parameters_;
};

}

SAMOVAR_STEP("Rest", Rest);

}
