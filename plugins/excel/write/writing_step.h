#pragma once

#include "samovar/sdk/file_list.h"
#include "samovar/sdk/step.h"
#include "write/table.h"

namespace samovar::excel {

/// Declares an option that Kettle saves and injects, but that changes no workbook.
inline void declare_idle(Options& options, std::string_view path, Options::Key key) {
  std::string unused;
  options.add(path, unused, "Has no effect.", key);
}

/// The options that both writers save under the same tags.
struct WritingOptions {
  VarText name;
  OutputNaming naming;
  int split_every = 0;
  bool waits_for_rows = false;
  bool creates_folder = false;
  bool adds_to_result = true;
  VarText sheet{"Sheet1"};
  bool has_header = false;
  bool has_footer = false;
  bool fits_columns = false;
  bool protects = false;
  VarText password;
  bool uses_template = false;
  VarText template_file;

  void declare(Options& options);
};

/// Collects the rows of each file, and writes its workbook when they are complete.
class WritingStep : public Step {
 public:
  std::optional<RowMeta> bind(Binding& binding) override;
  void run(Streams& streams) override;
  void close() override;

 protected:
  struct Habits {
    bool reuses_file = false;
    bool splits = true;
    bool writes_booleans_as_text = false;
  };
  enum class Origin { Blank, Template, Existing };
  struct Placed {
    std::size_t sheet;
    Block block;
  };

  WritingStep(StepContext& context, const WritingOptions& options, std::vector<OutputField> fields, Habits habits);

  /// Finds or makes the sheet, and places the table's block in it.
  virtual Placed place(Editor& editor, Origin origin, Table& table) = 0;

  Format format() const { return format_; }
  /// Throws unless a sheet may have that name.
  static void check_sheet_name(const std::string& name);

 private:
  std::string next_path() const;
  std::unique_ptr<Editor> open_editor(const std::string& path) const;
  void check_size(std::int64_t rows, int columns) const;
  void write_file();

  const WritingOptions& options_;
  Habits habits_;
  OutputNamer namer_;
  Format format_;
  Table table_;
  std::int64_t files_written_ = 0;
};

}
