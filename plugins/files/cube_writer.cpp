#include <algorithm>
#include <array>
#include <bit>

#include "cube_format.h"

namespace samovar {
namespace {

void put_flag(std::string& out, bool flag) { out += static_cast<char>(flag); }

template <class Number>
void put_number(std::string& out, Number number) {
  const auto bytes = std::bit_cast<std::array<char, sizeof number>>(number);
  if constexpr (std::endian::native == std::endian::little) {
    out.append(bytes.rbegin(), bytes.rend());
  } else {
    out.append(bytes.begin(), bytes.end());
  }
}

void put_bytes(std::string& out, std::string_view bytes) {
  put_number(out, static_cast<std::int32_t>(bytes.size()));
  out += bytes;
}

void put_text_or_null(std::string& out, std::string_view text) {
  text.empty() ? put_number(out, -1) : put_bytes(out, text);
}

void put_cell(std::string& out, bool cell) { put_flag(out, cell); }
void put_cell(std::string& out, std::int64_t cell) { put_number(out, cell); }
void put_cell(std::string& out, double cell) { put_number(out, cell); }
void put_cell(std::string& out, const Text& cell) { put_bytes(out, cell.view()); }
void put_cell(std::string& out, const DecimalCell& cell) { put_bytes(out, Decimal(cell).to_string()); }
void put_cell(std::string& out, const Timestamp& cell) {
  put_number(out, cell.seconds * 1000 + cell.nanos / 1'000'000);
  put_number(out, static_cast<std::int32_t>(cell.nanos));
}

void put_field(std::string& out, const ValueMeta& field, const Conventions& conventions) {
  constexpr int normal_storage = 0;
  put_number(out, static_cast<int>(field.type));
  put_number(out, normal_storage);
  put_bytes(out, field.name);
  put_number(out, field.length);
  put_number(out, field.precision);
  for (const std::string* text : {&field.origin, &field.comments, &field.mask, &field.decimal_symbol,
                                  &field.grouping_symbol, &field.currency_symbol}) {
    put_text_or_null(out, *text);
  }
  put_number(out, static_cast<int>(field.trim));
  put_flag(out, field.ordering.ignore_case);
  std::string language_tag = conventions.locale;
  std::replace(language_tag.begin(), language_tag.end(), '_', '-');
  put_bytes(out, language_tag);
  put_flag(out, !field.ordering.collate);
  put_number(out, field.ordering.strength);
  for (const bool flag : {field.ordering.descending, field.pad_output, field.lenient_date}) put_flag(out, flag);
  put_text_or_null(out, field.date_locale.empty() ? conventions.locale : field.date_locale);
  put_text_or_null(out, field.date_zone.empty() ? conventions.zone : field.date_zone);
  put_flag(out, field.lenient_number);
}

}

std::string cube_header(const RowMeta& fields, const Conventions& conventions) {
  std::string out;
  put_number(out, static_cast<std::int32_t>(fields.size()));
  for (const ValueMeta& field : fields) put_field(out, field, conventions);
  return out;
}

std::string cube_rows(const Batch& batch) {
  std::string out;
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    if (batch.columns().empty()) put_flag(out, true);
    for (const Column& column : batch.columns()) {
      put_flag(out, column.is_null(row));
      if (column.is_null(row)) continue;
      with_cell(column.type(), [&](auto zero) { put_cell(out, column.cells<decltype(zero)>()[row]); });
    }
  }
  return out;
}

}
