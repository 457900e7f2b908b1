#include <algorithm>
#include <array>
#include <bit>

#include "cube_format.h"
#include "samovar/error.h"
#include "samovar/sdk/encoding.h"

namespace samovar {
namespace {

constexpr std::size_t block_size = std::size_t{1} << 17;
constexpr int most_fields = 100'000;
constexpr int largest_value = 1 << 30;

}

CubeReader::CubeReader(std::unique_ptr<ByteSource> source, std::string file, const Conventions& conventions)
    : source_(std::move(source)), file_(std::move(file)), conventions_(conventions) {
  const int count = number<int>();
  if (count < 0 || count > most_fields) reject("its number of fields is impossible");
  std::vector<ValueMeta> fields;
  while (std::ssize(fields) < count) fields.push_back(read_field(&parsers_.emplace_back()));
  fields_ = RowMeta(std::move(fields));
}

void CubeReader::reject(std::string_view problem) const {
  fail(ErrorKind::Io, "{} is not a cube file, or is damaged: {}", file_, problem);
}

bool CubeReader::at_end() {
  if (position_ < buffer_.size()) return false;
  position_ = 0;
  buffer_.resize(block_size);
  buffer_.resize(source_->read(buffer_));
  return buffer_.empty();
}

std::string_view CubeReader::bytes(std::size_t size) {
  while (buffer_.size() - position_ < size) {
    buffer_.erase(0, std::exchange(position_, 0));
    const std::size_t kept = buffer_.size();
    buffer_.resize(kept + block_size);
    buffer_.resize(kept + source_->read(std::span(buffer_).subspan(kept)));
    if (buffer_.size() == kept) reject("it ends too early");
  }
  consumed_ += size;
  return {buffer_.data() + std::exchange(position_, position_ + size), size};
}

template <class Number>
Number CubeReader::number() {
  std::array<char, sizeof(Number)> held{};
  bytes(held.size()).copy(held.data(), held.size());
  if constexpr (std::endian::native == std::endian::little) std::reverse(held.begin(), held.end());
  return std::bit_cast<Number>(held);
}

std::string_view CubeReader::counted_bytes() {
  const int size = number<int>();
  if (size < -1 || size > largest_value) reject("the size of a value is impossible");
  return bytes(std::max(size, 0));
}

std::string_view CubeReader::text() {
  const std::string_view found = counted_bytes();
  if (valid_utf8_size(found) != found.size()) reject("a text is not UTF-8");
  return found;
}

ValueMeta CubeReader::read_field(std::optional<Parser>* stored_as_text) {
  constexpr int unused_type = 7;
  constexpr int text_storage = 1;
  const int type = number<int>();
  if (type < 0 || type > static_cast<int>(Type::InternetAddress) || type == unused_type) reject("a type is unknown");
  ValueMeta field{.type = static_cast<Type>(type)};

  std::optional<ValueMeta> stored;
  const int storage = number<int>();
  if (storage == text_storage && stored_as_text != nullptr && flag()) {
    stored = read_field(nullptr);
  } else if (storage != 0) {
    reject("a field's kind of storage is unknown");
  }
  field.name = text();
  field.length = number<int>();
  field.precision = number<int>();
  for (std::string* member : {&field.origin, &field.comments, &field.mask, &field.decimal_symbol,
                              &field.grouping_symbol, &field.currency_symbol}) {
    *member = text();
  }
  field.trim = static_cast<Trim>(number<int>() & 3);
  field.ordering.ignore_case = flag();
  text();  // the collator's locale, which here is always the run's
  field.ordering.collate = !flag();
  field.ordering.strength = number<int>();
  for (bool* member : {&field.ordering.descending, &field.pad_output, &field.lenient_date}) *member = flag();
  field.date_locale = text();
  field.date_zone = text();
  field.lenient_number = flag();
  if (stored) {
    stored->type = field.type;
    stored_as_text->emplace(*stored, conventions_);
  }
  return field;
}

void CubeReader::read_value(ColumnBuilder& column) {
  switch (column.type()) {
    case Type::None: reject("a field without a type has a value");
    case Type::String: return column.append_text(text());
    case Type::Binary: return column.append_text(counted_bytes());
    case Type::Boolean: return column.append_cell(flag());
    case Type::Number: return column.append_cell(number<double>());
    case Type::Integer:
    case Type::Date: return column.append_cell(number<std::int64_t>());
    case Type::InternetAddress: {
      const std::string_view address = counted_bytes();
      if (address.size() != 4 && address.size() != 16) reject("an address has the wrong size");
      return column.append_text(address);
    }
    case Type::BigNumber: {
      const auto value = Decimal::parse(text());
      if (!value) reject("a BigNumber is not a number");
      return column.append(*value);
    }
    case Type::Timestamp: {
      const auto milliseconds = number<std::int64_t>();
      const int nanos = number<int>();
      if (nanos < 0 || nanos > 999'999'999) reject("a Timestamp is impossible");
      return column.append_cell(Timestamp{milliseconds / 1000 - (milliseconds % 1000 < 0 ? 1 : 0), nanos});
    }
  }
}

std::size_t CubeReader::read_row(BatchBuilder& rows) {
  consumed_ = 0;
  if (fields_.empty()) flag();
  for (std::size_t index = 0; index < parsers_.size(); ++index) {
    ColumnBuilder& column = rows.column(index);
    if (flag()) {
      column.append_null();
    } else if (const auto& parser = parsers_[index]) {
      column.append(parser->parse(Charset({}, conventions_).decode(counted_bytes())));
    } else {
      read_value(column);
    }
  }
  rows.end_row();
  return consumed_;
}

}
