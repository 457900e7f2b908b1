#include "http_client.h"

#include <algorithm>

#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

constexpr int most_redirects = 20;
constexpr int see_other = 303;
constexpr int unauthorized = 401;

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::any_of(names.begin(), names.end(), [&](auto one) { return equals_ignoring_case(name, one); });
}

/// As in Kettle's client, a call that changes something is redirected only by 303, which turns it into a GET.
bool is_redirected(const HttpCall& call, int status) {
  const bool has_moved = status == 301 || status == 302 || status == 307 || status == 308;
  return call.follows_redirects && (status == see_other || (has_moved && is_one_of(call.method, {"GET", "HEAD"})));
}

std::vector<std::string> header_lines(const HttpCall& call) {
  std::vector<std::string> lines{"Expect:"};
  for (const auto& [name, value] : call.headers) {
    const std::string line = header_line(name, value);
    // Where a body ends is never a field's to say.
    if (is_one_of(name, {"Content-Length", "Transfer-Encoding"})) continue;
    lines.push_back(strip(value).empty() ? name + ';' : line);  // libcurl's spelling of an empty header
  }
  if (!call.content_type.empty() && find_header(call.headers, "Content-Type").empty()) {
    lines.push_back(header_line("Content-Type", call.content_type));
  }
  return lines;
}

}

WebAddress::WebAddress(std::string_view text) : url_(curl_url(), curl_url_cleanup) {
  if (strip(text).empty()) fail(ErrorKind::Data, "the URL is empty");
  set(CURLUPART_URL, one_line(std::string(strip(text)), "the URL"));
  const std::string scheme = part(CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https") {
    fail(ErrorKind::Data, "the URL has the scheme {}, but only http and https are allowed", quote(scheme));
  }
}

void WebAddress::extend_path(const std::string& more) {
  if (!more.empty()) set(CURLUPART_PATH, part(CURLUPART_PATH) + more);
}

void WebAddress::extend_query(const std::string& more) {
  if (more.empty()) return;
  const std::string query = part(CURLUPART_QUERY);
  set(CURLUPART_QUERY, query.empty() ? more : query + '&' + more);
}

std::string WebAddress::origin() const {
  return part(CURLUPART_SCHEME) + "://" + lower_ascii(host()) + ':' + part(CURLUPART_PORT, CURLU_DEFAULT_PORT);
}

std::string WebAddress::shown() const {
  const std::string path = part(CURLUPART_PATH);
  return origin() + path.substr(0, path.find(';'));
}

std::string WebAddress::part(CURLUPart which, unsigned flags) const {
  char* text = nullptr;
  curl_url_get(url_.get(), which, &text, flags);
  const std::unique_ptr<char, void (*)(void*)> owned(text, curl_free);
  return owned ? owned.get() : "";
}

void WebAddress::set(CURLUPart which, const std::string& text) {
  const CURLUcode code = curl_url_set(url_.get(), which, text.c_str(), CURLU_NON_SUPPORT_SCHEME);
  if (code != CURLUE_OK) fail(ErrorKind::Data, "the URL is not valid: {}", curl_url_strerror(code));
}

std::string find_header(const NamedTexts& headers, std::string_view name) {
  const auto found = std::find_if(headers.rbegin(), headers.rend(),
                                  [&](const auto& header) { return equals_ignoring_case(header.first, name); });
  return found == headers.rend() ? "" : found->second;
}

std::string charset_in(std::string_view content_type) {
  for (const std::string_view parameter : split(content_type, ';')) {
    const std::vector<std::string_view> sides = split(parameter, '=');
    if (sides.size() != 2 || !equals_ignoring_case(strip(sides[0]), "charset")) continue;
    std::string name(strip(sides[1]));
    std::erase(name, '"');
    return name;
  }
  return {};
}

HttpClient::HttpClient(Link link, Context* context)
    : link_(std::move(link)), context_(context), session_("http,https", context) {}

int HttpClient::send(HttpCall call) {
  Link link = link_;
  session_.set(CURLOPT_COOKIELIST, "ALL");  // cookies last through one call's redirects
  for (int redirects = 0; redirects <= most_redirects; ++redirects) {
    link.proxy = call.bypasses_proxy && call.bypasses_proxy(call.address.host()) ? Proxy() : link_.proxy;
    int status = send_once(call, link, CURLAUTH_BASIC | (call.awaits_challenge ? CURLAUTH_DIGEST | CURLAUTH_NTLM : 0));
    if (status == unauthorized && !link.user.empty() && !call.awaits_challenge &&
        find_header(headers(), "WWW-Authenticate").starts_with("Digest")) {
      status = send_once(call, link, CURLAUTH_DIGEST);
    }
    if (!is_redirected(call, status)) return status;
    session_.finish();
    const char* location = nullptr;
    curl_easy_getinfo(session_.handle(), CURLINFO_REDIRECT_URL, &location);
    if (location == nullptr) return status;
    WebAddress next(location);
    if (next.origin() != call.address.origin()) {
      link.user.clear();
      std::erase_if(call.headers, [](const auto& header) {
        return !is_one_of(header.first, {"Accept", "Accept-Language", "Range", "User-Agent"});
      });
    }
    call.address = std::move(next);
    if (call.method != "HEAD") call.method = "GET";
    call.content_type.clear();
  }
  fail(ErrorKind::Io, "cannot {}: there are more than {} redirects", session_.action(), most_redirects);
}

int HttpClient::send_once(const HttpCall& call, const Link& link, unsigned long logins) {
  session_.prepare(call.address.whole(), link,
                   call.method + ' ' + (call.has_secret_path ? call.address.origin() : call.address.shown()));
  session_.set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  session_.set(CURLOPT_USERAGENT, "Samovar");
  session_.set(CURLOPT_HTTPAUTH, logins);
  session_.set(CURLOPT_COOKIEFILE, "");
  session_.set(CURLOPT_ACCEPT_ENCODING, "gzip, deflate");
  session_.set_lines(CURLOPT_HTTPHEADER, header_lines(call));
  if (!call.content_type.empty()) set_body(call);
  if (call.method == "HEAD") session_.set(CURLOPT_NOBODY, 1L);
  session_.set(CURLOPT_CUSTOMREQUEST, call.method);
  if (is_one_of(call.method, {"POST", "PATCH"})) session_.forbid_repeat();
  session_.wait();
  long status = 0;
  curl_easy_getinfo(session_.handle(), CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

void HttpClient::set_body(const HttpCall& call) {
  // The session owns a copy or a source, since a server may answer before it has taken the whole body.
  if (call.body_file.empty()) {
    session_.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(call.body.size()));
    session_.set(CURLOPT_COPYPOSTFIELDS, call.body);
    return;
  }
  auto file = context_->files().read(call.body_file);
  session_.set(CURLOPT_POST, 1L);
  if (const auto size = file->size()) session_.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(*size));
  session_.set_upload(std::move(file));
}

void HttpClient::require_success(int status) const {
  if (status / 100 != 2) fail(ErrorKind::Io, "cannot {}: the answer has the status {}", session_.action(), status);
}

NamedTexts HttpClient::headers() const {
  NamedTexts headers;
  for (curl_header* header = nullptr;
       (header = curl_easy_nextheader(session_.handle(), CURLH_HEADER, -1, header)) != nullptr;) {
    headers.emplace_back(header->name, strip(header->value));
  }
  return headers;
}

}
