#include "job/file_options.h"

#include "samovar/error.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

/// Spoon keeps the text of an option that a flag has turned off.
bool is_turned_off(XmlNode entry, std::string_view tag) {
  if (tag == "logfile") return !entry.flag("set_logfile");
  if (tag == "sqlfilename") return !entry.flag("sqlfromfile");
  if (tag == "filename") return entry.flag("insertScript") || entry.text("specification_method").starts_with("rep_");
  if (tag == "fields") return entry.flag("arg_from_previous");
  if (tag == "zipfilename" || tag == "sourcedirectory") return entry.flag("isfromprevious");
  if (tag == "movetodirectory") return entry.text("afterzip") != "2" && entry.text("afterunzip") != "2";
  if (tag == "destinationfolder")
    return entry.text("iffileexists") != "move_file" && entry.text("aftersftpput") != "move";
  // A bare <directory> is one in the repository.
  return tag == "directory";
}

void check_address(std::string_view name) {
  // Copy files saves "EMPTY_SOURCE_URL-0-s3://bucket".
  if (name.starts_with("EMPTY_")) name.remove_prefix(name.find('-', name.find('-') + 1) + 1);
  try {
    PathResolver("/", {}).resolve(name);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Unsupported) throw;
  }
}

void check_addresses(XmlNode entry, XmlNode xml) {
  const std::string parent = lower_ascii(xml.name());
  for (const XmlNode& child : xml.children()) {
    const std::string tag = lower_ascii(child.name());
    if (is_turned_off(entry, tag)) continue;
    check_addresses(entry, child);
    const bool is_file = names_a_file(parent, tag) || (parent == "field" && tag == "name");
    if (is_file && child.text().find(":/") != std::string_view::npos) check_address(child.text());
  }
}

}

bool names_a_file(std::string_view parent, std::string_view tag) {
  const auto has = [&](std::string_view part) { return tag.find(part) != std::string_view::npos; };
  if (has("mask") || has("wildcard") || has("field")) return false;
  return has("file") || has("folder") || tag.ends_with("directory") || (tag == "name" && parent == "file");
}

void refuse_unsupported_addresses(XmlNode entry) { check_addresses(entry, entry); }

}
