#pragma once

#include <functional>
#include <optional>
#include <string>

#include "samovar/sdk/convert.h"
#include "samovar/sdk/counting.h"
#include "samovar/sdk/file_list.h"
#include "samovar/sdk/step.h"

/// What the steps that handle one file at a time have in common.
namespace samovar {

/// An input field of any type, read as text. Null gives the empty text, and so does a field that was never bound.
class TextField {
 public:
  TextField() = default;
  TextField(const RowMeta& input, const std::string& name, const Conventions& conventions);

  std::string operator()(const Row& row) const { return formatter_ ? formatter_->format(row[index_]) : ""; }
  /// What the text names. Throws a Data error if it is empty.
  FileInfo file(const Row& row, const Files& files) const;
  /// The same, and it must be an existing file.
  FileInfo existing_file(const Row& row, const Files& files) const;

 private:
  std::string name_;
  std::size_t index_ = 0;
  std::optional<Formatter> formatter_;
};

/// A step that acts on each row, and sends the row down the error hop if the outside world refuses.
class RowActionStep : public Step {
 public:
  using Step::Step;
  void run(Streams& streams) override;

 protected:
  /// May add values to the row. Returns whether the row goes on.
  virtual bool act(Row& row) = 0;
  /// The field that the error hop names.
  virtual std::string blamed_field() const { return {}; }
};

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
  TextField name_;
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
