#include "job/checkpoint_format.h"

#include <fmt/format.h>
#include <xxhash.h>

#include "samovar/sdk/strings.h"

// A checkpoint is a row of items. Numbers are decimal text, and a list or an optional value starts with its count.
// `transfer` gives the order of the items for writing and reading alike. Any change to it needs a new format number in
// checkpoint_file.cpp, and a reader for the older ones.

namespace samovar {
namespace {

struct Writer {
  static constexpr bool reads = false;
  std::string bytes;
  ResultLists& lists;
};

struct Reader {
  static constexpr bool reads = true;
  std::string_view bytes;
  const ResultLists& lists;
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
  void transfer(std::string& text) {
    if constexpr (Stream::reads) {
      text = take_item(stream_.bytes);
    } else {
      append_item(stream_.bytes, text);
    }
  }

  template <class Number>
  requires std::is_integral_v<Number> || std::is_enum_v<Number>
  void transfer(Number& number) {
    if constexpr (Stream::reads) {
      number = static_cast<Number>(parse_integer(take_item(stream_.bytes)).value());
    } else {
      append_item(stream_.bytes, fmt::format_int(static_cast<std::int64_t>(number)).c_str());
    }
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
            c.updated, c.deleted, c.rejected, c.errors);
    transfer_apart(r.rows);
    transfer_apart(r.files);
  }

  template <class List>
  void transfer_apart(List& list) {
    std::string name;
    if constexpr (Stream::reads) {
      transfer(name);
      Stream apart{stream_.lists.at(name), stream_.lists};
      Transfer{apart}(list);
    } else {
      Stream apart{{}, stream_.lists};
      Transfer{apart}(list);
      name = digest(apart.bytes);
      stream_.lists.emplace(name, std::move(apart.bytes));
      transfer(name);
    }
  }

  void transfer(Position::Pending& p) { (*this)(p.entry, p.next_hop, p.result); }
  void transfer(Position& p) { (*this)(p.pending, p.entry, p.result, p.branches, p.row, p.sub_job); }
  void transfer(Checkpoint& c) {
    (*this)(c.job_digest, c.command_digest, c.file, c.is_beside_top, c.scopes, c.withheld, c.position);
  }

  Stream& stream_;
};

}

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

void append_item(std::string& bytes, std::string_view item) {
  const fmt::format_int size(item.size());
  bytes.append(size.data(), size.size()) += ':';
  bytes.append(item) += '\n';
}

std::string_view take_item(std::string_view& bytes) {
  const std::size_t colon = bytes.find(':');
  const auto size = static_cast<std::size_t>(parse_integer(bytes.substr(0, colon)).value_or(-1));
  if (colon == std::string_view::npos || size >= bytes.size() - colon - 1) fail(ErrorKind::Invalid, "it is damaged");
  const std::string_view item = bytes.substr(colon + 1, size);
  bytes.remove_prefix(colon + size + 2);
  return item;
}

std::string encode_checkpoint(Checkpoint checkpoint, ResultLists& lists) {
  Writer writer{{}, lists};
  Transfer{writer}(checkpoint);
  return std::move(writer.bytes);
}

Checkpoint decode_checkpoint(std::string_view bytes, const ResultLists& lists) {
  Reader reader{bytes, lists};
  Checkpoint checkpoint;
  Transfer{reader}(checkpoint);
  return checkpoint;
}

}
