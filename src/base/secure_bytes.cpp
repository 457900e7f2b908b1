#include "samovar/sdk/secure_bytes.h"

#include <sys/random.h>

#include <cerrno>

#include "samovar/error.h"

namespace samovar {

std::string secure_bytes(std::size_t count) {
  std::string bytes(count, 0);
  for (std::size_t filled = 0; filled < count;) {
    const ssize_t got = getrandom(&bytes[filled], count - filled, 0);
    if (got < 0 && errno != EINTR) fail_with_errno("cannot get random bytes");
    filled += got < 0 ? 0 : static_cast<std::size_t>(got);
  }
  return bytes;
}

}
