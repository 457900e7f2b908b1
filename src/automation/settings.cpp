#include "automation/settings.h"

#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::automation {
namespace {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}

Settings::Settings(const Lookup& variable) {
  const auto text = [&](const std::string& name, const std::string& fallback = {}) {
    const std::string value = variable("AUTO_" + name);
    return value.empty() ? fallback : value;
  };
  const auto folder = [&](const std::string& name, const std::string& fallback) {
    return std::filesystem::absolute(text(name, fallback)).string();
  };
  const auto number = [&](const std::string& name, int fallback, int least, int most) {
    const auto value = parse_integer(text(name, std::to_string(fallback)));
    if (!value || *value < least || *value > most) {
      fail(ErrorKind::Invalid, "AUTO_{} is {}; expected a number from {} to {}", name, quote(text(name)), least, most);
    }
    return static_cast<int>(*value);
  };

  if (text("HOME").empty()) fail(ErrorKind::Invalid, "AUTO_HOME is not set; it names the scheduler's folder");
  home = folder("HOME", {});
  app = folder("APP", home + "/APP");
  log = folder("LOG", home + "/LOG");
  lock = folder("LOCK", home + "/lock");
  const std::string data = folder("DATA", home + "/DATA");
  receive = folder("DATA_RECEIVE", data + "/receive");
  queue = folder("DATA_QUEUE", data + "/queue");
  process = folder("DATA_PROCESS", data + "/process");
  complete = folder("DATA_COMPLETE", data + "/complete");
  message = folder("DATA_MESSAGE", data + "/message");
  bypass = folder("DATA_BYPASS", data + "/fail/bypass");
  corrupt = folder("DATA_CORRUPT", data + "/fail/corrupt");
  duplicate = folder("DATA_DUPLICATE", data + "/fail/duplicate");
  error = folder("DATA_ERROR", data + "/fail/error");
  unknown = folder("DATA_UNKNOWN", data + "/fail/unknown");
  programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();

  repository = text("REPOSITORY", home + "/etc/" + text("DB", "ETL") + ".db");
  dsn = text("DSN");
  webhook_url = text("WEBHOOK_URL");
  smtp_server = text("SMTP_SERVER");
  smtp_user = text("SMTP_USER");
  smtp_password = text("SMTP_PASSWORD");
  server = text("SERVER", host_name());
  sender = text("SENDER", "etlauto@" + host_name());
  server_ip = text("SERVER_IP");
  perl = text("PERL", "perl");

  prefers_primary = number("PRIMARY_SERVER", 0, 0, 1) == 1;
  converts_control = number("CONVERT_CONTROL", 0, 0, 1) == 1;
  naming = number("NAME", 0, 0, 2);
  job_count = number("JOB_COUNT", 5, 1, 1000);
  keep_days = number("KEEP_PERIOD", 30, 0, 100'000);
  poll_millis = number("SLEEP", 60, 1, 86'400) * millis_per_second;
  heartbeat_millis = number("HEARTBEAT_MS", 10'000, 100, 3'600'000);
  zone = TimeZone(TimeZone::system_id());
}

Settings Settings::from_environment() {
  return Settings([](const std::string& name) -> std::string {
    const char* value = std::getenv(name.c_str());
    return value != nullptr ? value : "";
  });
}

}
