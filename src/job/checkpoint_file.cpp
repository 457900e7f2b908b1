#include "job/checkpoint_file.h"

#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "samovar/sdk/strings.h"

// Format 1: the line "samovar-checkpoint 1 <XXH3 of the rest, in hex>", then items of the form "<size>:<bytes>\n".
// Numbers are decimal text, and a list or an optional value starts with its count. `transfer` gives the order of the
// items for writing and reading alike. Any change to it needs a new format number, and a reader for the older ones.

namespace samovar {
namespace {

constexpr std::string_view magic = "samovar-checkpoint";
constexpr std::string_view format_version = "1";

[[noreturn]] void fail_damaged() { fail(ErrorKind::Invalid, "it is damaged, or is no checkpoint"); }

struct Writer {
  static constexpr bool reads = false;
  void item(std::string& text) { bytes += fmt::format("{}:{}\n", text.size(), text); }
  std::string bytes;
};

struct Reader {
  static constexpr bool reads = true;
  void item(std::string& text) {
    const std::size_t colon = bytes.find(':');
    const auto size = static_cast<std::size_t>(parse_integer(bytes.substr(0, colon)).value_or(-1));
    if (colon == std::string_view::npos || size >= bytes.size() - colon - 1) fail_damaged();
    text = bytes.substr(colon + 1, size);
    bytes.remove_prefix(colon + size + 2);
  }
  std::string_view bytes;
};

std::string text_of(const Value& value) {
  switch (value.type()) {
    case Type::Boolean: return value.boolean() ? "1" : "0";
    case Type::Integer: return std::to_string(value.integer());
    case Type::Date: return std::to_string(value.date());
    case Type::Number: return fmt::format("{}", value.number());
    case Type::BigNumber: return value.decimal().to_string();
    case Type::Timestamp: return fmt::format("{} {}", value.timestamp().seconds, value.timestamp().nanos);
    default: return value.text();
  }
}

Value value_of(Type type, std::string_view text) {
  switch (type) {
    case Type::Boolean: return text == "1";
    case Type::Integer: return parse_integer(text).value();
    case Type::Date: return Value::of_date(parse_integer(text).value());
    case Type::Number: return parse_double(text).value();
    case Type::BigNumber: return Decimal::parse(text).value();
    case Type::Timestamp: {
      const std::vector<std::string_view> parts = split(text, ' ');
      return Timestamp{parse_integer(parts.front()).value(), parse_integer(parts.back()).value()};
    }
    default: return Value::of_bytes(type, std::string(text));
  }
}

template <class Stream>
class Transfer {
 public:
  explicit Transfer(Stream& stream) : stream_(stream) {}

  template <class... Items>
  void operator()(Items&... items) {
    (transfer(items), ...);
  }

 private:
  void transfer(std::string& text) { stream_.item(text); }

  template <class Number>
  requires std::is_integral_v<Number> || std::is_enum_v<Number>
  void transfer(Number& number) {
    std::string text = std::to_string(static_cast<std::int64_t>(number));
    stream_.item(text);
    number = static_cast<Number>(parse_integer(text).value());
  }

  template <class Item>
  void transfer(std::vector<Item>& items) {
    std::size_t count = items.size();
    transfer(count);
    for (std::size_t index = 0; index < count; ++index) transfer(Stream::reads ? items.emplace_back() : items[index]);
  }

  template <class Item>
  void transfer(std::optional<Item>& item) {
    bool is_set = item.has_value();
    transfer(is_set);
    if (is_set) transfer(Stream::reads ? item.emplace() : *item);
  }

  void transfer(std::shared_ptr<Checkpoint>& item) {
    bool is_set = item != nullptr;
    transfer(is_set);
    if (is_set && Stream::reads) item = std::make_shared<Checkpoint>();
    if (is_set) transfer(*item);
  }

  template <class Item>
  void transfer(std::map<std::string, Item>& items) {
    std::vector<std::pair<std::string, Item>> pairs(items.begin(), items.end());
    transfer(pairs);
    items.insert(pairs.begin(), pairs.end());
  }

  template <class Item>
  void transfer(std::pair<std::string, Item>& pair) {
    (*this)(pair.first, pair.second);
  }

