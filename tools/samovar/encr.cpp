#include <array>
#include <charconv>
#include <iostream>

#include "cli/session.h"
#include "commands.h"
#include "samovar/error.h"
#include "samovar/sdk/secrets.h"
#include "samovar/sdk/strings.h"

namespace samovar::cli {
namespace {

constexpr std::string_view usage =
    "Usage: samovar encr [-kettle | -carte] [PASSWORD]\n"
    "Without PASSWORD, it reads a line from standard input.";

/// Jetty's obfuscation: each byte, mixed with its mirror image, in base 36.
std::string for_carte(std::string_view password) {
  std::string text = "OBF:";
  for (std::size_t index = 0; index < password.size(); ++index) {
    const int byte = static_cast<unsigned char>(password[index]);
    const int mirror = static_cast<unsigned char>(password[password.size() - 1 - index]);
    const bool is_ascii = byte < 128 && mirror < 128;
    const int mixed = is_ascii ? (127 + byte + mirror) * 256 + 127 + byte - mirror : byte * 256 + mirror;
    std::array<char, 8> digits{};
    std::to_chars(digits.begin(), digits.end(), mixed, 36);
    text += fmt::format("{}{:0>4}", is_ascii ? "" : "U", digits.data());
  }
  return text;
}

bool names_a_variable(std::string_view text) {
  const auto encloses = [&](std::string_view open, std::string_view close) {
    const std::size_t start = text.find(open);
    return start != std::string_view::npos && text.find(close, start + open.size()) != std::string_view::npos;
  };
  return encloses("${", "}") || encloses("%%", "%%");
}

}

int encr(std::vector<std::string> words) {
  const std::string first = words.empty() ? "" : lower_ascii(words.front());
  if (first == "--help") {
    print_line(usage);
    return 0;
  }
  const bool is_for_carte = first == "-carte" || first == "--carte";
  if (is_for_carte || first == "-kettle" || first == "--kettle") words.erase(words.begin());
  if (words.size() > 1 || (words.empty() && !std::getline(std::cin, words.emplace_back()))) {
    fail(ErrorKind::Invalid, "encr takes one password\n{}", usage);
  }
  const std::string& password = words.front();
  if (is_for_carte) {
    print_line(for_carte(password));
  } else {
    print_line(names_a_variable(password) ? password : obfuscate_password(password));
  }
  return 0;
}

}
