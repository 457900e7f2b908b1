#include "http_client.h"
#include "samovar/sdk/file_selection.h"
#include "samovar/sdk/file_target.h"
#include "samovar/sdk/result_files.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

struct HeaderSetting {
  VarText name;
  VarText value;

  void declare(Options& options) {
    options.add("header_name", name, "The header's name.");
    options.add("header_value", value, "Its value; without one it is not sent.");
  }
};

struct HttpEntrySettings {
  VarText url;
  VarText upload;
  VarText target;
  bool runs_for_rows = false;
  std::string url_field = "URL";
  std::string upload_field = "UPLOAD";
  std::string target_field = "DESTINATION";
  bool appends = false;
  bool adds_time = false;
  VarText extension;
  bool adds_to_result = true;
  VarText user;
  VarText password;
  VarText proxy_host;
  VarText proxy_port;
  VarText direct_hosts;
  std::vector<HeaderSetting> headers;

  void declare(Options& options) {
    options.add("url", url, "The http:, https: or file: address to get.");
    options.add("uploadfilename", upload, "A file to post to it instead.");
    options.add("targetfilename", target, "The file for the answer.");
    options.add("run_every_row", runs_for_rows, "Whether each result row gives those three.");
    options.add("url_fieldname", url_field, "The rows' field for the address.");
    options.add("upload_fieldname", upload_field, "Their field for the file to post, which they may lack.");
    options.add("dest_fieldname", target_field, "Their field for the answer's file.");
    options.add("file_appended", appends, "Whether the answer is added to an existing file.");
    options.add("date_time_added", adds_time, "Whether to add _yyyyMMdd_HHmmss to the file's name.");
    options.add("targetfilename_extension|targetfilename_extention", extension, "The extension that follows the time.");
    options.add("addfilenameresult", adds_to_result, "Whether the file is added to the result.");
    options.add("username", user, "The user to log in as, if the server asks.");
    options.add("password", password, "That user's password.");
    options.add("proxy_host", proxy_host, "The host of an HTTP proxy.");
    options.add("proxy_port", proxy_port, "Its port.");
    options.add("non_proxy_hosts", direct_hosts, "A regular expression for the hosts that are called directly.");
    options.list("headers/header", headers, "The headers to send.");
  }
};

class HttpEntry final : public JobEntry<HttpEntrySettings> {
 public:
  static constexpr EntryTraits traits{.title = "HTTP", .summary = "Saves the answer to a GET or a POST in a file."};
  using JobEntry::JobEntry;

  void run(Result& result) override {
    HttpClient client(
        {.user = context().expand(settings().user),
         .password = password_of(settings().password, context()),
         .proxy = {context().expand(settings().proxy_host), port_of(context().expand(settings().proxy_port), 8080)}},
        &context());
    ResultFileAdder files(result, context(), settings().adds_to_result);
    result.success = false;  // also when there are no rows, as in Kettle
    for (const Order& order : orders(result)) {
      const std::string target = target_path(order.target);
      const auto sink = context().files().write(target, {.append = settings().appends, .create_folders = true});
      fetch(order, client, *sink);
      sink->finish();
      context().log().print(LogLevel::Basic, "Saved the answer in {}", target);
      files.add(target);
      result.success = true;
    }
  }

 private:
  struct Order {
    std::string url;
    std::string upload;
    std::string target;
  };

  std::vector<Order> orders(const Result& result) const {
    const auto order_of = [&](const VarText& url, const VarText& upload, const VarText& target) {
      return Order{context().expand(url), context().expand(upload), context().expand(target)};
    };
    if (!settings().runs_for_rows) return {order_of(settings().url, settings().upload, settings().target)};
    const auto texts = [&](const std::string& field) { return result_field(result, context().conventions(), field); };
    const std::vector<std::string> urls = texts(settings().url_field);
    const std::vector<std::string> targets = texts(settings().target_field);
    const bool has_uploads =
        result.rows && !urls.empty() && result.rows->front().fields().find(settings().upload_field);
    const auto uploads = has_uploads ? texts(settings().upload_field) : std::vector<std::string>(urls.size());
    std::vector<Order> orders;
    orders.reserve(urls.size());
    for (std::size_t row = 0; row < urls.size(); ++row) {
      orders.push_back(order_of({urls[row]}, {uploads[row]}, {targets[row]}));
    }
    return orders;
  }

  std::string target_path(const std::string& name) const {
    if (name.empty()) fail(ErrorKind::Invalid, "the file for the answer has no name");
    std::string path = context().files().resolve(name);
    if (!settings().adds_time) return path;
    path = DatedName::masked("_yyyyMMdd_HHmmss", false).apply(path, context());
    return settings().extension.empty() ? path : path + '.' + context().expand(settings().extension);
  }

  void fetch(const Order& order, HttpClient& client, ByteSink& sink) const {
    const Files& files = context().files();
    if (lower_ascii(order.url).starts_with("file:")) {
      copy_bytes(*files.read(files.resolve(order.url)), sink, &context());
      return;
    }
    HttpCall call{.address = WebAddress(order.url), .awaits_challenge = true};
    for (const HeaderSetting& header : settings().headers) {
      if (!header.value.empty())
        call.headers.emplace_back(context().expand(header.name), context().expand(header.value));
    }
    if (!order.upload.empty()) {
      call.method = "POST";
      call.content_type = "application/x-www-form-urlencoded";
      call.body_file = files.resolve(order.upload);
    }
    if (const std::string direct = context().expand(settings().direct_hosts); !direct.empty()) {
      call.bypasses_proxy = [direct](const std::string& host) { return Wildcard(direct).admits(host); };
    }
    const int status = client.send(std::move(call));
    if (status != 200) {
      fail(ErrorKind::Io, "cannot {}: the answer has the status {}, not 200", client.answer().action(), status);
    }
    copy_bytes(client.answer(), sink, &context());
  }
};

}

SAMOVAR_ENTRY("HTTP", HttpEntry);

}
