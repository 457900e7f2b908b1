#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "samovar/sdk/compression.h"
#include "samovar/sdk/convert.h"
#include "samovar/sdk/error_notes.h"
#include "samovar/sdk/file_list.h"

namespace samovar::text {

struct InputField {
  ValueMeta meta;
  int position = -1;
  EmptyRules empties;
  bool repeats = false;

  void declare(Options& options);
};

struct LineFilter {
  VarText text;
  int position = -1;
  bool is_last_line = false;
  bool is_positive = false;

  void declare(Options& options, bool is_injectable = true);
};

/// Which lines are rows.
struct LineLayout {
  bool has_header = false;
  int header_lines = 1;
  bool has_footer = false;
  int footer_lines = 1;
  bool is_wrapped = false;
  int wraps = 1;
  bool is_paged = false;
  int page_rows = 1;
  int document_header_lines = 1;
  std::vector<LineFilter> filters;
  /// Kettle 2 saved one filter, among the step's own tags.
  std::string has_single_filter;
  LineFilter single_filter;

  void declare(Options& options);
};

struct ErrorHandling {
  bool ignores_errors = false;
  bool skips_bad_files = false;
  bool skips_bad_lines = false;
  VarText file_field;
  VarText file_message_field;
  std::string count_field;
  std::string fields_field;
  std::string text_field;
  ErrorNotes::Places notes;

  void declare(Options& options);
};

struct TextInputSettings {
  std::vector<FileSpec> files;
  bool accepts_names = false;
  std::string name_field;
  std::string name_step;
  bool passes_fields = false;
  bool adds_result_files = true;
  Compression compression = Compression::None;
  bool is_zipped = false;
  VarText encoding;

  std::string file_type = "CSV";
  VarText separator;
  VarText enclosure;
  VarText escape;
  bool enclosure_breaks = false;
  std::string format;
  std::string length_unit = "Characters";
  bool skips_empty_lines = true;
  LineLayout layout;
  std::int64_t limit = 0;

  std::vector<InputField> fields;
  bool lenient_dates = true;
  std::string date_locale;
  bool adds_filename = false;
  std::string filename_field;
  bool adds_row_number = false;
  std::string row_number_field;
  bool numbers_by_file = false;
  FileFields file_fields;
  ErrorHandling errors;

  void declare(Options& options);
};

}
