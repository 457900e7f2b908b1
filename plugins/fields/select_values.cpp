#include <algorithm>
#include <set>

#include "samovar/expr/unicode.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/step.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

/// What the select and meta-data tabs share.
struct Reshape {
  static constexpr int unchanged = -2;

  std::string name;
  std::string rename;
  int length = unchanged;
  int precision = unchanged;

  void declare(Options& options, const std::string& key = "FIELD") {
    options.add("name", name, "The field.", key + "_NAME");
    options.add("rename", rename, "Its new name.", key + "_RENAME");
    options.add("length", length, "Its new length; -2 leaves it.", key + "_LENGTH");
    options.add("precision", precision, "Its new precision; -2 leaves it.", key + "_PRECISION");
  }

  void apply(ValueMeta& field) const {
    const bool renames = !rename.empty() && rename != field.name;
    if (renames || length != unchanged || precision != unchanged) field.origin.clear();
    if (renames) field.name = rename;
    if (length != unchanged) field.length = length;
    if (precision != unchanged) field.precision = precision;
  }
};

struct MetaChange {
  Reshape shape;
  ValueMeta format{.type = Type::None};
  std::string storage;

  void declare(Options& options) {
    shape.declare(options, "META");
    options.add("type", format.type, "The type to convert to.", "META_TYPE");
    options.add("storage_type", storage, "\"normal\" converts a lazily read field now.", "META_STORAGE_TYPE");
    options.add("conversion_mask", format.mask, "The mask, for the conversion and after it.", "META_CONVERSION_MASK");
    options.add("date_format_lenient", format.lenient_date, "Let dates such as 31 April roll over.",
                "META_DATE_FORMAT_LENIENT");
    options.add("date_format_locale", format.date_locale, "The locale of month and day names.",
                "META_DATE_FORMAT_LOCALE");
    options.add("date_format_timezone", format.date_zone, "The time zone of dates as text.",
                "META_DATE_FORMAT_TIMEZONE");
    options.add("lenient_string_to_number", format.lenient_number, "Ignore the text that follows a number.",
                "META_LENIENT_STRING_TO_NUMBER");
    options.add("encoding", format.encoding, "The encoding between String and Binary.", "META_ENCODING");
    options.add("decimal_symbol", format.decimal_symbol, "The decimal symbol.", "META_DECIMAL");
    options.add("grouping_symbol", format.grouping_symbol, "The grouping symbol.", "META_GROUPING");
    options.add("currency_symbol", format.currency_symbol, "The currency symbol.", "META_CURRENCY");
  }

  void apply_format(ValueMeta& field) const {
    for (const auto part : {&ValueMeta::mask, &ValueMeta::encoding, &ValueMeta::decimal_symbol,
                            &ValueMeta::grouping_symbol, &ValueMeta::currency_symbol}) {
      if ((format.*part).empty()) continue;
      field.*part = format.*part;
      field.origin.clear();
    }
    if (!storage.empty()) field.origin.clear();
    field.lenient_date = format.lenient_date;
    field.lenient_number = format.lenient_number;
    field.date_locale = format.date_locale;
    field.date_zone = format.date_zone;
  }
};

struct SelectValuesSettings {
  std::vector<Reshape> selected;
  bool keep_others = false;
  std::vector<std::string> removed;
  std::vector<MetaChange> changes;

  void declare(Options& options) {
    options.list("fields/field", selected, "The fields to keep, in their new order.");
    options.add("fields/select_unspecified", keep_others, "Keep the other fields too, ordered by name.",
                "SELECT_UNSPECIFIED");
    options.list("fields/remove", "name", removed, "A field to remove, after selecting.", "REMOVE_NAME");
    options.list("fields/meta", changes, "Changes of type and format, made last.");
  }
};

void require_once(std::set<std::string>& seen, const std::string& name) {
  if (!seen.insert(name).second) fail(ErrorKind::Invalid, "field {} is listed twice", quote(name));
}

