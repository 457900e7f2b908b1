#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "samovar/error.h"

/// Little-endian fields of binary formats.
namespace samovar::excel {

using U8 = std::uint8_t;
using U16 = std::uint16_t;
using U32 = std::uint32_t;

template <class Field>
Field field_at(std::string_view bytes, std::size_t at) {
  if (at + sizeof(Field) > bytes.size()) fail(ErrorKind::Io, "the workbook is damaged: a record ends too early");
  Field field;
  std::memcpy(&field, bytes.data() + at, sizeof field);
  return field;
}

template <class Field, class Number>
void set_field(std::string& bytes, std::size_t at, Number number) {
  field_at<Field>(bytes, at);
  const auto field = static_cast<Field>(number);
  std::memcpy(bytes.data() + at, &field, sizeof field);
}

/// The numbers one after the other, each as a `Field`.
template <class Field, class... Numbers>
std::string packed(Numbers... numbers) {
  const Field fields[] = {static_cast<Field>(numbers)...};  // NOLINT(*-avoid-c-arrays)
  return {reinterpret_cast<const char*>(fields), sizeof fields};
}

}
