#pragma once

#include <iconv.h>

#include <string>
#include <string_view>

#include "io/byte_table.h"
#include "samovar/sdk/encoding.h"

namespace samovar {

/// Converts one stream between a charset and UTF-8, and counts its lines for the message about a bad character.
class Transcoder {
 public:
  enum class Direction { Decode, Encode };

  Transcoder(const Charset& charset, Direction direction, std::string_view file, std::int64_t first_line = 1);
  Transcoder(const Transcoder&) = delete;
  Transcoder& operator=(const Transcoder&) = delete;
  ~Transcoder();

  /// Makes a slower start worthwhile.
  void expect_much() { wants_table_ = true; }

  /// Appends to `output` and consumes from `input`. It leaves a character that is cut off, unless this is the last
  /// input, and it stops before a bad one, which it tells by returning false.
  bool convert(std::string_view& input, bool is_last, std::string& output);
  /// For a text that stands alone. Throws at a bad character.
  void convert_whole(std::string_view input, std::string& output);
  /// Throws the error for the bad character that `input` starts with.
  [[noreturn]] void reject(std::string_view input) const;
  /// Whether the byte-order mark or a first character has been converted.
  bool has_started() const { return has_started_; }

 private:
  void start(std::string_view& input, std::string& output);
  int advance(std::string_view& input, std::string& output);
  int run_iconv(std::string_view& input, std::string& output);
  void find_table();
  void replace(std::string_view& input, std::string& output);

  Charset charset_;
  bool decodes_;
  std::string file_;
  std::int64_t line_;
  bool has_started_ = false;
  iconv_t converter_ = nullptr;
  bool wants_table_ = false;
  std::unique_ptr<const ByteTable> table_;
};

/// Null if iconv lacks one of the two.
iconv_t open_converter(const std::string& to, const std::string& from);

}
