#include "automation/server/site_lock.h"

#include <fcntl.h>
#include <sys/file.h>

#include <chrono>
#include <thread>

namespace samovar::automation {
namespace {

Descriptor open_lock(const Settings& settings) {
  const std::string path = settings.lock + "/etlauto.lock";
  return {open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0666), "cannot open " + path + " (run `etlauto init`)"};
}

}

SiteLock::SiteLock(const Settings& settings) : file_(open_lock(settings)) {
  for (int attempt = 0; flock(file_.get(), LOCK_EX | LOCK_NB) != 0; ++attempt) {
    if (errno != EWOULDBLOCK) fail_with_errno("cannot lock " + settings.lock);
    if (attempt == 200) fail(ErrorKind::Invalid, "Another server is running in {}", settings.home);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

bool SiteLock::is_held(const Settings& settings) { return flock(open_lock(settings).get(), LOCK_SH | LOCK_NB) != 0; }

}
