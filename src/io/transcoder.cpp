#include "io/transcoder.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "samovar/error.h"

namespace samovar {
namespace {

std::size_t first_character_size(std::string_view text) {
  std::size_t size = 1;
  while (size < text.size() && (text[size] & 0xC0) == 0x80) ++size;
  return size;
}

/// Why the conversion of UTF-8 stopped before `rest`, in iconv's terms.
int reason_before(std::string_view rest) {
  if (rest.empty()) return 0;
  const bool is_cut = rest.size() < 4 && first_character_size(rest) == rest.size() && valid_utf8_size(rest) == 0;
  return is_cut ? EINVAL : EILSEQ;
}

std::int64_t count_lines(std::string_view text) {
  std::int64_t lines = 0;
  for (std::size_t at = 0; (at = text.find('\n', at)) != std::string_view::npos; ++at) ++lines;
  return lines;
}

}

iconv_t open_converter(const std::string& to, const std::string& from) {
  iconv_t converter = iconv_open(to.c_str(), from.c_str());
  return reinterpret_cast<std::intptr_t>(converter) == -1 ? nullptr : converter;
}

Transcoder::Transcoder(const Charset& charset, Direction direction, std::string_view file, std::int64_t first_line)
    : charset_(charset), decodes_(direction == Direction::Decode), file_(file), line_(first_line) {}

Transcoder::~Transcoder() {
  if (converter_ != nullptr) iconv_close(converter_);
}

/// Java takes UTF-16 and UTF-32 as big-endian unless a mark says otherwise, where iconv takes the machine's order.
void Transcoder::start(std::string_view& input, std::string& output) {
  has_started_ = true;
  std::string name = charset_.system_name_;
  if (name == "UTF-16" || name == "UTF-32") {
    const std::size_t width = name == "UTF-16" ? 2 : 4;
    const std::string big_mark = std::string(width - 2, '\0') + "\xFE\xFF";
    const bool is_little = decodes_ && input.starts_with("\xFF\xFE");
    if (is_little || (decodes_ && input.starts_with(big_mark))) input.remove_prefix(std::min(width, input.size()));
    if (!decodes_ && width == 2) output += big_mark;
    name += is_little ? "LE" : "BE";
  }
  if (charset_.is_utf8() || converter_ != nullptr) return;
  converter_ = decodes_ ? open_converter("UTF-8", name) : open_converter(name, "UTF-8");
  if (converter_ == nullptr) fail_with_errno("cannot convert text in " + charset_.name());
}

/// Converts as far as it can, and returns iconv's reason for stopping, or 0.
int Transcoder::advance(std::string_view& input, std::string& output) {
  if (converter_ == nullptr || (charset_.extends_ascii() && is_ascii(input))) {
    const std::size_t size = valid_utf8_size(input);
    output += input.substr(0, size);
    input.remove_prefix(size);
    return reason_before(input);
  }
  if (std::exchange(wants_table_, false)) find_table();
  if (!table_) return run_iconv(input, output);
  if (decodes_) {
    table_->decode(input, output);
    return input.empty() ? 0 : EILSEQ;
  }
  table_->encode(input, output);
  return reason_before(input);
}

/// It gets no more input than surely fits the output, since it does its work again each time that it runs out of room.
int Transcoder::run_iconv(std::string_view& input, std::string& output) {
  constexpr std::size_t step = 4096;
  std::array<char, 4 * step> buffer;
  while (true) {
    const bool is_all = input.size() <= step;
    char* from = const_cast<char*>(input.data());
    std::size_t left = std::min(input.size(), step);
    char* to = buffer.data();
    std::size_t room = buffer.size();
    const int reason = iconv(converter_, &from, &left, &to, &room) == static_cast<std::size_t>(-1) ? errno : 0;
    output.append(buffer.data(), buffer.size() - room);
    input.remove_prefix(from - input.data());
    if (reason == EILSEQ || (is_all && reason != E2BIG)) return reason;
  }
}

void Transcoder::find_table() {
  iconv_t decoder = open_converter("UTF-8", charset_.system_name_);
  if (decoder == nullptr) return;
  table_ = ByteTable::of(decoder);
  iconv_close(decoder);
}

void Transcoder::replace(std::string_view& input, std::string& output) {
  if (decodes_) {
    std::size_t unit = charset_.system_name_.starts_with("UTF-16") ? 2 : 1;
    if (charset_.system_name_.starts_with("UTF-32")) unit = 4;
    // As in Java, a cut UTF-8 character is one bad character.
    const auto lead = static_cast<unsigned char>(input[0]);
    if (charset_.is_utf8() && lead >= 0xE0 && lead <= 0xF4) {
      unit = std::min<std::size_t>(first_character_size(input), lead >= 0xF0 ? 4 : 3);
    }
    input.remove_prefix(std::min(unit, input.size()));
    output += "\xEF\xBF\xBD";
  } else {
    input.remove_prefix(first_character_size(input));
    std::string_view mark = "?";
    advance(mark, output);
  }
}

bool Transcoder::convert(std::string_view& input, bool is_last, std::string& output) {
  if (!has_started_) {
    const bool may_be_cut_mark = decodes_ && !is_last && !charset_.extends_ascii() && input.size() < 4;
    if (input.empty() || may_be_cut_mark) return true;
    start(input, output);
  }
  const std::string_view whole = input;
  const std::size_t old_size = output.size();
  bool is_good = true;
  while (const int reason = advance(input, output)) {
    if (reason == EINVAL && !is_last) break;
    is_good = charset_.replaces_;
    if (!is_good) break;
    replace(input, output);
  }
  if (is_last && converter_ != nullptr && !table_) {  // a charset with shift states returns to its first
    char tail[16];
    char* to = tail;
    std::size_t room = sizeof tail;
    iconv(converter_, nullptr, nullptr, &to, &room);
    output.append(tail, to);
  }
  const std::string_view text =
      decodes_ ? std::string_view(output).substr(old_size) : whole.substr(0, whole.size() - input.size());
  if (!file_.empty()) line_ += count_lines(text);
  return is_good;
}

void Transcoder::convert_whole(std::string_view input, std::string& output) {
  has_started_ = false;
  if (!convert(input, true, output)) reject(input);
}

void Transcoder::reject(std::string_view input) const {
  const std::string place = file_.empty() ? "" : fmt::format("{}, line {}: ", file_, line_);
  const std::string problem =
      decodes_ || valid_utf8_size(input.substr(0, 4)) == 0
          ? fmt::format("the byte 0x{:02X} is not valid in the encoding {}", static_cast<unsigned char>(input[0]),
                        decodes_ ? charset_.name() : "UTF-8")
          : fmt::format("the character {} does not exist in the encoding {}",
                        quote(input.substr(0, first_character_size(input))), charset_.name());
  fail(ErrorKind::Data, "{}{}; choose another encoding, or set SAMOVAR_REPLACE_BAD_CHARACTERS=Y to replace it", place,
       problem);
}

}
