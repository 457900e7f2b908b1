#include "web_step.h"

#include <algorithm>

#include "samovar/expr/java_hash.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/json_text.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

constexpr int usual_proxy_port = 8080;

/// An object with a text for each header, or a list for one that repeats. As in Kettle, the bytes are Latin-1.
std::string headers_as_json(const NamedTexts& headers) {
  struct Group {
    std::string name;
    std::vector<std::string> values{};
  };
  const Charset latin("ISO-8859-1");
  std::vector<Group> groups;
  for (const auto& header : headers) {
    const std::string name = latin.decode(header.first);
    auto group = std::find_if(groups.begin(), groups.end(), [&](const Group& one) { return one.name == name; });
    if (group == groups.end()) group = groups.insert(group, {name});
    append_json_string(group->values.emplace_back(), latin.decode(header.second), JsonEscapes::AsWritten);
  }
  order_as_hash_map(groups, &Group::name);
  std::vector<std::string> members;
  for (const auto& [name, values] : groups) {
    append_json_string(members.emplace_back(), name, JsonEscapes::AsWritten);
    members.back() += ':' + (values.size() == 1 ? values[0] : '[' + join(values, ",") + ']');
  }
  return '{' + join(members, ",") + '}';
}

}

void WebSettings::declare(Options& options) {
  options.add("url", url, "The address to call.");
  options.add("urlInField", has_url_field, "Whether a field holds the address instead.");
  options.add("urlField", url_field, "That field.");
  options.add("httpLogin", user, "The user to log in as.");
  options.add("httpPassword", password, "That user's password.");
  options.add("proxyHost", proxy_host, "The host of an HTTP proxy.");
  options.add("proxyPort", proxy_port, "Its port, if not 8080.");
  options.add("connectionTimeout", connect_millis, "How many milliseconds to wait for a connection, if not 30,000.");
  options.add("socketTimeout|readTimeout", silence_millis,
              "How many milliseconds the server may be silent, if not 300,000.");
  options.add("result/name", body_field, "The new field for the answer's body.");
  options.add("result/code", status_field, "The new field for its status.");
  options.add("result/response_time", time_field, "The new field for the milliseconds until it began.");
  options.add("result/response_header", headers_field, "The new field for its headers, as a JSON object.");
}

Link WebSettings::link(const Context& context) const {
  return {.user = context.expand(user),
          .password = password_of(password, context),
          .proxy = {context.expand(proxy_host), port_of(context.expand(proxy_port), usual_proxy_port)},
          .connect_limit = limit_of(context.expand(connect_millis)),
          .silence_limit = limit_of(context.expand(silence_millis))};
}

void SentField::declare(Options& options) {
  options.add("name", field, "The input field.");
  options.add("parameter", name, "The name that it is sent under.");
}

void SentFields::add(const SentField& sent, const RowMeta& input, const Context& context) {
  fields_.emplace_back(context.expand(sent.name), RowText(input, context.expand(sent.field), context.conventions()));
}

NamedTexts SentFields::operator()(const Row& row) const {
  NamedTexts texts;
  for (const auto& [name, field] : fields_) texts.emplace_back(name, field(row));
  return texts;
}

std::optional<RowMeta> WebStep::bind(Binding& binding) {
  RowMeta output = binding.input();
  url_ = context().expand(web().url);
  if (web().has_url_field) url_field_ = field(output, web().url_field);
  bind_request(output);
  const auto add = [&](const VarText& name, Type type) {
    if (name.empty()) return;
    const bool is_integer = type == Type::Integer;
    output.add(
        {context().expand(name), type, is_integer ? 10 : -1, is_integer ? 0 : -1, default_mask(type, conventions())});
  };
  add(web().body_field, Type::String);
  add(web().status_field, Type::Integer);
  add(web().time_field, Type::Integer);
  add(web().headers_field, Type::String);
  return output;
}

std::string WebStep::usual_charset(std::string_view content_type) const {
  return lower_ascii(content_type).starts_with("application/json") ? "UTF-8" : "ISO-8859-1";
}

bool WebStep::act(Row& row) {
  HttpCall call{WebAddress(url_field_ ? url_field_(row) : url_)};
  complete(call, row);
  const std::int64_t start = current_millis();
  const int status = client_->send(std::move(call));
  const std::int64_t millis = current_millis() - start;
  const std::string body = client_->answer().finish();
  context().log().print(LogLevel::Detailed, "{}: status {} after {} ms", client_->answer().action(), status, millis);
  if (status == 401 && requires_login()) client_->require_success(status);
  const NamedTexts headers = client_->headers();
  if (!web().body_field.empty()) row.emplace_back(text_of(body, headers));
  if (!web().status_field.empty()) row.emplace_back(status);
  if (!web().time_field.empty()) row.emplace_back(millis);
  if (!web().headers_field.empty()) row.emplace_back(headers_as_json(headers));
  return true;
}

std::string WebStep::text_of(const std::string& body, const NamedTexts& headers) {
  const std::string type = find_header(headers, "Content-Type");
  const std::string named = charset_in(type);
  try {
    return Charset(named.empty() ? usual_charset(type) : named, conventions()).decode(body);
  } catch (const Error& error) {  // a charset that a server makes up is this row's fault too
    fail(ErrorKind::Data, "cannot read the answer to {}: {}", client_->answer().action(), error.cause());
  }
}

}
