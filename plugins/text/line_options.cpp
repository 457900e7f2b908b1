#include "line_options.h"

#include "samovar/sdk/field_options.h"

namespace samovar {

void WrittenField::declare(Options& options, const std::string& prefix) {
  declare_field(options, format,
                {prefix + "FIELDNAME", prefix + "TYPE", prefix + "FORMAT", prefix + "LENGTH", prefix + "PRECISION",
                 prefix + "DECIMAL", prefix + "GROUP", prefix + "CURRENCY"});
  options.add("trim_type", format.trim, "Which ends of a String lose their white space.", prefix + "TRIM");
  options.add("nullif", null_text, "The text that stands for null.", prefix + "NULL");
}

void LineOptions::declare_rest(Options& options) {
  options.add("separator", separator, "The text between fields.", "SEPARATOR");
  options.add("enclosure", enclosure, "The text around a value that needs enclosing.", "ENCLOSURE");
  options.add("enclosure_forced", encloses_all, "Whether every value but an empty one is enclosed.", "FORCE_ENCLOSURE");
  options.add("enclosure_fix_disabled", skips_enclosure_fix,
              "Whether a value stays bare even if it holds the separator or the enclosure.", "DISABLE_ENCLOSURE_FIX");
  options.add("file/pad", is_padded, "Cancels the forced enclosure of values; lengths pad either way.",
              "RIGHT_PAD_FIELDS");
  options.add("file/fast_dump", is_fast_dump,
              "Whether values are written as Java shows them, without masks or lengths.", "FAST_DATA_DUMP");
  options.add("encoding", encoding, "The character encoding, if not the default one.", "ENCODING");
  options.add("header", has_header, "Whether the field names come first.", "HEADER");
  options.add("footer", has_footer, "Whether the field names come last.", "FOOTER");
  options.add("endedLine", ending_line, "A text that follows everything else.", "ADD_ENDING_LINE");
  options.add("file/splitevery", split_every, "The number of lines in each part, with header and footer.",
              "SPLIT_EVERY");
  options.add("file/append", appends, "Whether the lines are added to those that exist, with no second header.",
              "APPEND");
}

}
