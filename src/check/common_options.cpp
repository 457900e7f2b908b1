#include "check/findings.h"
#include "job/file_options.h"
#include "samovar/registry.h"
#include "samovar/sdk/database_queries.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

void check_file_name(const std::string& name, const PathResolver& paths, Findings& findings) {
  const bool is_windows_path = name.starts_with("\\\\") || has(name, ":\\") || has(name, ":/");
  if (!is_windows_path) return;
  try {
    paths.resolve(name);
  } catch (const Error& error) {
    const bool is_scheme = error.kind() == ErrorKind::Unsupported;
    findings.add(is_scheme, is_scheme ? Problem::Kind::Unsupported : Problem::Kind::Path, error.cause());
  }
}

/// The mask without its quoted text.
std::string letters_of(std::string_view mask) {
  std::string letters;
  bool is_quoted = false;
  for (const char letter : mask) {
    is_quoted ^= letter == '\'';
    if (!is_quoted) letters += letter;
  }
  return letters;
}

void check_mask(std::string_view mask, Findings& findings) {
  const std::string letters = letters_of(mask);
  const auto warn_if = [&](bool is_wrong, std::string_view why) {
    if (is_wrong) findings.warn(Problem::Kind::Mistake, fmt::format("in the mask {}, {}", quote(mask), why));
  };
  const std::string before_hours = letters.substr(0, letters.find_first_of("Hh"));
  const bool has_month = has(letters, "MM");
  warn_if(has(before_hours, "mm") && !has_month && (has(letters, "dd") || has(lower_ascii(letters), "yy")),
          "mm is the minute; the month is MM");
  warn_if(has(letters, "HH:MM") || has(letters, "hh:MM"), "MM is the month; the minute is mm");
  warn_if(has_month && has(letters, "YY"), "Y is the year of the week; the calendar year is y");
  warn_if(has_month && has(letters, "DD"), "DD is the day of the year; the day of the month is dd");
}

void check_leaves(XmlNode xml, const IdleContext& context, Findings& findings) {
  const std::string parent = lower_ascii(xml.name());
  for (const XmlNode& child : xml.children()) {
    const std::string_view text = strip(child.text());
    if (text.empty()) {
      check_leaves(child, context, findings);
      continue;
    }
    const std::string tag = lower_ascii(child.name());
    // A bare <directory> is one for temporary files, or one in the repository.
    if (tag != "directory" && names_a_file(parent, tag)) {
      check_file_name(context.variables().expand(text), context.execution().paths(), findings);
    } else if (tag.ends_with("format") || (tag.ends_with("mask") && !has(tag, "file"))) {
      check_mask(text, findings);
    }
  }
}

}

void check_connection(std::string_view name, IdleContext& context, Findings& findings) {
  if (strip(name).empty()) return;
  // Only a warning, since the machine that runs the flow may have it in shared.xml or jdbc.properties.
  findings.attempt(false, Problem::Kind::Connection, [&] {
    context.execution().engine().registry().get<DatabaseQueries>().check(context, std::string(name));
  });
}

void check_common_options(XmlNode xml, IdleContext& context, Findings& findings) {
  if (xml.flag("use_database", true)) check_connection(xml.text("connection"), context, findings);
  for (const XmlNode& one : xml.children("connections/connection"))
    check_connection(one.text("name"), context, findings);
  findings.attempt(true, Problem::Kind::Option, [&] { check_leaves(xml, context, findings); });
}

}
