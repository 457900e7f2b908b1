#pragma once

#include <functional>
#include <optional>
#include <string>

#include "samovar/sdk/convert.h"
#include "samovar/sdk/counting.h"
#include "samovar/sdk/file_list.h"
#include "samovar/sdk/row_action.h"

/// What the steps that handle one file at a time have in common.
namespace samovar {

/// Where a reader's files come from: a list, or a field of the incoming rows.
struct FileChoice {
  std::vector<FileSpec> listed;
  bool is_in_field = false;
  std::string field;

  void declare(Options& options, std::string_view flag_tag, std::string_view field_tag);
};

/// Goes through the files of a FileChoice.
class ChosenFiles {
 public:
  /// Gets the incoming row, which is empty for a listed file. Returns whether to go on.
  using Visit = std::function<bool(const Row& row, const FileInfo& file)>;

  ChosenFiles(const FileChoice& choice, StepContext& context) : choice_(choice), context_(context) {}

  /// Finds the listed files.
  FileList& list();
  /// Returns the fields that stay in front of the step's own.
  RowMeta bind(const Binding& binding);
  void visit(Input& input, const Visit& visit);
  /// With `find`, which gives the files that an incoming row with that name stands for.
  void visit(Input& input, const Visit& visit, const std::function<FileList(const Row&, std::string name)>& find);

 private:
  const FileChoice& choice_;
  StepContext& context_;
  std::optional<FileList> list_;
  RowText name_;
};

/// An optional field that a flag turns on.
struct ExtraField {
  bool is_wanted = false;
  VarText name;

  explicit operator bool() const { return is_wanted && !name.empty(); }
  void declare(Options& options, std::string_view flag_tag, std::string_view name_tag, std::string_view content);
};

/// A field that a reader fills from text.
struct ReadField {
  ValueMeta meta{.type = Type::None};
  bool repeats = false;

  void declare(Options& options);
};

void append(Row& row, const Row& more);

}
