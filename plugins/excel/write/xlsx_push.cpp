#include "write/xlsx_push.h"

#include <algorithm>
#include <cstring>

#include "samovar/sdk/strings.h"
#include "write/formula.h"

namespace samovar::excel {
namespace {

bool holds_formula(Node element) {
  const std::string_view name = local_name(element.name());
  return name == "f" || name.starts_with("formula") || name == "sqref" || name == "definedName";
}

}

std::string ReferenceMover::moved(std::string_view formula) const {
  return with_references(formula, [&](const std::string& sheet, Corner& corner) {
    if (!corner.row || !(sheet.empty() ? is_own_part_ : equals_ignoring_case(sheet, sheet_))) return;
    corner.row = std::min(block_.moved(*corner.row), max_rows - 1);
  });
}

bool ReferenceMover::names_sheet(Node root) const {
  const auto is_to_sheet = [&](const Token& token) {
    return token.kind == Token::Kind::Reference && equals_ignoring_case(token.text, sheet_);
  };
  const auto refers = [&](Node element) {
    if (!holds_formula(element) || std::strchr(element.child_value(), '!') == nullptr) return false;
    const std::vector<Token> tokens = tokens_of(element.child_value());
    return std::any_of(tokens.begin(), tokens.end(), is_to_sheet);
  };
  return !root.find_node(refers).empty();
}

std::string ReferenceMover::single_formula(Node formula, Place place) {
  const std::string_view kind = formula.attribute("t").value();
  if (kind == "dataTable") refuse_push("data tables");
  if (kind != "shared") return formula.child_value();
  const auto& first = shared_.try_emplace(formula.attribute("si").as_int(), place, formula.child_value()).first->second;
  for (const char* name : {"t", "si", "ref"}) formula.remove_attribute(name);
  return with_references(first.second, [&](const std::string& /*sheet*/, Corner& corner) {
    if (corner.row && !corner.fixes_row) *corner.row += place.row - first.first.row;
    if (corner.column && !corner.fixes_column) *corner.column += place.column - first.first.column;
  });
}

void ReferenceMover::move_row(Node row, int index) {
  int column = -1;
  for (const Node cell : row) {
    if (local_name(cell.name()) != "c") continue;
    column = column_index(cell, column);
    const Node formula = child(cell, "f");
    if (formula.empty()) continue;
    formula.text() = moved(single_formula(formula, {index, column})).c_str();
    if (auto array = formula.attribute("ref")) array = moved(array.value()).c_str();
  }
}

void ReferenceMover::move_ranges(Node root) const {
  root.find_node([&](Node element) {
    if (local_name(element.name()) == "selection" || local_name(element.parent().name()) == "c") return false;
    for (const char* name : {"ref", "sqref", "location"}) {
      if (auto ranges = element.attribute(name)) ranges = moved(ranges.value()).c_str();
    }
    if (holds_formula(element) && *element.child_value() != '\0') element.text() = moved(element.child_value()).c_str();
    return false;
  });
}

}
