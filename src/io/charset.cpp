#include <algorithm>
#include <array>

#include "io/transcoder.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

using namespace std::string_view_literals;
using Direction = Transcoder::Direction;

/// Java's names, without their punctuation, where iconv has another name or means something else by the same.
constexpr std::array<std::pair<std::string_view, std::string_view>, 35> java_names{{
    {"utf8", "UTF-8"},
    {"utf16", "UTF-16"},
    {"unicode", "UTF-16"},
    {"unicodebig", "UTF-16"},
    {"utf16le", "UTF-16LE"},
    {"unicodelittleunmarked", "UTF-16LE"},
    {"utf16be", "UTF-16BE"},
    {"unicodebigunmarked", "UTF-16BE"},
    {"utf32", "UTF-32"},
    {"utf32le", "UTF-32LE"},
    {"utf32be", "UTF-32BE"},
    {"macroman", "MACINTOSH"},
    {"maccentraleurope", "MAC-CENTRALEUROPE"},
    {"maccyrillic", "MAC-CYRILLIC"},
    {"shiftjis", "CP932"},
    {"sjis", "CP932"},
    {"ms932", "CP932"},
    {"mswin936", "GBK"},
    {"ms936", "GBK"},
    {"ms949", "CP949"},
    {"windows949", "CP949"},
    {"ms950", "CP950"},
    {"windows950", "CP950"},
    {"ms874", "CP874"},
    {"ibm00858", "IBM858"},
    {"ibm01140", "IBM1140"},
    {"ibm01141", "IBM1141"},
    {"ibm01142", "IBM1142"},
    {"ibm01143", "IBM1143"},
    {"ibm01144", "IBM1144"},
    {"ibm01145", "IBM1145"},
    {"ibm01146", "IBM1146"},
    {"ibm01147", "IBM1147"},
    {"ibm01148", "IBM1148"},
    {"ibm01149", "IBM1149"},
}};

/// Empty for a name with characters that iconv would take for its own options.
std::string system_name_of(std::string_view java_name) {
  std::string name = lower_ascii(java_name);
  if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.:") != std::string::npos) return {};
  if (name.starts_with("x-")) name.erase(0, 2);
  std::replace(name.begin(), name.end(), '_', '-');
  std::string bare = name;
  std::erase(bare, '-');
  for (const auto& [java, system] : java_names) {
    if (java == bare) return std::string(system);
  }
  return name;
}

class DecodingSource final : public ByteSource {
 public:
  DecodingSource(std::unique_ptr<ByteSource> source, const Charset& charset, std::string_view file)
      : source_(std::move(source)), transcoder_(charset, Direction::Decode, file) {
    transcoder_.expect_much();
  }

  std::size_t read(std::span<char> into) override {
    while (position_ == text_.size()) {
      if (!is_good_) transcoder_.reject(rest_);
      if (has_ended_) return 0;
      decode_more();
    }
    const std::size_t size = text_.copy(into.data(), into.size(), position_);
    position_ += size;
    return size;
  }
  std::optional<double> progress() const override { return source_->progress(); }

 private:
  void decode_more() {
    const std::size_t kept = rest_.size();
    std::char_traits<char>::move(bytes_.data(), rest_.data(), kept);
    const std::size_t size = source_->read(std::span(bytes_).subspan(kept));
    has_ended_ = size == 0;
    rest_ = {bytes_.data(), kept + size};
    text_.clear();
    position_ = 0;
    is_good_ = transcoder_.convert(rest_, has_ended_, text_);
  }

  std::unique_ptr<ByteSource> source_;
  Transcoder transcoder_;
  std::vector<char> bytes_ = std::vector<char>(std::size_t{1} << 17);
  std::string_view rest_;
  std::string text_;
  std::size_t position_ = 0;
  bool is_good_ = true;
  bool has_ended_ = false;
};

class EncodingSink final : public ByteSink {
 public:
  EncodingSink(std::unique_ptr<ByteSink> sink, const Charset& charset, std::string_view file)
      : sink_(std::move(sink)), transcoder_(charset, Direction::Encode, file) {
    transcoder_.expect_much();
  }

