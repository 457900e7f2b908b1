#include <array>

#include "calculator_functions.h"
#include "samovar/error.h"
#include "samovar/expr/escape.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/files.h"

namespace samovar::calculator {
namespace {

constexpr std::size_t max_file_size = std::size_t{1} << 30;

/// `read(path)` for each row that names a file, else `absent`.
template <class Read>
Column map_files(Call& call, Type type, const Value& absent, Read read) {
  const Files& files = call.around.context.files();
  ColumnBuilder result(type);
  for (const Text& name : call.a().cells<Text>()) {
    call.around.context.check_stop();
    const std::size_t row = result.size();
    const std::string path = name.empty() ? "" : files.resolve(name.view());
    const bool found = !path.empty() && files.info(path).kind == FileInfo::Kind::File;
    if (!found && !call.a().is_null(row) && call.around.fail_if_no_file) {
      call.errors.add(row, call.result.name,
                      fmt::format("field {}: there is no file {}", quote(call.result.name), path));
    }
    result.append(found ? Value(read(files, path)) : absent);
  }
  return result.finish();
}

}

Column digest_files(Call& call, DigestKind kind) {
  const bool numeric = kind == DigestKind::Crc32 || kind == DigestKind::Adler32;
  Digest digest(kind);
  std::string block(std::size_t{1} << 16, '\0');
  const auto read = [&](const Files& files, const std::string& path) {
    const auto source = files.read(path);
    while (const std::size_t size = source->read(block)) {
      call.around.context.check_stop();
      digest.add({block.data(), size});
    }
    return numeric ? Value(digest.finish_number()) : Value(to_hex(digest.finish()));
  };
  return map_files(call, numeric ? Type::Integer : Type::String, numeric ? Value(0) : Value(), read);
}

Column load_files(Call& call) {
  return map_files(call, Type::Binary, {}, [](const Files& files, const std::string& path) {
    return Value::of_bytes(Type::Binary, files.read_all(path, max_file_size));
  });
}

Column check_xml_files(Call& call) {
  return map_files(call, Type::Boolean, false, [](const Files& files, const std::string& path) {
    return is_well_formed_xml(files.read_all(path, max_file_size));
  });
}

Column guess_file_encodings(Call& call) {
  return map_files(call, Type::String, {}, [&](const Files& files, const std::string& path) -> std::string {
    constexpr std::size_t examined = 4090;
    std::array<char, examined + 3> block{};
    const std::string_view start(block.data(), files.read(path)->fill(block));
    if (start.starts_with("\xFF\xFE")) return "UTF-16LE";
    if (start.starts_with("\xFE\xFF")) return "UTF-16BE";
    if (is_ascii(start.substr(0, examined))) return "US-ASCII";
    return valid_utf8_size(start) >= std::min(start.size(), examined) ? "UTF-8" : call.conventions().encoding;
  });
}

}
