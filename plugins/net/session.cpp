#include "session.h"

#include <sys/socket.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "samovar/expr/unicode.h"
#include "samovar/sdk/activity.h"
#include "samovar/sdk/secrets.h"
#include "samovar/sdk/strings.h"
#include "trust.h"
#include "wire_text.h"

namespace samovar {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds usual_silence_limit = std::chrono::minutes(5);
constexpr int longest_sleep_millis = 200;
constexpr std::size_t most_header_bytes = std::size_t{1} << 20;

milliseconds positive_or(milliseconds limit, milliseconds usual) { return limit.count() > 0 ? limit : usual; }

/// A line of FTP or SMTP that starts with a code from 400 to 599.
bool is_refusal(std::string_view line) {
  return line.size() > 4 && (line[0] == '4' || line[0] == '5') && parse_integer(line.substr(0, 3)) && line[3] == ' ';
}

}

struct Session::Callbacks {
  static Session& of(void* session) { return *static_cast<Session*>(session); }

  static std::size_t body(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
    return of(self).guarded([&] { of(self).collect(of(self).received_, {bytes, size}); }) ? size : 0;
  }

  static std::size_t header(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
    Session& session = of(self);
    session.last_progress_ = Clock::now();
    session.awaits_answer_ = false;
    const auto note = [&] {
      session.header_bytes_ += size;
      if (session.header_bytes_ > most_header_bytes) {
        fail(ErrorKind::Io, "cannot {}: the server sent more than {} bytes of headers", session.action_,
             most_header_bytes);
      }
      const std::string_view line(bytes, size);
      if (line.starts_with("221")) return;  // the goodbye after a failure
      session.last_reply_ = is_refusal(line) && is_ascii(line) ? strip(line) : "";
    };
    return session.guarded(note) ? size : 0;
  }

  static std::size_t upload(char* into, std::size_t /*one*/, std::size_t size, void* self) {
    return of(self).supply([&] { return of(self).upload_ ? of(self).upload_->read({into, size}) : 0; });
  }

  static int seek(void* self, curl_off_t offset, int /*origin*/) {
    const auto rewind = [&] {
      if (of(self).upload_) of(self).upload_->seek(static_cast<std::uint64_t>(offset));
    };
    return of(self).guarded(rewind) ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_FAIL;
  }

  /// Also called while libcurl blocks, as it does for some replies of FTP and SFTP.
  static int progress(void* self, curl_off_t /*expected*/, curl_off_t got, curl_off_t /*to_send*/, curl_off_t sent) {
    Session& session = of(self);
    if (std::exchange(session.moved_, got + sent) != got + sent) session.last_progress_ = Clock::now();
    return session.guarded([&] { session.check_stop_and_silence(); }) ? 0 : 1;
  }

  static int before_request(void* self, char* /*server*/, char* /*local*/, int /*port*/, int /*local_port*/) {
    const auto once = [&] {
      if (!std::exchange(of(self).awaits_answer_, true)) return;
      fail(ErrorKind::Io, "cannot {}: the server closed the connection without an answer", of(self).action_);
    };
    return of(self).guarded(once) ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
  }
};

Session::Session(const char* protocols, Context* context)
    : protocols_(protocols),
      context_(context),
      multi_(nullptr, curl_multi_cleanup),
      easy_(curl_easy_init(), curl_easy_cleanup) {
  multi_.reset(curl_multi_init());  // after the first easy handle, which starts the library
  if (!easy_ || !multi_) fail(ErrorKind::Failure, "cannot start libcurl");
  if (context == nullptr) return;
  trusted_ = site_trust(*context);
  stop_token_ = context->on_stop([multi = multi_.get()] { curl_multi_wakeup(multi); });
}

Session::~Session() {
  stop_token_.reset();
  // The server is still told goodbye, but its reply is not waited for.
  curl_socket_t socket = CURL_SOCKET_BAD;
  curl_easy_getinfo(handle(), CURLINFO_ACTIVESOCKET, &socket);
  if (socket != CURL_SOCKET_BAD) ::shutdown(socket, SHUT_RD);
  curl_multi_remove_handle(multi_.get(), handle());
}

void Session::prepare(const std::string& url, const Link& link, std::string action) {
  curl_multi_remove_handle(multi_.get(), handle());
  curl_easy_reset(handle());
  action_ = std::move(action);
  phase_ = Phase::Prepared;
  received_.clear();
  last_reply_.clear();
  causes_.clear();
  lists_.clear();
  upload_.reset();
  failure_ = nullptr;
  awaits_answer_ = false;
  taken_ = header_bytes_ = 0;
  reason_[0] = '\0';

  set(CURLOPT_URL, url);
  set(CURLOPT_PROTOCOLS_STR, protocols_);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_ERRORBUFFER, reason_.data());
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_WRITEFUNCTION, Callbacks::body);
  set(CURLOPT_HEADERFUNCTION, Callbacks::header);
  set(CURLOPT_READFUNCTION, Callbacks::upload);
  set(CURLOPT_SEEKFUNCTION, Callbacks::seek);
  set(CURLOPT_XFERINFOFUNCTION, Callbacks::progress);
  for (const CURLoption option : {CURLOPT_WRITEDATA, CURLOPT_HEADERDATA, CURLOPT_READDATA, CURLOPT_SEEKDATA,
                                  CURLOPT_XFERINFODATA, CURLOPT_PREREQDATA}) {
    set(option, this);
  }
  use(link);
}

