#pragma once

#include "file_steps.h"

namespace samovar {

struct ListingOptions {
  FileChoice files;
  ExtraField row_number;
  std::int64_t limit = 0;

  void declare(Options& options, std::string_view flag_tag, std::string_view field_tag) {
    files.declare(options, flag_tag, field_tag);
    row_number.declare(options, "rownum", "rownum_field", "the row's number");
    options.add("limit", limit, "If above 0, one row fewer than this is given, but at least one.");
  }
  void search_as(FileSpec::Kinds kinds) {
    for (FileSpec& spec : files.listed) spec.kinds = kinds;
  }
};

/// A step that gives a row for each file or folder found. Its settings hold ListingOptions as `listing`.
template <class StepSettings>
class ListingStep : public WithSettings<StepSettings> {
 public:
  ListingStep(const StepSettings& settings, StepContext& context)
      : WithSettings<StepSettings>(settings, context), options_(settings.listing), files_(options_.files, context) {}

  std::optional<RowMeta> bind(Binding& binding) override {
    RowMeta output = files_.bind(binding);
    for (ValueMeta& field : own_fields()) output.add(std::move(field));
    if (options_.row_number)
      output.add(counter_field(this->context().expand(options_.row_number.name), this->conventions()));
    return output;
  }

  void run(Streams& streams) override {
    std::int64_t number = 1;
    const auto visit = [&](Row row, const FileInfo& file) {
      const Row values = describe(file);
      if (values.empty()) return true;
      append(row, values);
      if (options_.row_number) row.emplace_back(number);
      streams.put_row(row);
      // Kettle stops one row early (get-file-names-sub-folders-and-types).
      return ++number < options_.limit || options_.limit <= 0;
    };
    files_.visit(streams, visit, [&](const Row& row, std::string name) {
      return list_files({search_for(row, std::move(name))}, this->context());
    });
  }

 protected:
  virtual std::vector<ValueMeta> own_fields() const = 0;
  virtual FileSpec search_for(const Row& row, std::string name) const = 0;
  /// No values leave the file out.
  virtual Row describe(const FileInfo& file) = 0;

  ChosenFiles& files() { return files_; }

 private:
  const ListingOptions& options_;
  ChosenFiles files_;
};

}