  void write(std::string_view text) override { pass(text, false); }
  void finish() override {
    pass({}, true);
    sink_->finish();
  }
  void end_header() override { sink_->end_header(); }
  void park() override { sink_->park(); }

 private:
  void pass(std::string_view text, bool is_last) {
    const bool had_started = transcoder_.has_started();
    std::string bytes;
    if (!cut_character_.empty()) text = cut_character_.append(text);
    if (!transcoder_.convert(text, is_last, bytes)) transcoder_.reject(text);
    cut_character_ = std::string(text);
    // A byte-order mark is a header even where there is no other.
    const std::size_t mark = !had_started && bytes.starts_with("\xFE\xFF") ? 2 : 0;
    if (mark > 0) {
      sink_->write(bytes.substr(0, mark));
      sink_->end_header();
    }
    sink_->write(std::string_view(bytes).substr(mark));
  }

  std::unique_ptr<ByteSink> sink_;
  Transcoder transcoder_;
  std::string cut_character_;
};

std::string convert_whole(Transcoder&& transcoder, std::string_view input) {
  std::string output;
  transcoder.convert_whole(input, output);
  return output;
}

}

Charset::Charset(std::string_view name, const Conventions& conventions)
    : Charset(strip(name).empty() ? conventions.encoding : name) {
  replaces_ = conventions.replace_bad_characters;
}

Charset::Charset(std::string_view name) : name_(strip(name)), system_name_(system_name_of(name_)) {
  if (is_utf8()) return;
  iconv_t converter = system_name_.empty() ? nullptr : open_converter("UTF-8", system_name_);
  if (converter == nullptr) fail(ErrorKind::Unsupported, "the encoding {} is not known", quote(name_));
  iconv_close(converter);

  // In GBK, Big5 and Shift JIS such bytes also occur inside characters, but never in a text of such bytes alone.
  extends_ascii_ = false;
  std::string ascii = "\x1B$B";  // shifts the ISO 2022 encodings
  for (char byte = 0; byte < 127; ++byte) ascii += byte;
  std::string_view input = ascii;
  std::string output;
  Transcoder(*this, Direction::Decode, {}).convert(input, true, output);
  extends_ascii_ = output == ascii;
}

std::string Charset::decode(std::string_view bytes, std::string_view file, std::int64_t first_line) const {
  if (extends_ascii_ && is_ascii(bytes)) return std::string(bytes);
  return convert_whole({*this, Direction::Decode, file, first_line}, bytes);
}

std::string Charset::encode(std::string_view text) const {
  if (is_utf8() || (extends_ascii_ && is_ascii(text))) return std::string(text);
  return convert_whole({*this, Direction::Encode, {}}, text);
}

std::unique_ptr<ByteSource> Charset::decoding(std::unique_ptr<ByteSource> source, std::string_view file) const {
  return std::make_unique<DecodingSource>(std::move(source), *this, file);
}

std::unique_ptr<ByteSink> Charset::encoding(std::unique_ptr<ByteSink> sink, std::string_view file) const {
  if (is_utf8()) return sink;
  return std::make_unique<EncodingSink>(std::move(sink), *this, file);
}

Charset Charset::take_byte_order_mark(std::unique_ptr<ByteSource>& source) const {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> marks{{{"\xEF\xBB\xBF", "UTF-8"},
                                                                                {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                                                                {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                                                                {"\xFF\xFE", "UTF-16LE"},
                                                                                {"\xFE\xFF", "UTF-16BE"}}};
  std::string start(4, '\0');
  // A pipe may have only a short line to give for now.
  std::size_t size = source->read(start);
  if (size > 0 && (start[0] == 0 || (start[0] & 0x80) != 0)) size += source->fill(std::span(start).subspan(size));
  start.resize(size);

  Charset found = *this;
  const auto* mark = std::find_if(marks.begin(), marks.end(), [&](auto one) { return start.starts_with(one.first); });
  const std::size_t mark_size = mark == marks.end() ? 0 : mark->first.size();
  if (mark_size > 0) {
    found.name_ = found.system_name_ = mark->second;
    found.extends_ascii_ = found.is_utf8();
  }
  if (source->size()) {
    source->seek(mark_size);
  } else {
    source = memory_source(start.substr(mark_size), std::move(source));
  }
  return found;
}

}
