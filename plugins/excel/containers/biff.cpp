#include "containers/biff.h"

#include "samovar/expr/unicode.h"

namespace samovar::excel {
namespace {

[[noreturn]] void cut_short() { fail(ErrorKind::Io, "the workbook is damaged or cut short"); }

std::string_view take_data(std::string_view& bytes) {
  if (bytes.size() < 4) cut_short();
  const std::size_t size = field_at<U16>(bytes, 2);
  if (bytes.size() < 4 + size) cut_short();
  const std::string_view data = bytes.substr(4, size);
  bytes.remove_prefix(4 + size);
  return data;
}

}

Record take_record(std::string_view& bytes) {
  const std::string_view start = bytes;
  const std::string_view data = take_data(bytes);
  const auto id = field_at<Id>(start, 0);
  while (id != Id::Eof && bytes.size() >= 4 && field_at<Id>(bytes, 0) == Id::Continue) take_data(bytes);
  return {id, data, start.substr(0, start.size() - bytes.size())};
}

std::string make_record(Id id, std::string_view data) { return packed<U16>(id, data.size()).append(data); }

Substream::Substream(std::string_view stream, std::size_t offset)
    : rest_(stream.substr(std::min(offset, stream.size()))) {
  if (rest_.size() < 4 || field_at<Id>(rest_, 0) != Id::Bof) {
    fail(ErrorKind::Io, "the workbook is damaged, or older than Excel 5");
  }
}

std::optional<Record> Substream::next() {
  if (has_ended_) return {};
  Record record = take_record(rest_);
  if (record.id == Id::Bof && has_begun_) {
    for (int depth = 1; depth > 0;) {
      const Id id = take_record(rest_).id;
      depth += static_cast<int>(id == Id::Bof) - static_cast<int>(id == Id::Eof);
    }
    record.whole = {record.whole.data(), rest_.data()};
  }
  has_begun_ = true;
  has_ended_ = record.id == Id::Eof;
  return record;
}

bool holds_cells(Id id) {
  return id == Id::SharedLabel || id == Id::Number || id == Id::Rk || id == Id::MulRk || id == Id::Blank ||
         id == Id::MulBlank || id == Id::Label || id == Id::RichLabel || id == Id::BoolError || id == Id::Formula;
}

std::string single_cells(const Record& run) {
  const std::size_t step = run.id == Id::MulRk ? 6 : 2;
  std::string records;
  int column = run.word(2);
  for (std::size_t at = 4; at + step + 2 <= run.data.size(); at += step) {
    records += make_record(run.id == Id::MulRk ? Id::Rk : Id::Blank,
                           packed<U16>(run.word(0), column++).append(run.data.substr(at, step)));
  }
  return records;
}

TextReader::TextReader(const Record& record, std::size_t offset)
    : data_(record.data), rest_(record.whole.substr(4 + record.data.size())) {
  take(offset);
}

void TextReader::refill() {
  while (data_.empty()) data_ = take_data(rest_);
}

std::string TextReader::take(std::size_t size) {
  std::string bytes;
  while (bytes.size() < size) {
    refill();
    const std::string_view piece = data_.substr(0, size - bytes.size());
    bytes += piece;
    data_.remove_prefix(piece.size());
  }
  return bytes;
}

std::size_t TextReader::number(std::size_t size) { return field_at<U32>(take(size).append(4, '\0'), 0); }

std::string TextReader::unicode(std::size_t length_size) {
  const std::size_t length = number(length_size);
  if (length == 0 && at_end()) return {};
  std::size_t flags = number(1);
  std::size_t trailer = (flags & 8) != 0 ? 4 * number(2) : 0;
  trailer += (flags & 4) != 0 ? number(4) : 0;
  std::u16string units;
  while (units.size() < length) {
    if (data_.empty()) flags = number(1);  // Each record says anew how wide its characters are.
    const std::size_t width = 1 + (flags & 1);
    if (data_.size() == 1 && width == 2) cut_short();
    for (; units.size() < length && data_.size() >= width; data_.remove_prefix(width)) {
      units += static_cast<char16_t>(width == 2 ? field_at<U16>(data_, 0) : static_cast<U8>(data_[0]));
    }
  }
  take(trailer);
  return to_utf8(units);
}

std::string unicode_text(std::string_view text, std::size_t length_size) {
  if (is_ascii(text)) return packed<U16>(text.size()).substr(0, length_size).append(1, '\0').append(text);
  const std::u16string units = to_utf16(text);
  return packed<U16>(units.size())
      .substr(0, length_size)
      .append(1, '\1')
      .append(reinterpret_cast<const char*>(units.data()), 2 * units.size());
}

}
