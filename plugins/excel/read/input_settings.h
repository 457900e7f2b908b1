#pragma once

#include "samovar/sdk/error_notes.h"
#include "samovar/sdk/field_options.h"
#include "samovar/sdk/file_list.h"

namespace samovar::excel {

struct InputField {
  ValueMeta meta;
  bool repeats = false;

  void declare(Options& options) {
    declare_field(options, meta, {"NAME", "TYPE", "FORMAT", "LENGTH", "PRECISION", "DECIMAL", "GROUP", "CURRENCY"});
    options.add("trim_type", meta.trim, "Which ends of a text cell lose their white space.", "TRIM_TYPE");
    options.add("repeat", repeats, "Whether an empty value is replaced by that of the row before.", "REPEAT");
    if (meta.type == Type::None) meta.type = Type::String;
  }
};

struct InputSheet {
  std::string name;
  int start_row = 0;
  int start_column = 0;

  void declare(Options& options) {
    options.add("name", name, "The sheet's name; a single empty one stands for all sheets.", "SHEET_NAME");
    options.add("startrow", start_row, "The first row, which may be the header, counted from 0.", "SHEET_START_ROW");
    options.add("startcol", start_column, "The column of the first field, counted from 0.", "SHEET_START_COL");
  }
};

struct InputSettings {
  std::vector<FileSpec> files;
  bool accepts_names = false;
  std::string name_field;
  std::string name_step;
  bool adds_result_files = true;
  std::string engine = "JXL";
  VarText encoding;

  std::vector<InputSheet> sheets;
  std::vector<InputField> fields;
  bool has_header = false;
  std::optional<bool> drops_empty_rows;
  bool stops_at_empty_row = false;
  std::int64_t limit = 0;

  std::string file_field;
  std::string sheet_field;
  std::string sheet_row_field;
  std::string row_number_field;
  FileFields file_fields;

  bool is_strict = false;
  bool ignores_errors = false;
  bool skips_bad_rows = false;
  ErrorNotes::Places notes;

  void declare(Options& options) {
    declare_file_list(options, files);
    options.add("accept_filenames", accepts_names, "Whether incoming rows name the files, in place of the list.");
    options.add("accept_field", name_field, "The incoming field with the names.");
    options.add("accept_stepname", name_step, "The step that sends the names.");
    options.add("add_to_result_filenames", adds_result_files, "Whether the files are added to the result.");
    options.add("spreadsheet_type", engine, "JXL reads only xls; under any other type the content tells the format.",
                "SPREADSHEET_TYPE");
    options.add("encoding", encoding, "The encoding of an Excel 95 file, if not the one that it states.");

    options.list("sheets/sheet", sheets, "The sheets to read, in this order; all if there are none.");
    options.list("fields/field", fields, "The fields, one for each column from the start column on.");
    options.add("header", has_header, "Whether each sheet's first row holds titles.");
    options.add("noempty", drops_empty_rows, "Whether empty rows are dropped; if absent, this and stoponempty are on.");
    options.add("stoponempty", stops_at_empty_row, "Whether a sheet ends at its first empty row.");
    if (!drops_empty_rows) drops_empty_rows = stops_at_empty_row = true;
    options.add("limit", limit, "The most rows to give, or 0 for all.");

    options.add("filefield", file_field, "A field for the file's path.");
    options.add("sheetfield", sheet_field, "A field for the sheet's name.");
    options.add("sheetrownumfield", sheet_row_field, "A field for the row's number in its sheet, from 1.");
    options.add("rownumfield", row_number_field, "A field for the row's number in the output, from 1.");
    file_fields.declare(options);

    options.add("strict_types", is_strict, "Whether a cell of another kind than its field is an error.");
    options.add("error_ignored", ignores_errors, "Whether a bad cell is null and a missing file is passed over.");
    options.add("error_line_skipped", skips_bad_rows, "Whether a row with an ignored error is dropped.");
    notes.declare(options);
  }
};

}
