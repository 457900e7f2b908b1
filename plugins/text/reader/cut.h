#pragma once

#include <span>

#include "reader/tokenizer.h"
#include "samovar/column.h"
#include "samovar/sdk/encoding.h"

/// From records to columns of text, whose cells point into the records' buffer.
namespace samovar::text {

/// A column for each of the numbered fields, which is null in a record that lacks the field.
std::vector<Column> cut_fields(const Dialect& dialect, const Records& records, std::span<const Record> rows,
                               std::span<const std::size_t> fields);

/// A field at a fixed place in its line.
struct Stretch {
  std::string name;
  std::size_t position;
  std::size_t length;
};

/// What the places of stretches count.
enum class Unit {
  Characters,    ///< Of decoded text.
  EncodedBytes,  ///< Of decoded text, counted as they were in the file.
  RawBytes,      ///< Of text that is still in the file's encoding.
};

/// Bytes that are not valid in the charset, as when the stretch splits a character, become null and are reported.
std::vector<Column> cut_stretches(std::span<const Stretch> stretches, Unit unit, const Charset& charset,
                                  const Records& records, std::span<const Record> rows, RowErrors& errors);

}
