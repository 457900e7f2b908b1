#pragma once

#include "http_client.h"
#include "samovar/sdk/row_action.h"

/// What REST client, HTTP client and HTTP post have in common.
namespace samovar {

struct WebSettings {
  VarText url;
  bool has_url_field = false;
  VarText url_field;
  VarText user;
  VarText password;
  VarText proxy_host;
  VarText proxy_port;
  VarText connect_millis;
  VarText silence_millis;
  VarText body_field;
  VarText status_field;
  VarText time_field;
  VarText headers_field;

  void declare(Options& options);
  Link link(const Context& context) const;
};

/// An input field that is sent under a name, as HTTP client and HTTP post save it.
struct SentField {
  VarText field;
  VarText name;

  void declare(Options& options);
};

/// Input fields with the names that they are sent under.
class SentFields {
 public:
  void add(const SentField& sent, const RowMeta& input, const Context& context);
  template <class Item>
  void add(const std::vector<Item>& list, const RowMeta& input, const Context& context) {
    for (const SentField& sent : list) add(sent, input, context);
  }
  NamedTexts operator()(const Row& row) const;

 private:
  std::vector<std::pair<std::string, RowText>> fields_;
};

/// Makes a call for each row, and adds the answer's fields.
class WebStep : public RowActionStep {
 public:
  using RowActionStep::RowActionStep;
  void open() override { client_ = std::make_unique<HttpClient>(link(), &context()); }
  std::optional<RowMeta> bind(Binding& binding) override;

 protected:
  virtual const WebSettings& web() const = 0;
  virtual Link link() { return web().link(context()); }
  virtual void bind_request(const RowMeta& input) = 0;
  /// Completes a GET of the row's URL.
  virtual void complete(HttpCall& call, const Row& row) = 0;
  /// For an answer whose content type names no charset.
  virtual std::string usual_charset(std::string_view content_type) const;
  /// Whether the status 401 is an error, not an answer.
  virtual bool requires_login() const { return true; }

  RowText field(const RowMeta& input, const VarText& name) const {
    return {input, context().expand(name), conventions()};
  }

 private:
  bool act(Row& row) override;
  std::string text_of(const std::string& body, const NamedTexts& headers);

  std::string url_;
  RowText url_field_;
  std::unique_ptr<HttpClient> client_;
};

}
