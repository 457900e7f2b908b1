#pragma once

#include "keyed/dimension_settings.h"
#include "samovar/sdk/convert.h"

namespace samovar::database {

/// Plans the changes that keep a slowly changing dimension's versions in step with the rows.
class DimensionVersions {
 public:
  /// `fields` are the input's and then the row's date. Nothing is sent to the server before the first plan.
  DimensionVersions(const DimensionSettings& settings, const RowMeta& fields, TechnicalKeys& new_keys,
                    StepContext& context);

  /// The input's fields that it reads.
  const std::vector<std::size_t>& used_fields() const { return used_fields_; }
  void open(Connection& connection, const std::string& table);
  bool is_open() const { return target_.has_value(); }
  Plan plan(const Batch& rows);
  void assign_keys(Plan& plan) { new_keys_.assign(plan, field(technical_key)); }

 private:
  /// The fields that follow the input's.
  enum Extra : std::size_t { date, technical_key, version, old_version, from, to, old_to, now, yes, no };
  std::size_t field(Extra extra) const { return input_size_ + extra; }

  void bind_changes(const RowMeta& fields);
  std::pair<Column, Column> boundaries(const Batch& rows, const Matches& matches, const Column& time) const;
  Batch with_extras(const Batch& rows, const Matches& matches) const;

  const DimensionSettings& settings_;
  TechnicalKeys& new_keys_;
  StepContext& context_;
  std::size_t input_size_;
  std::vector<std::size_t> used_fields_;
  std::optional<std::pair<std::size_t, Converter>> start_field_;
  Value earliest_;
  Value latest_;
  std::vector<Assignment> compared_;
  std::vector<std::uint8_t> effects_;  ///< For each compared field, the changes that a difference calls for.
  TargetSpec spec_;
  std::optional<ChangeTest> test_;
  std::optional<Target> target_;
};

}
