#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "samovar/expr/unicode.h"
#include "samovar/sdk/conventions.h"
#include "samovar/sdk/files.h"

namespace SAMOVAR_API samovar {

/// How many bytes from the start are whole, valid UTF-8 characters: all of them if the text is valid. Fast on ASCII.
std::size_t valid_utf8_size(std::string_view bytes);

/// A character encoding under one of Java's names. Immutable, cheap to copy and safe to share between threads.
///
/// Bytes that are not valid in it, and characters that it lacks, are a Data error that names the file, the line and
/// the encoding. With Conventions::replace_bad_characters they become U+FFFD and "?" instead.
class Charset {
 public:
  /// The empty name means Conventions::encoding. Throws an Unsupported error for an unknown name.
  Charset(std::string_view name, const Conventions& conventions);
  /// One that never replaces.
  explicit Charset(std::string_view name);

  const std::string& name() const { return name_; }
  bool is_utf8() const { return system_name_ == "UTF-8"; }
  /// Whether a text of bytes below 128 means the same here as in ASCII, so that it needs no conversion.
  bool extends_ascii() const { return extends_ascii_; }

  /// To UTF-8. If `file` is given, an error names it and the line, counting the first one as `first_line`.
  std::string decode(std::string_view bytes, std::string_view file = {}, std::int64_t first_line = 1) const;
  /// From UTF-8. As in Java, UTF-16 is big-endian and starts with a byte-order mark.
  std::string encode(std::string_view text) const;

  /// A source of valid UTF-8. A read may end inside a character. The text before a bad byte comes before the error.
  /// A fast reader of UTF-8 skips this: it checks its blocks with `valid_utf8_size` and hands bad ones to `decode`.
  std::unique_ptr<ByteSource> decoding(std::unique_ptr<ByteSource> source, std::string_view file) const;
  /// A sink for UTF-8 text. For UTF-8 it is `sink` itself.
  std::unique_ptr<ByteSink> encoding(std::unique_ptr<ByteSink> sink, std::string_view file) const;

  /// Consumes a UTF-8, UTF-16 or UTF-32 byte-order mark at the start of `source`, which it may replace, and returns the
  /// charset that the mark stands for. Without a mark it returns this one. A source that could seek still can.
  Charset take_byte_order_mark(std::unique_ptr<ByteSource>& source) const;

 private:
  friend class Transcoder;

  std::string name_;
  std::string system_name_;  ///< As iconv knows it.
  bool extends_ascii_ = true;
  bool replaces_ = false;
};

}
