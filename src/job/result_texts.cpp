#include "samovar/sdk/result_texts.h"

#include "samovar/sdk/convert.h"

namespace samovar {
namespace {

std::vector<std::string> texts_of(const Batch& batch, std::size_t field, const Conventions& conventions) {
  const Formatter formatter(batch.fields()[field], conventions);
  std::vector<std::string> texts;
  texts.reserve(batch.rows());
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    texts.push_back(formatter.format(batch.column(field).value(row)));
  }
  return texts;
}

}

std::vector<TextRow> result_texts(const Result& result, const Conventions& conventions, std::size_t columns,
                                  std::string_view meaning) {
  std::vector<TextRow> rows;
  if (!result.rows) return rows;
  for (const Batch& batch : *result.rows) {
    const std::size_t fields = batch.fields().size();
    if (fields < columns && !batch.empty()) {
      fail(ErrorKind::Data, "the result rows need {} fields ({}), but have {}", columns, meaning, fields);
    }
    const std::size_t first = rows.size();
    rows.resize(first + batch.rows());
    for (std::size_t field = 0; field < fields; ++field) {
      std::size_t row = first;
      for (std::string& text : texts_of(batch, field, conventions)) rows[row++].push_back(std::move(text));
    }
  }
  return rows;
}

std::vector<std::string> result_field(const Result& result, const Conventions& conventions, std::string_view field) {
  std::vector<std::string> values;
  if (!result.rows) return values;
  for (const Batch& batch : *result.rows) {
    for (std::string& text : texts_of(batch, batch.fields().index_of(field), conventions)) {
      values.push_back(std::move(text));
    }
  }
  return values;
}

}
