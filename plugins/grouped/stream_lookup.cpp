#include <algorithm>

#include "columns.h"
#include "lookup_table.h"
#include "samovar/expr/text.h"
#include "samovar/sdk/date_mask.h"
#include "samovar/sdk/plain_text.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"
#include "sorted_lookup.h"

namespace samovar::grouped {
namespace {

struct LookupSettings {
  struct Key {
    std::string main_field;
    std::string lookup_field;

    void declare(Options& options) {
      options.add("name", main_field, "The key field of the main rows.", "KEY_STREAM");
      options.add("field", lookup_field, "The field of the lookup rows that it must equal.", "KEY_LOOKUP");
    }
  };
  struct Returned {
    std::string field;
    std::string rename;
    std::string default_text;
    Type type = Type::None;

    void declare(Options& options) {
      options.add("name", field, "The field of the lookup rows to return.", "RETRIEVE_VALUE");
      options.add("rename", rename, "Its new name, if any.", "RETRIEVE_VALUE_NAME");
      options.add("default", default_text, "The value for a key that is not found.", "RETRIEVE_VALUE_DEFAULT");
      options.add("type", type, "The type of the default, and of the field when there are no lookup rows.",
                  "RETRIEVE_DEFAULT_TYPE");
    }
    const std::string& name() const { return rename.empty() ? field : rename; }
  };
  InfoStep from;
  std::vector<Key> keys;
  std::vector<Returned> returned;
  bool preserve_memory = false;
  bool sorted_list = false;
  bool integer_pair = false;

  void declare(Options& options) {
    options.add("from", from, "The step that gives the lookup rows.");
    options.list("lookup/key", keys, "The keys to match.");
    options.list("lookup/value", returned, "The fields to add.");
    options.add("preserve_memory", preserve_memory,
                "Tell empty keys from null ones and trim none, and make the next two options count.",
                "PRESERVE_MEMORY");
    options.add("sorted_list", sorted_list, "Match under the case rule of an earlier sort of the lookup rows.",
                "SORTED_LIST");
    options.add("integer_pair", integer_pair, "Require one Integer key and one Integer value.", "INTEGER_PAIR");
  }
};

template <class Parsed>
Value or_null(const std::optional<Parsed>& parsed) {
  return parsed ? Value(*parsed) : Value();
}

/// Defaults are in Java's own syntax, and null if they are not (stream-lookup-missing-or-bad-defaults).
Value parse_default(const LookupSettings::Returned& returned, Type type, const Conventions& conventions) {
  const std::string& text = returned.default_text;
  if (text.empty()) return type == Type::Boolean && returned.type == type ? Value(false) : Value();
  switch (type) {
    case Type::String: return text;
    case Type::Integer: return or_null(parse_integer(text));
    case Type::Number: return or_null(parse_double(strip(text)));
    case Type::BigNumber: return or_null(Decimal::parse(text));
    case Type::Boolean: return equals_ignoring_case(text, "Y") || equals_ignoring_case(text, "true");
    case Type::Date: {
      const auto date = DateMask("M/d/yy h:mm a", conventions, {}, {}, true).parse_date(text);
      return date ? Value::of_date(*date) : Value();
    }
    default:
      if (strip(text).empty()) return {};
      fail(ErrorKind::Invalid, "the {} field {} cannot have a default", type_name(type), quote(returned.name()));
  }
}

/// Kettle reads a default as the declared type, even if the field that is returned has another. Only for the declared
/// type String, which is often left as it was, does the field's own type read it.
Value default_value(const LookupSettings::Returned& returned, Type type, const Conventions& conventions) {
  const Type declared = returned.type;
  if (declared == type || declared == Type::String) return parse_default(returned, type, conventions);
  if (declared == Type::None) return parse_default(returned, declared, conventions);
  const Column parsed = Column::constant(declared, parse_default(returned, declared, conventions), 1);
  if (type == Type::String) return java_text(parsed, conventions).value(0);
  RowErrors left_null;
  return Converter({.type = declared}, type, conventions).convert(parsed, left_null).value(0);
}

/// Long texts found all over a large table are copied together while their cache misses can overlap. Later steps would
/// suffer the misses one by one, and their batches would count as holding the whole table.
Column with_own_text(const Column& found) {
  const Column& stored = found.stored();
  if (stored.type() != Type::String || stored.buffers().empty()) return found;
  for (const Text& text : stored.cells<Text>()) __builtin_prefetch(text.data(), 0, 2);
  return concat({&found, 1});
}

/// The keys of the main rows, converted to the types of the lookup keys.
class MainKeys {
 public:
  MainKeys(const RowMeta& input, const Indexes& indexes, const std::vector<ValueMeta>& rules,
           const Conventions& conventions)
      : indexes_(indexes), as_text_(indexes.size()) {
    std::vector<ValueMeta> fields;
    for (std::size_t i = 0; i < indexes.size(); ++i) {
      fields.push_back(input[indexes[i]]);
      if (rules[i].type != Type::String || fields[i].type == Type::String) continue;
      as_text_[i].emplace(fields[i], conventions);
      fields[i] = {.name = fields[i].name};
    }
    layout_ = make_layout(RowMeta(std::move(fields)));
    encoder_.emplace(*layout_, all_but({}, indexes.size()), rules, conventions);
  }

