#pragma once

#include <string>
#include <string_view>

#include "samovar/column.h"

/// Other spellings of the values of String columns. Null stays null.
namespace SAMOVAR_API samovar {

/// Both write each non-ASCII UTF-16 unit as an entity.
Column escape_xml(const Column& texts);
Column escape_html(const Column& texts);
/// What is not a known entity stays as it is.
Column unescape_xml(const Column& texts);
Column unescape_html(const Column& texts);
/// Doubles single quotes.
Column escape_sql(const Column& texts);
/// A "]]>" in a text is split over two sections, so that it stays text. An empty text is wrapped only if asked.
Column wrap_in_cdata(const Column& texts, bool even_empty = true);

/// How many hex digits stand for one UTF-16 unit. Two keep only its low byte.
enum class HexWidth { Byte = 2, Character = 4 };
/// In capitals.
Column hex_encode(const Column& texts, HexWidth width);
/// Missing digits count as leading zeros. A text with another character becomes null and is reported under `field`.
Column hex_decode(const Column& texts, HexWidth width, const std::string& field, RowErrors& errors);

/// Whether the bytes are an XML document. Nothing that it refers to is read.
bool is_well_formed_xml(std::string_view bytes);
/// A Boolean column, false for null.
Column is_well_formed_xml(const Column& texts);

}
