#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

struct curl_slist;

/// Keeps users' text from becoming part of a protocol.
namespace samovar {

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

/// Throws a Data error, which names `what` and does not show the text, if it holds a line break or a zero byte.
const std::string& one_line(const std::string& text, std::string_view what);
/// "Name: value". Throws a Data error unless that is one header.
std::string header_line(const std::string& name, const std::string& value);
/// Writes all but letters, digits and "-._~" as %XX.
std::string percent_encoded(std::string_view bytes);
/// "a=1&b=x+y"
std::string form_encoded(const NamedTexts& fields);
/// On one line.
std::string base64(std::string_view bytes);
/// In double quotes, with a backslash before those and before backslashes.
std::string double_quoted(std::string_view text);
/// "sftp://host:22". Throws unless `host` is a host's name or address and nothing more.
std::string origin_of(std::string_view scheme, std::string_view host, int port);
/// A list that the caller frees.
curl_slist* curl_lines(const std::vector<std::string>& lines);

}
