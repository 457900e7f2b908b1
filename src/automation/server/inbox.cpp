#include "automation/server/inbox.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/inotify.h>
#include <sys/vfs.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <set>

namespace samovar::automation {
namespace {

constexpr std::int64_t settling_millis = 2000;

}

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return {};
  return status;
}

std::string fingerprint(const struct stat& status) {
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

std::optional<std::string> read_start(const std::string& path, std::size_t limit) {
  const auto status = status_of(path);
  if (!status || !S_ISREG(status->st_mode)) return {};
  std::string bytes(std::min(limit, static_cast<std::size_t>(status->st_size)), '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(bytes.size()))) return {};
  return bytes;
}

Inbox::Inbox(std::string folder)
    : folder_(std::move(folder)), events_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC), "cannot watch " + folder_) {
  if (!watch()) fail_with_errno("cannot watch " + folder_);
  // Network drives refuse a lease whether or not there is a writer.
  struct statfs drive {};
  statfs(folder_.c_str(), &drive);
  has_leases_ = drive.f_type != NFS_SUPER_MAGIC && drive.f_type != CIFS_SUPER_MAGIC && drive.f_type != SMB2_SUPER_MAGIC;
}

bool Inbox::watch() {
  constexpr std::uint32_t wanted = IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_MOVE | IN_DELETE | IN_ONLYDIR;
  is_readable_ = inotify_add_watch(events_.get(), folder_.c_str(), wanted) >= 0;
  return is_readable_;
}

std::vector<std::string> Inbox::take_news(std::int64_t now, bool scans) {
  std::vector<std::string> news;
  alignas(inotify_event) char buffer[1 << 14];
  for (ssize_t size = 0; (size = read(events_.get(), buffer, sizeof buffer)) > 0;) {
    for (const char* at = buffer; at < buffer + size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(at);
      at += sizeof(inotify_event) + event->len;
      if ((event->mask & IN_Q_OVERFLOW) != 0) {
        files_.clear();
        scans = true;
      }
      if (event->len == 0) continue;
      handle(event->name, event->mask, now);
      if ((event->mask & IN_MODIFY) == 0) news.emplace_back(event->name);
    }
  }
  if (scans) scan(now, news);
  return news;
}

void Inbox::handle(const std::string& name, std::uint32_t mask, std::int64_t now) {
  if ((mask & (IN_DELETE | IN_MOVED_FROM)) != 0) {
    files_.erase(name);
  } else if ((mask & IN_MODIFY) != 0) {
    files_[name].seen = Seen::Written;
  } else if ((mask & IN_MOVED_TO) != 0) {
    note(name, has_writer(name).value_or(false) ? Seen::Written : Seen::Closed, now);
  } else {
    note(name, (mask & IN_CLOSE_WRITE) != 0 ? Seen::Closed : Seen::Found, now);
  }
}

void Inbox::note(const std::string& name, Seen seen, std::int64_t now) {
  if (const auto status = status_of(path(name))) files_[name] = {seen, fingerprint(*status), now};
}

void Inbox::scan(std::int64_t now, std::vector<std::string>& news) {
  std::set<std::string> present;
  // The folder may have been made or mounted anew.
  watch();
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder_, error), end; at != end; at.increment(error)) {
    const std::string& name = *present.insert(at->path().filename()).first;
    if (files_.contains(name)) continue;
    note(name, Seen::Found, now);
    news.push_back(name);
  }
  is_readable_ &= !error;
  std::erase_if(files_, [&](const auto& file) { return !present.contains(file.first); });
}

std::optional<std::int64_t> Inbox::unfinished_until(const std::string& name, std::int64_t now) {
  const auto status = status_of(path(name));
  if (!status) return {};
  File& file = files_[name];
  if (file.fingerprint != fingerprint(*status)) {
    file = {file.seen == Seen::Written ? Seen::Written : Seen::Found, fingerprint(*status), now};
  }
  if (file.seen == Seen::Closed) return {};
  if (now < file.since + settling_millis) return file.since + settling_millis;
  if (has_writer(name).value_or(file.seen == Seen::Written)) return now + settling_millis;
  return {};
}

std::optional<bool> Inbox::has_writer(const std::string& name) const {
  const auto status = status_of(path(name));
  if (!has_leases_ || !status || !S_ISREG(status->st_mode)) return {};
  const int file = open(path(name).c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
  if (file < 0) return {};
  const Descriptor owned(file, {});
  // A writer that comes during the lease raises a signal; this one is ignored by default.
  fcntl(file, F_SETSIG, SIGURG);
  if (fcntl(file, F_SETLEASE, F_RDLCK) != 0) return errno == EAGAIN ? std::optional(true) : std::nullopt;
  fcntl(file, F_SETLEASE, F_UNLCK);
  return false;
}

}