/// What a field keeps of itself under another type.
ValueMeta retyped(ValueMeta field, Type type, const Conventions& conventions) {
  if (conventions.variables.is_on("KETTLE_COMPATIBILITY_SELECT_VALUES_TYPE_CHANGE_USES_TYPE_DEFAULTS")) {
    return {.name = field.name, .type = type, .mask = is_numeric(type) ? default_mask(type, conventions) : ""};
  }
  if (field.type == Type::Integer || field.type == Type::Binary) field.precision = 0;
  if (field.type == Type::String || field.type == Type::Boolean) field.precision = -1;
  field.type = type;
  field.currency_symbol.clear();
  field.pad_output = false;
  field.ordering.descending = false;
  return field;
}

class SelectValues : public WithSettings<SelectValuesSettings, BatchStep> {
 public:
  static constexpr StepTraits traits{
      .title = "Select values",
      .summary = "Selects, renames and removes fields, and changes their type and format.",
      .error_code = "SELECT001"};

  SelectValues(const Settings& settings, StepContext& context) : WithSettings(settings, context) {
    if (settings.selected.empty() && settings.removed.empty() && settings.changes.empty()) {
      fail(ErrorKind::Invalid, "there is no field to select, remove or change");
    }
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta fields = select(binding.input());
    for (const std::string& name : settings().removed) {
      const std::size_t index = fields.index_of(name);
      fields.remove(index);
      sources_.erase(sources_.begin() + static_cast<std::ptrdiff_t>(index));
    }
    return change(fields);
  }

  Batch transform(const Batch& input, RowErrors& errors) override {
    std::vector<Column> columns;
    columns.reserve(sources_.size());
    for (const std::size_t source : sources_) columns.push_back(input.column(source));
    for (const Conversion& conversion : conversions_) {
      const std::size_t earlier = errors.list().size();
      Column& column = columns[conversion.index];
      column = conversion.converter ? conversion.converter->convert(column, errors) : column.resolve(errors);
      for (RowError& error : std::span(errors.list()).subspan(earlier)) {
        error.field = (*output_layout())[conversion.index].name;
      }
    }
    return {output_layout(), std::move(columns), input.rows()};
  }

 private:
  struct Conversion {
    std::size_t index;
    std::optional<Converter> converter;  ///< Without one, a lazy column is only resolved.
  };

  RowMeta select(const RowMeta& input) {
    std::vector<std::size_t> others;
    for (std::size_t index = 0; index < input.size(); ++index) others.push_back(index);
    if (settings().selected.empty()) {
      sources_ = others;
      return input;
    }
    RowMeta fields;
    std::set<std::string> seen;
    for (const Reshape& shape : settings().selected) {
      require_once(seen, shape.rename.empty() ? shape.name : shape.rename);
      ValueMeta field = input[sources_.emplace_back(input.index_of(shape.name))];
      std::erase(others, sources_.back());
      shape.apply(field);
      fields.add(std::move(field));
    }
    if (!settings().keep_others) return fields;
    std::stable_sort(others.begin(), others.end(),
                     [&](std::size_t a, std::size_t b) { return to_utf16(input[a].name) < to_utf16(input[b].name); });
    for (const std::size_t index : others) fields.add(input[sources_.emplace_back(index)]);
    return fields;
  }

  RowMeta change(const RowMeta& input) {
    // Each change says whether it is lenient, whatever the run's default.
    Conventions strict = conventions();
    strict.variables.unset("KETTLE_LENIENT_STRING_TO_NUMBER_CONVERSION");
    RowMeta fields = input;
    std::set<std::string> seen;
    for (const MetaChange& change : settings().changes) {
      require_once(seen, change.shape.name);
      const std::size_t index = input.index_of(change.shape.name);
      ValueMeta field = input[index];
      if (const Type type = change.format.type; type != Type::None && type != field.type) {
        ValueMeta from = field;
        change.apply_format(from);
        conversions_.push_back({index, Converter(from, type, strict)});
        field = retyped(field, type, strict);
      } else if (equals_ignoring_case(change.storage, "normal")) {
        conversions_.push_back({index, std::nullopt});
      }
      change.shape.apply(field);
      change.apply_format(field);
      fields.remove(index);
      fields.insert(index, std::move(field));
    }
    return fields;
  }

  std::vector<std::size_t> sources_;
  std::vector<Conversion> conversions_;
};

}
}

SAMOVAR_STEP("SelectValues", samovar::SelectValues);
