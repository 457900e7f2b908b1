#include <algorithm>
#include <bit>
#include <map>

#include "containers/biff.h"
#include "containers/ole.h"
#include "read/workbook.h"
#include "samovar/sdk/encoding.h"

namespace samovar::excel {
namespace {

double rk_number(U32 bits) {
  const double number = (bits & 2) != 0 ? static_cast<std::int32_t>(bits) >> 2
                                        : std::bit_cast<double>(std::uint64_t{bits & ~U32{3}} << 32);
  return (bits & 1) != 0 ? number / 100 : number;
}

class XlsReader final : public Workbook {
 public:
  XlsReader(std::string_view file, bool as_jxl, std::string encoding)
      : stream_(read_workbook_stream(file)), encoding_(std::move(encoding)), serials_{.as_jxl = as_jxl} {
    for (Substream globals(stream_, 0); const auto record = globals.next();) read_global(*record);
  }

  std::vector<std::string> sheet_names() override { return names_; }

  void read(std::size_t sheet, const Visit& visit) override {
    // The format lets cells come in any order.
    std::map<int, std::vector<U32>> rows;
    for (Substream records(stream_, offsets_[sheet]); const auto record = records.next();) {
      if (holds_cells(record->id))
        rows[record->word(0)].push_back(static_cast<U32>(record->whole.data() - stream_.data()));
      if (record->id == Id::Row && !serials_.as_jxl) rows.try_emplace(record->word(0));
    }
    for (const auto& [index, offsets] : rows) {
      row_.index = index;
      row_.progress = index / (rows.rbegin()->first + 1.0);
      row_.cells.clear();
      texts_.clear();
      for (const U32 offset : offsets) read_cells(std::string_view(stream_).substr(offset));
      if (!visit(row_)) return;
    }
  }

 private:
  void read_global(const Record& record) {
    switch (record.id) {
      case Id::Bof: is_unicode_ = record.word(0) >= biff8; break;
      case Id::FilePass: refuse_password();
      case Id::CodePage:
        if (encoding_.empty() && record.word(0) < 1260) encoding_ = fmt::format("CP{}", record.word(0));
        break;
      case Id::Date1904: serials_.from_1904 = record.word(0) != 0; break;
      case Id::Format: codes_[record.word(0)] = text(record, 2, is_unicode_ ? 2 : 1); break;
      case Id::Xf: is_date_.push_back(is_date_format(record.word(2), codes_[record.word(2)])); break;
      case Id::BoundSheet:
        if (field_at<U8>(record.data, 5) != 0) break;  // A chart or macros.
        offsets_.push_back(field_at<U32>(record.data, 0));
        names_.push_back(text(record, 6, 1));
        break;
      case Id::Strings:
        for (TextReader texts(record, 8); !texts.at_end() && shared_.size() < field_at<U32>(record.data, 4);) {
          shared_.push_back(texts.unicode(2));
        }
        break;
      default: break;
    }
  }

  std::string text(const Record& record, std::size_t offset, std::size_t length_size) {
    TextReader reader(record, offset);
    if (is_unicode_) return reader.unicode(length_size);
    if (!charset_) charset_.emplace(encoding_.empty() ? "windows-1252" : encoding_);
    return charset_->decode(reader.bytes(length_size));
  }

  Cell text_cell(const Record& record, std::size_t offset) {
    return {Cell::Kind::Text, 0, texts_.emplace_back(text(record, offset, 2))};
  }

  Cell number_cell(U16 style, double number) const {
    return style < is_date_.size() && is_date_[style] ? serials_.date(number) : Cell{Cell::Kind::Number, number};
  }

  void read_cells(std::string_view rest) {
    const Record record = take_record(rest);
    int column = record.word(2);
    if (record.id != Id::MulRk) return row_.set(column, value(record, rest));
    for (std::size_t at = 4; at + 8 <= record.data.size(); at += 6) {
      row_.set(column++, number_cell(record.word(at), rk_number(field_at<U32>(record.data, at + 2))));
    }
  }

  Cell value(const Record& record, std::string_view rest) {
    switch (record.id) {
      case Id::Number: return number_cell(record.word(4), field_at<double>(record.data, 6));
      case Id::Rk: return number_cell(record.word(4), rk_number(field_at<U32>(record.data, 6)));
      case Id::Label:
      case Id::RichLabel: return text_cell(record, 6);
      case Id::BoolError: return record.word(6) > 1 ? Cell() : Cell{Cell::Kind::Boolean, 1.0 * record.word(6)};
      case Id::Formula: return cached_value(record, rest);
      case Id::SharedLabel: {
        const auto index = field_at<U32>(record.data, 6);
        if (index < shared_.size()) return {Cell::Kind::Text, 0, shared_[index]};
        fail(ErrorKind::Io, "cell {}: the workbook lacks its text", place_name({record.word(0), record.word(2)}));
      }
      default: return {};
    }
  }

  Cell cached_value(const Record& formula, std::string_view rest) {
    if (formula.word(12) != 0xFFFF) return number_cell(formula.word(4), field_at<double>(formula.data, 6));
    switch (field_at<U8>(formula.data, 6)) {
      case 0: {
        Record next = take_record(rest);
        if (next.id != Id::FormulaText && !holds_cells(next.id)) next = take_record(rest);  // After a shared formula.
        return next.id == Id::FormulaText ? text_cell(next, 0) : Cell{Cell::Kind::Text};
      }
      case 1: return {Cell::Kind::Boolean, 1.0 * field_at<U8>(formula.data, 8)};
      case 3: return {Cell::Kind::Text};
      default: return {};
    }
  }

  std::string stream_;
  std::string encoding_;
  std::optional<Charset> charset_;
  DaySerials serials_;
  bool is_unicode_ = true;
  std::map<int, std::string> codes_;
  std::vector<bool> is_date_;  ///< By style.
  std::vector<std::string> names_;
  std::vector<std::size_t> offsets_;
  std::deque<std::string> shared_;
  SheetRow row_;
  std::deque<std::string> texts_;
};

}

std::unique_ptr<Workbook> read_xls(std::string_view file, bool as_jxl, const std::string& encoding) {
  return std::make_unique<XlsReader>(file, as_jxl, encoding);
}

}