  Column encode(const Batch& rows, RowErrors& errors) const {
    std::vector<Column> keys = columns_at(rows, indexes_);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (as_text_[i]) keys[i] = as_text_[i]->format(keys[i].resolve(errors));
    }
    return encoder_->encode(Batch(layout_, std::move(keys), rows.rows()), errors);
  }

 private:
  Indexes indexes_;
  std::vector<std::optional<PlainFormatter>> as_text_;
  Layout layout_;
  std::optional<KeyEncoder> encoder_;
};

class StreamLookup final : public WithSettings<LookupSettings> {
 public:
  using WithSettings::WithSettings;
  static constexpr StepTraits traits{
      .title = "Stream lookup", .summary = "Adds fields from the last row of another stream that has the same key."};

  std::optional<RowMeta> bind(Binding& binding) override {
    const RowMeta& input = binding.input();
    Indexes main_keys;
    for (const auto& key : settings().keys) main_keys.push_back(input.index_of(key.main_field));
    const RowMeta& lookup = binding.info(settings().from);
    if (!lookup.empty()) bind_lookup(lookup, input, main_keys);

    // Without lookup rows the fields are as declared (stream-lookup-empty-lookup-stream). Where that shows, the layout
    // has to wait for the first lookup row.
    bool differs = false;
    found_fields_ = declared_fields_ = input;
    for (std::size_t i = 0; i < settings().returned.size(); ++i) {
      const auto& returned = settings().returned[i];
      const ValueMeta found = lookup.empty() ? ValueMeta{} : lookup[values_[i]];
      const Type declared = returned.type == Type::None ? found.type : returned.type;
      found_fields_.add(derived_field(found, returned.name()));
      declared_fields_.add({.name = returned.name(), .type = declared});
      const bool has_format = declared != Type::String || found.length > 0;
      differs = differs || declared != found.type || (!returned.default_text.empty() && has_format);
    }
    if (lookup.empty()) return declared_fields_;
    return differs ? std::nullopt : std::optional(found_fields_);
  }

  void run(Streams& streams) override {
    Input& lookup = streams.info(settings().from);
    std::optional<Batch> first = lookup.take();
    settle_layout(first ? found_fields_ : declared_fields_, streams);
    if (!first) {
      while (const std::optional<Batch> rows = streams.take()) write_defaults(*rows, streams);
      return;
    }
    LookupTable table(context().memory());
    for (std::optional<Batch> rows = std::exchange(first, {}); rows; rows = lookup.take()) {
      const Batch values = values_of(*rows);
      if (!table.add(lookup_keys_->encode(*rows), values)) return answer_by_sorting(table, streams);
    }
    const std::vector<Column> values = table.take_values();
    for_main_rows(streams,
                  [&](const Batch& rows, const Column& keys) { write(rows, values, table.find(keys), streams); });
  }

 private:
  void bind_lookup(const RowMeta& lookup, const RowMeta& input, const Indexes& main_keys) {
    const bool sorted_list = settings().preserve_memory && settings().sorted_list;
    // Kettle then matches the keys' serialised bytes.
    const bool is_exact = settings().preserve_memory && !sorted_list;
    Conventions matching = conventions();
    matching.empty_is_null &= !is_exact;
    Indexes keys;
    std::vector<ValueMeta> rules;
    for (const auto& key : settings().keys) {
      keys.push_back(lookup.index_of(key.lookup_field));
      const ValueMeta& field = lookup[keys.back()];
      rules.push_back(is_exact ? ValueMeta{.type = field.type} : sorted_list ? field : hashing_rule(field));
    }
    for (const auto& returned : settings().returned) values_.push_back(lookup.index_of(returned.field));
    lookup_keys_.emplace(lookup, keys, rules, matching);
    main_keys_.emplace(input, main_keys, rules, matching);
    RowMeta fields = fields_at(lookup, values_);
    const bool is_pair =
        keys.size() == 1 && fields.size() == 1 && rules[0].type == Type::Integer && fields[0].type == Type::Integer;
    if (is_exact && settings().integer_pair && !is_pair) {
      fail(ErrorKind::Invalid, "integer_pair needs exactly one Integer key and one Integer value");
    }
    value_layout_ = make_layout(std::move(fields));
  }