  void transfer(ValueMeta& f) {
    (*this)(f.name, f.type, f.length, f.precision, f.mask, f.decimal_symbol, f.grouping_symbol, f.currency_symbol,
            f.trim, f.encoding, f.date_locale, f.date_zone, f.lenient_date, f.lenient_number, f.pad_output,
            f.ordering.descending, f.ordering.ignore_case, f.ordering.collate, f.ordering.strength, f.origin,
            f.comments);
  }

  void transfer(Batch& batch) {
    std::vector<ValueMeta> fields;
    if (!Stream::reads) fields.assign(batch.fields().begin(), batch.fields().end());
    std::size_t rows = batch.rows();
    (*this)(fields, rows);
    BatchBuilder builder(make_layout(RowMeta(fields)));
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t field = 0; field < fields.size(); ++field) {
        std::optional<std::string> text;
        if (!Stream::reads && !batch.column(field).is_null(row)) text = text_of(batch.column(field).value(row));
        transfer(text);
        if (Stream::reads) builder.column(field).append(text ? value_of(fields[field].type, *text) : Value());
      }
      builder.end_row();
    }
    if (Stream::reads) batch = builder.finish();
  }

  void transfer(ResultFile& f) { (*this)(f.path, f.type, f.origin_parent, f.origin, f.comment, f.timestamp); }

  void transfer(Result& r) {
    Counters& c = r.counters;
    (*this)(r.success, r.exit_status, r.entry_number, r.files_retrieved, c.input, c.output, c.read, c.written,
            c.updated, c.deleted, c.rejected, c.errors, r.rows, r.files);
  }

  void transfer(Position::Pending& p) { (*this)(p.entry, p.next_hop, p.result); }
  void transfer(Position& p) { (*this)(p.pending, p.entry, p.result, p.branches, p.row, p.sub_job); }
  void transfer(Checkpoint& c) {
    (*this)(c.job_digest, c.command_digest, c.file, c.is_beside_top, c.scopes, c.withheld, c.position);
  }

  Stream& stream_;
};

std::string checksum(std::string_view bytes) { return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size())); }

void sync_folder_of(const std::string& path) {
  const int folder = open(std::filesystem::absolute(path).parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const bool is_synced = folder >= 0 && fsync(folder) == 0;
  if (folder >= 0) close(folder);
  if (!is_synced) fail_with_errno("cannot sync the folder of the checkpoint " + path);
}

}

void write_checkpoint(const std::string& path, Checkpoint checkpoint) {
  Writer writer;
  Transfer{writer}(checkpoint);
  const std::string bytes = fmt::format("{} {} {}\n{}", magic, format_version, checksum(writer.bytes), writer.bytes);

  const std::string staged = path + ".new";
  unlink(staged.c_str());
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
      fdopen(open(staged.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), "w"), std::fclose);
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() || std::fflush(file.get()) != 0 ||
      fsync(fileno(file.get())) != 0 || std::rename(staged.c_str(), path.c_str()) != 0) {
    fail_with_errno("cannot write the checkpoint " + path);
  }
  sync_folder_of(path);
}

std::optional<Checkpoint> read_checkpoint(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file && errno == ENOENT) return std::nullopt;
  if (!file) fail_with_errno("cannot read the checkpoint " + path);
  try {
    std::string header;
    std::getline(file, header);
    const std::vector<std::string_view> words = split(header, ' ');
    if (words.size() < 3 || words[0] != magic) fail_damaged();
    if (words[1] != format_version) fail(ErrorKind::Invalid, "its format {} needs a later Samovar", quote(words[1]));
    std::ostringstream rest;
    rest << file.rdbuf();
    const std::string bytes = rest.str();
    if (words[2] != checksum(bytes)) fail_damaged();
    Reader reader{bytes};
    Checkpoint checkpoint;
    Transfer{reader}(checkpoint);
    return checkpoint;
  } catch (const std::exception& error) {
    fail(ErrorKind::Invalid, "cannot resume from {}: {}", path, error.what());
  }
}

void remove_checkpoint(const std::string& path) {
  if (unlink(path.c_str()) != 0 && errno != ENOENT) fail_with_errno("cannot remove the checkpoint " + path);
  sync_folder_of(path);
}

}
