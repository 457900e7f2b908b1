#include "samovar/sdk/file_target.h"

#include <algorithm>

#include "samovar/error.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/date_mask.h"
#include "samovar/sdk/files.h"

namespace samovar {

void DatedName::declare(Options& options, const Tags& tags, std::string_view subject) {
  options.add(tags.date, adds_date, fmt::format("Whether to add _yyyyMMdd to {}.", subject));
  options.add(tags.time, adds_time, fmt::format("Whether to add _HHmmssSSS to {}.", subject));
  options.add(tags.uses_mask, uses_mask, "Whether to add the time in a format of its own instead.");
  options.add(tags.mask, mask, "That format.");
  if (tags.before_extension.empty()) return;
  before_extension = false;
  options.add(tags.before_extension, before_extension, "Whether the addition goes before the extension.");
}

DatedName DatedName::masked(std::string mask, bool before_extension) {
  return {.uses_mask = true, .mask = std::move(mask), .before_extension = before_extension};
}

std::string DatedName::apply(std::string_view path, const Context& context, std::optional<std::int64_t> instant) const {
  std::string format = std::string(adds_date ? "_yyyyMMdd" : "") + (adds_time ? "_HHmmssSSS" : "");
  if (uses_mask && !mask.empty()) format = mask;
  if (format.empty()) return std::string(path);
  const std::string_view name = short_name(path);
  const std::size_t extension = before_extension ? name.size() - std::min(name.rfind('.'), name.size()) : 0;
  return std::string(path).insert(path.size() - extension,
                                  DateMask(format, context.conventions()).format(instant.value_or(current_millis())));
}

std::optional<std::string> choose_target(const std::string& path, IfExists rule, Context& context,
                                         const DatedName& stamp) {
  if (rule == IfExists::Overwrite || !context.files().info(path).exists()) return path;
  if (rule == IfExists::Fail) fail(ErrorKind::Io, "{} exists already", path);
  if (rule == IfExists::Keep) {
    context.log().print(LogLevel::Detailed, "{} exists already, and is kept", path);
    return {};
  }
  for (std::int64_t instant = current_millis();; ++instant) {
    context.check_stop();
    std::string unique = stamp.apply(path, context, instant);
    if (!context.files().info(unique).exists()) return unique;
  }
}

void require_folder(const std::string& path, bool create, Context& context) {
  const FileInfo info = context.files().info(path);
  if (info.is_folder()) return;
  if (info.exists()) fail(ErrorKind::Io, "{} is not a folder", path);
  if (!create) fail(ErrorKind::Io, "the folder {} does not exist", path);
  context.files().create_folders(path);
}

}