  void settle_layout(RowMeta fields, Streams& streams) {
    const std::size_t first = streams.layout()->size();
    for (std::size_t i = first; i < fields.size(); ++i) fields[i].origin = context().name();
    layout_ = output_layout() ? output_layout() : make_layout(std::move(fields));
    if (!output_layout()) streams.announce(layout_);
    for (std::size_t i = first; i < layout_->size(); ++i) {
      defaults_.push_back(default_value(settings().returned[i - first], (*layout_)[i].type, conventions()));
    }
  }

  Batch values_of(const Batch& rows) const {
    if (!lookup_keys_) fail(ErrorKind::Failure, "the rows of step {} have no fields", quote(settings().from.name));
    return {value_layout_, columns_at(rows, values_), rows.rows()};
  }

  /// Calls `act` with the main rows and their keys, up to the first key that does not convert.
  void for_main_rows(Streams& streams, const std::function<void(const Batch&, const Column&)>& act) const {
    while (const std::optional<Batch> rows = streams.take()) {
      if (settings().keys.empty()) fail(ErrorKind::Invalid, "there are no keys to look up");
      RowErrors errors;
      const Column keys = main_keys_->encode(*rows, errors);
      const std::size_t good = errors.empty() ? rows->rows() : errors.first_per_row().front().row;
      if (good > 0) act(rows->slice(0, good), keys.slice(0, good));
      errors.throw_first();
    }
  }

  void answer_by_sorting(LookupTable& table, Streams& streams) {
    SortedLookup sorted(context(), *value_layout_, false);
    table.move_to(sorted);
    while (const std::optional<Batch> rows = streams.info(settings().from).take()) {
      sorted.define(lookup_keys_->encode(*rows), columns_at(*rows, values_));
    }
    for_main_rows(streams, [&](const Batch& rows, const Column& keys) { sorted.ask(rows, keys); });
    sorted.answer([&](const Batch& rows, const std::vector<Column>& values, const Selection& found) {
      write(rows, values, found, streams);
    });
  }

  void write(const Batch& rows, const std::vector<Column>& values, const Selection& found, Output& output) const {
    const bool all_found = std::find(found.begin(), found.end(), no_row) == found.end();
    std::vector<Column> added;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Column column = with_own_text(gather(values[i], found));
      added.push_back(all_found || defaults_[i].is_null() ? column : with_default(column, found, defaults_[i]));
    }
    output.put(rows.extended(layout_, added));
  }

  static Column with_default(const Column& values, const Selection& found, const Value& fallback) {
    const Column one = Column::constant(values.type(), fallback, 1);
    ColumnBuilder result(values.type(), values.size());
    result.share_buffers(values);
    result.share_buffers(one);
    with_cell(values.type(), [&]<class Cell>(Cell) {
      const auto from = values.cells<Cell>();
      const auto to = result.cells<Cell>();
      const Cell standby = one.cells<Cell>()[0];
      for (std::size_t row = 0; row < to.size(); ++row) {
        to[row] = found[row] == no_row ? standby : from[row];
        if (found[row] != no_row && values.is_null(row)) result.set_null(row);
      }
    });
    return result.finish();
  }

  void write_defaults(const Batch& rows, Output& output) const {
    std::vector<Column> added;
    for (const Value& value : defaults_) {
      added.push_back(Column::constant((*layout_)[rows.fields().size() + added.size()].type, value, rows.rows()));
    }
    output.put(rows.extended(layout_, added));
  }

  Indexes values_;
  Layout value_layout_;
  std::optional<KeyEncoder> lookup_keys_;
  std::optional<MainKeys> main_keys_;
  RowMeta found_fields_;
  RowMeta declared_fields_;
  Layout layout_;
  std::vector<Value> defaults_;
};

}

SAMOVAR_STEP("StreamLookup", StreamLookup);

}
