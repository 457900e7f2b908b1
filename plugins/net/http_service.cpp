#include "http_client.h"
#include "samovar/sdk/http.h"

namespace samovar {
namespace {

Link link_of(const HttpRequest& request) {
  return {.connect_limit = request.patience, .silence_limit = request.patience};
}

class CurlHttp final : public Http {
 public:
  std::unique_ptr<ByteSource> fetch(const HttpRequest& request, Context* context) override {
    auto download = std::make_unique<Download>(link_of(request), context);
    download->client.require_success(
        download->client.send({.address = WebAddress(request.url), .headers = request.headers}));
    return download;
  }

  std::string post(const HttpRequest& request, std::string_view content_type, std::string_view body,
                   Context* context) override {
    HttpClient client(link_of(request), context);
    client.require_success(
        client.send({.address = WebAddress(request.url),
                     .method = "POST",
                     .headers = request.headers,
                     .content_type = std::string(content_type.empty() ? "application/octet-stream" : content_type),
                     .body = std::string(body),
                     .follows_redirects = false,
                     .has_secret_path = true}));  // a webhook's path is its key
    return client.answer().finish();
  }

 private:
  struct Download final : ByteSource {
    Download(Link link, Context* context) : client(std::move(link), context) {}
    std::size_t read(std::span<char> into) override { return client.answer().read(into); }
    std::optional<double> progress() const override { return {}; }

    HttpClient client;
  };
};

}

SAMOVAR_SERVICE("http", CurlHttp);

}
