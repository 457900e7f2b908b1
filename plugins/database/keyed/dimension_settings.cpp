#include "keyed/dimension_settings.h"

#include <array>

#include "samovar/sdk/strings.h"

namespace samovar::database {

void DimensionSettings::Attribute::declare(Options& options) {
  Key::declare(options, "STREAM_FIELDNAME", "DATABASE_FIELDNAME");
  options.add("return_type", return_type, "Has no effect: a returned field has the type of its column.",
              "TYPE_OF_RETURN_FIELD");
  options.add(
      "update", role_text,
      "When updating: Insert, Update, Punch through, DateInsertedOrUpdated, DateInserted, DateUpdated or LastVersion.",
      "UPDATE_TYPE");
}

/// Any other text, such as the type name that a lookup saves here, means Insert.
DimensionSettings::Role DimensionSettings::Attribute::role() const {
  constexpr auto roles = std::to_array<Choice<Role>>({{"Update", Role::Overwrite},
                                                      {"Punch through", Role::PunchThrough},
                                                      {"Y", Role::PunchThrough},
                                                      {"DateInsertedOrUpdated", Role::TimeWritten},
                                                      {"Date of last insert or update", Role::TimeWritten},
                                                      {"DateInserted", Role::TimeInserted},
                                                      {"Date of last insert", Role::TimeInserted},
                                                      {"DateUpdated", Role::TimeUpdated},
                                                      {"Date of last update", Role::TimeUpdated},
                                                      {"LastVersion", Role::LastVersion},
                                                      {"Last version", Role::LastVersion}});
  const std::string_view text = std::string_view(role_text).substr(0, role_text.find(" (without"));
  for (const Choice<Role>& choice : roles) {
    if (equals_ignoring_case(choice.code, text)) return choice.value;
  }
  return Role::NewVersion;
}

void DimensionSettings::declare(Options& options) {
  DimensionOptions::declare(options, {"CONNECTION_NAME", "TARGET_SCHEMA", "TARGET_TABLE", "TECHNICAL_KEY_SEQUENCE"});
  options.add("update", update, "Whether the dimension is maintained, and not only looked up in.", "UPDATE_DIMENSION");
  options.list("fields/key", keys, "The natural key.");
  options.list("fields/field", attributes, "The columns to maintain, or in a lookup those to return.");
  options.add("fields/date/name", date_field, "The field with the date that a row is about, if not the run's start.",
              "STREAM_DATE_FIELD");
  options.add("fields/date/from", from_column, "The column with a version's first moment.", "DATE_RANGE_START_FIELD");
  options.add("fields/date/to", to_column, "The column with the moment after its last.", "DATE_RANGE_END_FIELD");
  options.add("fields/return/rename", key_name, "The name of the new field with the technical key.",
              "TECHNICAL_KEY_NEW_NAME");
  options.add("fields/return/version", version_column, "The column with a version's number.", "VERSION_FIELD");
  options.add("min_year", min_year, "The year in which a first version starts.", "MIN_YEAR");
  options.add("max_year", max_year, "The year with which a last version ends.", "MAX_YEAR");
  options.add("cache_size", cache_size,
              "How many results a lookup remembers; 0 leaves it to the memory budget, and -1 is none.", "CACHE_SIZE");
  options.add("preload_cache", preload, "Whether a lookup loads the whole table, and compares its keys exactly.",
              "PRELOAD_CACHE");
  options.add("use_start_date_alternative", use_other_start, "Whether versions start at another date.",
              "USE_ALTERNATIVE_START_DATE");
  options.choice("start_date_alternative", other_start,
                 {{"none", Start::Usual},
                  {"sysdate", Start::RowDate},
                  {"trans_start", Start::RunStart},
                  {"null", Start::Null},
                  {"column_value", Start::Field}},
                 "That other date.", "ALTERNATIVE_START_OPTION");
  options.add("start_date_field_name", start_field, "The field that holds it, for column_value.",
              "ALTERNATIVE_START_COLUMN");
}

std::vector<Condition> DimensionSettings::version_keys(const RowMeta& input, std::size_t date) const {
  std::vector<Condition> conditions = bind_keys(keys, input);
  const bool may_be_null = start() == Start::Null || other_start == Start::Field;
  conditions.push_back({from_column, may_be_null ? Comparison::AtMostOrNull : Comparison::AtMost, {date}});
  conditions.push_back({to_column, Comparison::Greater, {date}});
  return conditions;
}

}
