#pragma once

#include <string>
#include <vector>

#include "samovar/sdk/options.h"

namespace samovar {

/// A line of the field list of a step that writes text.
struct WrittenField {
  ValueMeta format;  ///< Its type is ignored.
  std::string null_text;

  /// `prefix` starts the injection keys.
  void declare(Options& options, const std::string& prefix);
};

/// The options that Text file output and Concat fields share: how rows become lines, and the lines around them.
struct LineOptions {
  VarText separator;
  VarText enclosure;
  bool encloses_all = false;
  bool skips_enclosure_fix = true;
  bool is_padded = false;
  bool is_fast_dump = false;
  std::string encoding;
  std::vector<WrittenField> fields;

  bool has_header = false;
  bool has_footer = false;
  VarText ending_line;
  VarText split_every;
  bool appends = false;

  /// `KeyPrefix` starts the injection keys of the field list, in which the two steps differ.
  template <const char* KeyPrefix>
  void declare(Options& options) {
    struct Keyed : WrittenField {
      void declare(Options& item) { WrittenField::declare(item, KeyPrefix); }
    };
    std::vector<Keyed> listed;
    options.list("fields/field", listed, "The fields to write, in order; all of them if none is listed.");
    fields.assign(listed.begin(), listed.end());
    declare_rest(options);
  }

 private:
  void declare_rest(Options& options);
};

}
