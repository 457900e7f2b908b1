#pragma once

#include <curl/curl.h>

#include <array>
#include <chrono>
#include <exception>
#include <functional>
#include <list>
#include <map>

#include "samovar/error.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/files.h"

/// The transfer layer under HTTP, mail, FTP and SFTP.
namespace samovar {

/// The most that is held in memory of one answer, listing or zipped attachment.
inline constexpr std::size_t most_in_memory = std::size_t{256} << 20;
inline constexpr std::chrono::seconds usual_connect_limit{30};

struct Proxy {
  enum class Kind { Http, Socks };

  std::string host{};  ///< Empty for none.
  int port = 0;
  Kind kind = Kind::Http;
  std::string user{};
  std::string password{};
};

/// How to reach a server.
struct Link {
  std::string user{};
  std::string password{};
  Proxy proxy{};
  /// Unless they are positive: 30 seconds for the connection, and 5 minutes for any progress after that.
  std::chrono::milliseconds connect_limit{};
  std::chrono::milliseconds silence_limit{};
  std::string trusted{};  ///< Certificates in PEM that replace the machine's.
  bool trusts_anyone = false;
};

/// Runs one transfer after another, and keeps their connections open. As a source it gives what the current transfer
/// receives, and throws instead of ending if the transfer fails. For one thread.
class Session final : public ByteSource {
 public:
  /// `protocols` are the only ones allowed, as in "http,https". `context` may be null.
  Session(const char* protocols, Context* context);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() override;

  /// Drops the last transfer and its options. Errors read "cannot <action>: ...", so `action` holds no secret.
  void prepare(const std::string& url, const Link& link, std::string action);
  template <class Argument>
  void set(CURLoption option, Argument argument) {
    require(curl_easy_setopt(easy_.get(), option, argument));
  }
  void set(CURLoption option, const std::string& text) { set(option, text.c_str()); }
  void set_lines(CURLoption option, const std::vector<std::string>& lines);
  void set_upload(std::unique_ptr<ByteSource> source);
  /// Fails rather than ask again when a kept connection closes without an answer.
  void forbid_repeat();
  /// Adds a likely cause to the error, should the transfer fail with that code.
  void explain(CURLcode code, std::string_view cause) { causes_.emplace(code, cause); }

  /// Runs the transfer until it has received something or has ended. Returns whether there is something to read.
  bool wait();
  std::size_t read(std::span<char> into) override;
  std::optional<double> progress() const override { return {}; }
  /// Runs the transfer to its end, and returns what has not been read.
  std::string finish();

  /// For the body of a callback from libcurl. What `work` throws ends the transfer and is thrown by `wait`.
  bool guarded(const std::function<void()>& work) noexcept;
  /// A read callback's result.
  std::size_t supply(const std::function<std::size_t()>& read_some) noexcept;
  CURL* handle() const { return easy_.get(); }
  const std::string& action() const { return action_; }

 private:
  struct Callbacks;
  using Clock = std::chrono::steady_clock;
  enum class Phase { Prepared, Running, Ended };

  void require(CURLcode code) const;
  void use(const Link& link);
  void advance();
  void collect(std::string& held, std::string_view more) const;
  void check_stop_and_silence() const;

  const char* protocols_;
  Context* context_;
  std::string trusted_;
  std::string action_;
  std::string received_;
  std::size_t taken_ = 0;
  std::unique_ptr<ByteSource> upload_;
  std::list<std::unique_ptr<curl_slist, void (*)(curl_slist*)>> lists_;
  std::array<char, CURL_ERROR_SIZE> reason_{};
  std::string last_reply_;
  std::map<CURLcode, std::string> causes_;
  std::size_t header_bytes_ = 0;
  bool awaits_answer_ = false;
  std::exception_ptr failure_;
  Phase phase_ = Phase::Prepared;
  std::chrono::milliseconds silence_limit_{};
  Clock::time_point last_progress_;
  curl_off_t moved_ = 0;
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_;
  std::unique_ptr<CURL, void (*)(CURL*)> easy_;
  std::shared_ptr<void> stop_token_;
};

/// Expands and reveals a password option.
std::string password_of(const VarText& password, const Context& context);
/// `fallback` if the text is no number, as in Kettle. Throws if it is a number that no port has.
int port_of(std::string_view text, int fallback);
/// A time limit in milliseconds, for a Link. A text that is no number leaves the usual one.
std::chrono::milliseconds limit_of(std::string_view text);
inline constexpr int usual_socks_port = 1080;

}
