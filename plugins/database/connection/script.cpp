#include "connection/script.h"

#include "connection/sql_text.h"
#include "samovar/sdk/encoding.h"

namespace samovar::database {

void ScriptCounts::add(std::string_view first_word, std::int64_t rows) {
  if (first_word == "update") updated += rows;
  if (first_word == "insert") inserted += rows;
  if (first_word == "delete") deleted += rows;
  if (first_word == "select") read += rows;
}

ScriptCounts run_script(Connection& connection, const std::string& script, bool in_one_piece) {
  const Family family = connection.dialect().family;
  std::vector<std::string> statements = split_script(script, family, DollarQuotes::Ignore);
  if (in_one_piece && !statements.empty()) statements = {script};
  ScriptCounts counts;
  for (const std::string& sql : statements) counts.add(first_word(sql, family), connection.execute(sql));
  if (in_one_piece) counts.read = 0;
  return counts;
}

std::string read_script(Context& context, const std::string& name) {
  constexpr std::size_t most_bytes = std::size_t{256} << 20;
  const std::string path = context.files().resolve(name);
  std::unique_ptr<ByteSource> source = context.files().read(path);
  const Charset charset = Charset("", context.conventions()).take_byte_order_mark(source);
  return charset.decode(source->read_rest(most_bytes, path), path);
}

}
