#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "samovar/sdk/encoding.h"
#include "samovar/sdk/options.h"

/// What the steps that write XML text have in common.
namespace samovar::xml {

/// Kettle has two XML writers, which spell a few characters differently.
enum class Style { Stream, Tree };

/// Turns users' text into XML text for an encoding: what that lacks becomes a character reference.
class Escaper {
 public:
  Escaper(Style style, std::string_view encoding) : style_(style), charset_(encoding) {}

  const Charset& charset() const { return charset_; }
  /// Both throw a Data error that names the field for a control character, which XML cannot hold.
  void append_text(std::string& out, std::string_view text, std::string_view field) { append(out, text, false, field); }
  /// With the blank before it.
  void append_attribute(std::string& out, std::string_view name, std::string_view value, std::string_view field);

 private:
  void append(std::string& out, std::string_view text, bool in_attribute, std::string_view field);
  bool can_encode(std::string_view character);

  Style style_;
  Charset charset_;
  std::unordered_map<std::string, bool> encodable_;
};

/// Returns the name. Throws an Invalid error unless an element or attribute can have it.
const std::string& valid_name(const std::string& name);
/// As Style::Tree writes it.
std::string declaration(std::string_view encoding);

/// A field that becomes an element or an attribute.
struct WrittenField {
  ValueMeta meta{};
  std::string element{};

  /// Add XML spells the injection keys out.
  void declare(Options& options, bool has_long_keys);
  const std::string& xml_name() const { return valid_name(element.empty() ? meta.name : element); }
};

}
