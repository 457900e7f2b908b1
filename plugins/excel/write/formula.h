#pragma once

#include <functional>

#include "cell.h"

/// Formulas as text, in Excel's English spelling and without the equals sign.
namespace samovar::excel {

/// One end of a reference. That of whole columns has no row, and that of whole rows no column.
struct Corner {
  std::optional<int> row;
  std::optional<int> column;
  bool fixes_row = false;
  bool fixes_column = false;
};

struct Token {
  enum class Kind { Blank, Number, Text, Word, Reference, Other };

  Kind kind = Kind::Other;
  std::string_view written{};
  std::string text{};             ///< Of a Text, its value; of a Reference, the sheet if it names one.
  std::vector<Corner> corners{};  ///< Of a Reference, one or two.
};

/// Any UTF-8 text has tokens, which spell it when they are put together.
std::vector<Token> tokens_of(std::string_view formula);

/// The formula with its references changed. `change` gets the sheet that one names, or the empty text.
std::string with_references(std::string_view formula,
                            const std::function<void(const std::string& sheet, Corner& corner)>& change);

}
