#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "samovar/sdk/calendar.h"

namespace samovar::automation {

/// A site's AUTO_* variables, with defaults filled in. docs/scheduler.md says what each one means.
struct Settings {
  /// Gives a variable's value, or the empty string.
  using Lookup = std::function<std::string(const std::string& name)>;

  /// Throws an Invalid error that names a variable with a bad value.
  explicit Settings(const Lookup& variable);
  static Settings from_environment();

  // Absolute folders.
  std::string home, app, log, lock;
  std::string receive, queue, process, complete, message;
  std::string bypass, corrupt, duplicate, error, unknown;
  /// Where pan and kitchen are.
  std::string programs;

  /// These may hold passwords, so they are never shown.
  std::string repository, dsn, webhook_url, smtp_password;
  std::string smtp_server, smtp_user, sender;

  std::string server, server_ip, perl;
  bool prefers_primary = false;
  bool converts_control = false;
  int naming = 0;
  int job_count = 0;
  int keep_days = 0;
  std::int64_t poll_millis = 0;
  std::int64_t heartbeat_millis = 0;

  TimeZone zone;
  /// Milliseconds since 1970. Any thread may call it.
  std::function<std::int64_t()> clock = current_millis;
};

}
