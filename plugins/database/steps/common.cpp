#include "steps/common.h"

#include <chrono>

#include "connection/results.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/strings.h"

namespace samovar::database {

Projection::Projection(const RowMeta& input, std::vector<std::size_t> indexes) : indexes_(std::move(indexes)) {
  std::vector<ValueMeta> fields;
  for (const std::size_t index : indexes_) fields.push_back(input[index]);
  layout_ = make_layout(RowMeta(std::move(fields)));
}

Batch Projection::apply(const Batch& input, RowErrors& errors) const {
  std::vector<Column> columns;
  for (const std::size_t index : indexes_) {
    const Column& column = input.column(index);
    columns.push_back(precise_dates(column.slice(0, 0)) ? column : column.resolve(errors));
  }
  return {layout_, std::move(columns), input.rows()};
}

Batch Projection::of(const Batch& input) const {
  std::vector<Column> columns;
  columns.reserve(indexes_.size());
  for (const std::size_t index : indexes_) columns.push_back(input.column(index));
  return {layout_, std::move(columns), input.rows()};
}

void Stretches::run(std::size_t rows, const RowErrors& bad, const Work& work,
                    const std::function<void(const RowError&)>& refuse) {
  constexpr std::chrono::milliseconds quick{250};
  constexpr std::size_t longest = std::size_t{1} << 20;
  const std::vector<RowError> known = bad.first_per_row();
  auto next_bad = known.begin();
  for (std::size_t first = 0; first < rows;) {
    const std::size_t end = next_bad != known.end() ? next_bad->row : rows;
    if (first == end) {
      refuse(*next_bad++);
      ++first;
      continue;
    }
    const auto start = std::chrono::steady_clock::now();
    const Progress progress = work(first, std::min(length_, end - first));
    const bool was_quick = std::chrono::steady_clock::now() - start < quick;
    length_ = was_quick ? std::min(length_ * 4, longest) : progress.done / 2 + 1;
    first += progress.done;
    if (!progress.refusal) continue;
    refuse({.row = first++, .message = *progress.refusal});
    length_ = progress.done + 1;
  }
}

Stretches::Progress progress_of(const RowErrors& refused, std::size_t count) {
  if (refused.empty()) return {count};
  return {refused.list().front().row, refused.list().front().message};
}

std::optional<Batch> take_ready(Input& input, const StepContext& context, std::size_t enough) {
  constexpr std::size_t most_bytes = std::size_t{8} << 20;
  std::vector<Batch> batches;
  std::size_t rows = 0;
  std::size_t bytes = 0;
  while (auto batch = input.take()) {
    rows += batch->rows();
    bytes += batch->memory();
    batches.push_back(std::move(*batch));
    if (rows >= enough || bytes >= most_bytes || context.has_error_hop() || !input.is_ready()) break;
  }
  if (batches.empty()) return {};
  return batches.size() == 1 ? batches[0] : concat(batches);
}

Batch conformed(const Batch& rows, const Layout& layout, const Conventions& conventions) {
  if (rows.fields().size() != layout->size()) {
    fail(ErrorKind::Data, "the query returns the fields {}; expected {}", rows.fields().describe(), layout->describe());
  }
  std::vector<Column> columns = rows.columns();
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const ValueMeta& got = rows.fields()[index];
    const Type wanted = (*layout)[index].type;
    if (got.type == wanted) continue;
    bool harmless = got.type == Type::Integer && is_numeric(wanted);
    for (std::size_t row = 0; !harmless && columns[index].is_null(row);) harmless = ++row == rows.rows();
    if (!harmless) {
      fail(ErrorKind::Data, "the query returns {} as {}; expected {}", quote(got.name), type_name(got.type),
           type_name(wanted));
    }
    RowErrors errors;
    columns[index] = Converter(got, wanted, conventions).convert(columns[index], errors);
    errors.throw_first();
  }
  return {layout, std::move(columns), rows.rows()};
}

void truncate_table(Connection& connection, const std::string& table) {
  // Under the type MYSQL too, so auto-increment goes on (table-output-mysql-return-keys-and-casts).
  const bool deletes = connection.is_shared() || connection.dialect().type == "MYSQL";
  connection.execute(deletes ? "DELETE FROM " + table : connection.dialect().truncate_sql(table));
}

std::string create_table_sql(const std::string& table, const std::vector<std::string>& definitions) {
  return fmt::format("CREATE TABLE {}\n(\n  {}\n)\n;", table, join(definitions, "\n, "));
}

}
