#include "text_file_input/settings.h"

#include "reader/reader_step.h"

namespace samovar::text {

void InputField::declare(Options& options) {
  declare_text_field(options, meta);
  options.add("position", position, "Where the field starts in a fixed line, from 0.", "FIELD_POSITION");
  options.add("nullif", empties.null_if, "A text that means null, in any case.", "FIELD_NULL_STRING");
  options.add("ifnull", empties.if_null, "The text that replaces an empty or null one.", "FIELD_IF_NULL");
  options.add("repeat", repeats, "Replaces null by the last value that was not; a String of blanks is not null.",
              "FIELD_REPEAT");
  bool unused = false;
  options.add("ignore", unused, "Has no effect.", "FIELD_IGNORE");
}

void LineFilter::declare(Options& options, bool is_injectable) {
  const auto key = [&](Options::Key name) { return is_injectable ? name : Options::Key(); };
  options.add("filter_string", text, "The text to look for, plain or after \"Base64: \".", key("FILTER_STRING"));
  options.add("filter_position", position, "Where the text must be, in any case; -1 for anywhere, in the same case.",
              key("FILTER_POSITION"));
  options.add("filter_is_last_line", is_last_line, "A line that the filter drops ends the file.",
              key("FILTER_LAST_LINE"));
  options.add("filter_is_positive", is_positive, "Keeps only lines that match; else drops those.",
              key("FILTER_POSITIVE"));
}

void LineLayout::declare(Options& options) {
  options.add("header", has_header, "Each file, or each page, starts with header lines.", "HEADER_PRESENT");
  options.add("nr_headerlines", header_lines, "How many header lines there are.", "NR_HEADER_LINES");
  options.add("footer", has_footer, "Each file, or each page, ends with footer lines.", "HAS_FOOTER");
  options.add("nr_footerlines", footer_lines, "How many footer lines there are.", "NR_FOOTER_LINES");
  options.add("line_wrapped", is_wrapped, "A row takes several lines, which are joined.", "HAS_WRAPPED_LINES");
  options.add("nr_wraps", wraps, "How many lines follow a row's first.", "NR_WRAPS");
  options.add("layout_paged", is_paged, "The file is a printout with pages.", "HAS_PAGED_LAYOUT");
  options.add("nr_lines_per_page", page_rows, "How many rows a page has.", "NR_LINES_PER_PAGE");
  options.add("nr_lines_doc_header", document_header_lines, "How many lines precede the first page.",
              "NR_DOC_HEADER_LINES");
  options.list("filters/filter", filters, "Texts by which lines are dropped or kept.");
  options.add("filter", has_single_filter, "If set, the next four options are the only filter, as old files save it.");
  single_filter.declare(options, false);
}

void ErrorHandling::declare(Options& options) {
  options.add("error_ignored", ignores_errors, "A bad value becomes null, and a missing file is passed over.",
              "IGNORE_ERRORS");
  options.add("skip_bad_files", skips_bad_files, "If errors are ignored, passes over files that cannot be opened.",
              "SKIP_BAD_FILES");
  options.add("error_line_skipped", skips_bad_lines, "If errors are ignored, drops rows with bad values.",
              "ERROR_LINES_SKIPPED");
  options.add("file_error_field", file_field, "The error hop's field for a bad file's name.", "FILE_ERROR_FIELD");
  options.add("file_error_message_field", file_message_field, "The error hop's field for what is wrong with the file.",
              "FILE_ERROR_MESSAGE_FIELD");
  options.add("error_count_field", count_field, "Adds the number of a row's ignored errors.", "ERROR_COUNT_FIELD");
  options.add("error_fields_field", fields_field, "Adds the names of the fields with ignored errors, joined by tabs.",
              "ERROR_FIELDS_FIELD");
  options.add("error_text_field", text_field, "Adds the messages of a row's ignored errors.", "ERROR_TEXT_FIELD");
  notes.declare(options);
}

void TextInputSettings::declare(Options& options) {
  declare_file_list(options, files);
  options.add("accept_filenames", accepts_names, "Incoming rows name the files, or folders of them.",
              "ACCEPT_FILE_NAMES");
  options.add("accept_field", name_field, "The incoming field with the names.", "ACCEPT_FILE_FIELD");
  options.add("accept_stepname", name_step, "The step that sends the names.", "ACCEPT_FILE_STEP");
  options.add("passing_through_fields", passes_fields, "Keeps the incoming fields in front.", "PASS_THROUGH_FIELDS");
  options.add("add_to_result_filenames", adds_result_files, "Adds the files to the result.", "ADD_FILES_TO_RESULT");
  options.add("file/zipped", is_zipped, "Makes Zip the default compression, as old files save it.");
  if (is_zipped) compression = Compression::Zip;
  options.choice("file/compression", compression, std::span<const Choice<Compression>>(compression_choices),
                 "How the files are compressed.", "COMPRESSION_TYPE");
  options.add("encoding", encoding, "The encoding of a file without a byte-order mark.", "ENCODING");

  options.add("file/type", file_type, "CSV for delimited fields, or Fixed.", "FILE_TYPE");
  options.add("separator", separator, "The text between two fields.", "SEPARATOR");
  options.add("enclosure", enclosure, "The text around a field that holds separators or line breaks.", "ENCLOSURE");
  options.add("escapechar", escape, "Makes data of the separator, enclosure or escape after it.", "ESCAPE_CHAR");
  options.add("enclosure_breaks", enclosure_breaks, "Has no effect: enclosed line breaks are always data.",
              "BREAK_IN_ENCLOSURE");
  options.add("format", format, "DOS needs CR LF, Unix ends a line at each CR and LF, and mixed takes all three.",
              "FILE_FORMAT");
  options.add("length", length_unit, "Whether fixed positions count Characters or Bytes.", "LENGTH");
  options.add("noempty", skips_empty_lines, "Drops empty lines.", "NO_EMPTY_LINES");
  layout.declare(options);
  options.add("limit", limit, "Stops after this many lines, header lines included; 0 for no limit.", "ROW_LIMIT");

  options.list("fields/field", fields, "The fields to read, in the order of the columns.");
  options.add("date_format_lenient", lenient_dates, "Reads 32 January as 1 February.", "DATE_FORMAT_LENIENT");
  options.add("date_format_locale", date_locale, "The locale of month and day names.", "DATE_FORMAT_LOCALE");
  options.add("include", adds_filename, "Adds the file's path.", "INCLUDE_FILENAME");
  options.add("include_field", filename_field, "The name of that field.", "FILENAME_FIELD");
  options.add("rownum", adds_row_number, "Adds the row's number.", "INCLUDE_ROW_NUMBER");
  options.add("rownum_field", row_number_field, "The name of that field.", "ROW_NUMBER_FIELD");
  options.add("rownumByFile", numbers_by_file, "Numbers the rows of each file from 1.", "ROW_NUMBER_BY_FILE");
  file_fields.declare(options);
  errors.declare(options);
}

}
