#pragma once

#include <optional>

#include "samovar/sdk/context.h"

/// How job entries name the files that they make.
namespace SAMOVAR_API samovar {

/// A date and a time added to a file's name.
struct DatedName {
  bool adds_date = false;
  bool adds_time = false;
  bool uses_mask = false;  ///< `mask` replaces date and time.
  std::string mask{};
  bool before_extension = true;

  /// The paths of the options. Without one for `before_extension`, it is always on.
  struct Tags {
    std::string_view date = "adddate|add_date";
    std::string_view time = "addtime|add_time";
    std::string_view uses_mask = "SpecifyFormat";
    std::string_view mask = "date_time_format";
    std::string_view before_extension{};
  };
  /// `subject` is the name, such as "the archive's name".
  void declare(Options& options, const Tags& tags, std::string_view subject);

  static DatedName masked(std::string mask, bool before_extension);
  /// Changes the last part of a path. The time is now, unless an instant is given.
  std::string apply(std::string_view path, const Context& context, std::optional<std::int64_t> instant = {}) const;
};

/// What to do about a target that exists.
enum class IfExists { Keep, Overwrite, Unique, Fail };

/// The path to write, or nothing if the file there is kept. Unique gives a name that is free, made with `stamp`, which
/// must show milliseconds. Fail throws an Io error.
std::optional<std::string> choose_target(const std::string& path, IfExists rule, Context& context,
                                         const DatedName& stamp = {});

/// Throws an Io error unless the path is a folder, or is missing and may be created.
void require_folder(const std::string& path, bool create, Context& context);

}
