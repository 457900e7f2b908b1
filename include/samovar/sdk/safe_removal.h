#pragma once

#include <string>
#include <string_view>

#include "samovar/sdk/context.h"

/// Checks for whatever deletes or moves users' files.
namespace SAMOVAR_API samovar {

/// The resolved path of something that is to be deleted, emptied or moved away. Throws an Invalid error if the name is
/// empty, holds a reference to a variable, or is the root folder.
std::string path_to_remove(std::string_view name, Context& context);
/// Expands the name first, and also refuses it if variables leave one of its parts empty, as in "${DIR}/old".
std::string path_to_remove(const VarText& name, Context& context);
/// Expands a wildcard. Throws if variables leave it empty, which would select everything.
std::string wildcard_to_remove(const VarText& wildcard, const Context& context);

bool is_link(const std::string& path);
/// Whether one of the folders between `folder` and `path`, which lies below it, is a link.
bool is_behind_link(const std::string& folder, const std::string& path);
/// Whether both exist and are one file, by links or mounts too.
bool name_one_file(const std::string& a, const std::string& b);

/// Puts a file and its name on disk, so that what it was made from may go.
void make_durable(const std::string& path);
/// Removes a folder with all that it holds. Links are removed, not followed.
void remove_tree(const std::string& path);

}