void Session::use(const Link& link) {
  silence_limit_ = positive_or(link.silence_limit, usual_silence_limit);
  set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(positive_or(link.connect_limit, usual_connect_limit).count()));
  set(CURLOPT_SERVER_RESPONSE_TIMEOUT, static_cast<long>(silence_limit_ / std::chrono::seconds(1) + 2));
  if (!link.user.empty()) {
    set(CURLOPT_USERNAME, one_line(link.user, "the user name"));
    set(CURLOPT_PASSWORD, one_line(link.password, "the password"));
  }
  // As in Kettle, the environment's proxy variables have no say.
  const Proxy& proxy = link.proxy;
  set(CURLOPT_NOPROXY, "");
  set(CURLOPT_PROXY, proxy.host.empty()
                         ? ""
                         : origin_of(proxy.kind == Proxy::Kind::Http ? "http" : "socks5h", proxy.host, proxy.port));
  if (!proxy.user.empty()) {
    set(CURLOPT_PROXYUSERNAME, proxy.user);
    set(CURLOPT_PROXYPASSWORD, proxy.password);
  }
  const std::string& trusted = link.trusted.empty() ? trusted_ : link.trusted;
  if (link.trusts_anyone) {
    set(CURLOPT_SSL_VERIFYPEER, 0L);
    set(CURLOPT_SSL_VERIFYHOST, 0L);
  } else if (!trusted.empty()) {
    curl_blob blob{const_cast<char*>(trusted.data()), trusted.size(), CURL_BLOB_COPY};
    set(CURLOPT_CAINFO_BLOB, &blob);
    set(CURLOPT_CAPATH, nullptr);
  } else if (const char* file = std::getenv("SSL_CERT_FILE")) {
    set(CURLOPT_CAINFO, file);
  }
}

void Session::set_lines(CURLoption option, const std::vector<std::string>& lines) {
  set(option, lists_.emplace_back(curl_lines(lines), curl_slist_free_all).get());
}

void Session::set_upload(std::unique_ptr<ByteSource> source) { upload_ = std::move(source); }

void Session::forbid_repeat() {
  set(CURLOPT_PREREQFUNCTION, Callbacks::before_request);
  set(CURLOPT_MAXAGE_CONN, 1L);  // seconds; an older connection may be just about to be closed as idle
}

bool Session::wait() {
  if (taken_ < received_.size()) return true;
  received_.clear();
  taken_ = 0;
  last_progress_ = Clock::now();
  if (phase_ == Phase::Prepared) {
    check_stop_and_silence();
    if (curl_multi_add_handle(multi_.get(), handle()) != CURLM_OK) require(CURLE_FAILED_INIT);
    phase_ = Phase::Running;
  }
  const Activity activity(context_, "trying to " + action_);
  while (phase_ == Phase::Running && received_.empty()) advance();
  if (failure_) std::rethrow_exception(failure_);
  return !received_.empty();
}

void Session::advance() {
  int count = 0;
  if (curl_multi_perform(multi_.get(), &count) != CURLM_OK) require(CURLE_FAILED_INIT);
  if (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count)) {
    phase_ = Phase::Ended;
    guarded([&] { require(message->data.result); });
  } else if (received_.empty()) {
    check_stop_and_silence();
    curl_multi_poll(multi_.get(), nullptr, 0, longest_sleep_millis, nullptr);
  }
  if (failure_) phase_ = Phase::Ended;
}

std::size_t Session::read(std::span<char> into) {
  if (!wait()) return 0;
  const std::size_t size = received_.copy(into.data(), into.size(), taken_);
  taken_ += size;
  return size;
}

std::string Session::finish() {
  std::string all;
  for (; wait(); taken_ = received_.size()) collect(all, std::string_view(received_).substr(taken_));
  return all;
}

void Session::collect(std::string& held, std::string_view more) const {
  if (held.size() + more.size() > most_in_memory) {
    fail(ErrorKind::Io, "cannot {}: the answer has more than {} MiB", action_, most_in_memory >> 20);
  }
  held.append(more);
}

bool Session::guarded(const std::function<void()>& work) noexcept {
  try {
    if (!failure_) work();
  } catch (...) {
    failure_ = std::current_exception();
  }
  return !failure_;
}

std::size_t Session::supply(const std::function<std::size_t()>& read_some) noexcept {
  std::size_t size = 0;
  const bool is_read = guarded([&] { size = read_some(); });
  last_progress_ = Clock::now();
  return is_read ? size : CURL_READFUNC_ABORT;
}

void Session::require(CURLcode code) const {
  if (code == CURLE_OK) return;
  const std::string_view reason = reason_[0] != '\0' ? reason_.data() : curl_easy_strerror(code);
  std::string message = fmt::format("cannot {}: {}", action_, strip(reason));
  // A refused login is not quoted, since a server may repeat what it was sent.
  if (!last_reply_.empty() && code != CURLE_LOGIN_DENIED) message += "; the server said " + quote(last_reply_);
  if (const auto cause = causes_.find(code); cause != causes_.end()) message += "; " + cause->second;
  throw Error(ErrorKind::Io, message);
}

void Session::check_stop_and_silence() const {
  if (context_ != nullptr) context_->check_stop();
  if (Clock::now() - last_progress_ > silence_limit_) {
    fail(ErrorKind::Io, "cannot {}: the server was silent for {} ms", action_, silence_limit_.count());
  }
}

std::string password_of(const VarText& password, const Context& context) {
  return reveal_password(context.expand({reveal_password(password.raw)}));
}

milliseconds limit_of(std::string_view text) {
  return std::min<milliseconds>(milliseconds(parse_integer(strip(text)).value_or(0)), std::chrono::days(20));
}

int port_of(std::string_view text, int fallback) {
  const std::int64_t port = parse_integer(strip(text)).value_or(0);
  if (port > 65535) fail(ErrorKind::Invalid, "there is no port {}", port);
  return port > 0 ? static_cast<int>(port) : fallback;
}

}
