#include "samovar/error.h"

#include <cerrno>
#include <system_error>

namespace samovar {

Error::Error(ErrorKind kind, const std::string& cause, const std::string& step)
    : std::runtime_error(step.empty() ? cause : step + ": " + cause), kind_(kind), step_(step), cause_(cause) {}

void throw_error(ErrorKind kind, fmt::string_view pattern, fmt::format_args arguments) {
  throw Error(kind, fmt::vformat(pattern, arguments));
}

void fail_with_errno(const std::string& action) {
  const int number = errno;
  fail(ErrorKind::Io, "{}: {}", action, std::generic_category().message(number));
}

std::string quote(std::string_view value) {
  constexpr std::size_t longest = 200;
  std::string text = "'";
  for (const char byte : value) {
    const bool starts_character = (byte & 0xC0) != 0x80;
    if (text.size() > longest && starts_character) return text + "...'";
    switch (byte) {
      case '\n': text += "\\n"; break;
      case '\r': text += "\\r"; break;
      case '\t': text += "\\t"; break;
      default: text += byte >= 0 && byte < ' ' ? fmt::format("\\x{:02x}", byte) : std::string(1, byte);
    }
  }
  return text + "'";
}

}
