#include "pages.h"

#include "cli/type_description.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar::reference {
namespace {

constexpr std::string_view notice =
    "<!-- Generated from the option declarations by `cmake --build build --target reference`. -->\n";

using cli::TypeDescription;

/// Plain text, fit for a table's cell.
std::string escaped(std::string_view text) {
  std::string markdown;
  for (const char byte : text) {
    if (std::string_view("|<*\\").find(byte) != std::string_view::npos) markdown += '\\';
    markdown += byte;
  }
  return markdown;
}

std::string code(std::string_view text) {
  if (text.empty()) return {};
  const std::string quoted = quote(text);  // shows tabs and line breaks
  std::vector<std::string> parts;
  for (const auto part : split(std::string_view(quoted).substr(1, quoted.size() - 2), '|')) parts.emplace_back(part);
  return fmt::format("`{}`", join(parts, "\\|"));
}

std::string codes(std::vector<std::string> texts) {
  std::erase(texts, "");
  for (std::string& text : texts) text = code(text);
  return join(texts, ", ");
}

std::string anchor(const TypeDescription& entry) { return lower_ascii(entry.ids.front()); }

std::string option_rows(const std::vector<OptionInfo>& options, bool has_keys, const std::string& parent = {}) {
  std::string rows;
  for (const OptionInfo& option : options) {
    std::vector<std::string> paths;
    for (const std::string_view path : split(option.path, '|')) {
      paths.push_back(fmt::format("{}{}{}", parent, parent.empty() || path.empty() ? "" : "/", path));
    }
    rows += fmt::format("| {} | {} | {} | {} |{}\n", codes(paths),
                        option.choices.empty() ? option.kind : codes(option.choices), code(option.default_value),
                        escaped(option.doc), has_keys ? fmt::format(" {} |", code(option.injection_key)) : "");
    rows += option_rows(option.items, has_keys, paths.front());
  }
  return rows;
}

std::string section(const TypeDescription& entry, bool has_keys) {
  std::string text = fmt::format("\n## {}\n\n**{}.** {}", entry.ids.front(), entry.title, escaped(entry.summary));
  for (const std::string& note : entry.notes) text += " " + note;
  if (entry.ids.size() > 1) text += fmt::format(" Also saved as {}.", codes({entry.ids.begin() + 1, entry.ids.end()}));
  if (entry.options.empty()) return text + "\n";
  return fmt::format("{}\n\n| Option | Values | Default | Meaning |{}\n|---|---|---|---|{}\n{}", text,
                     has_keys ? " Injection key |" : "", has_keys ? "---|" : "", option_rows(entry.options, has_keys));
}

/// The reference of one kind of type.
struct Volume {
  std::string_view kind;
  std::string_view title;
  std::string_view introduction;
  bool has_injection_keys;
  TypeDescription (*describe)(Registry&, const Registry::Listing&);
};

Pages make_pages(Registry& registry, const Volume& volume) {
  Pages pages;
  std::string& index = pages["README.md"];
  index = fmt::format(
      "{}# {}\n\n"
      "An option is named by its path in the {}'s XML element. It has its default when the tag is absent or empty.\n"
      "{}\n\n| Type | Name in Spoon | What it does |\n|---|---|---|\n",
      notice, volume.title, volume.kind, volume.introduction);
  for (const Registry::Listing& listing : registry.list(volume.kind)) {
    const TypeDescription entry = volume.describe(registry, listing);
    const std::string file = entry.family + ".md";
    index += fmt::format("| [{}]({}#{}) | {} | {} |\n", entry.ids.front(), file, anchor(entry), escaped(entry.title),
                         escaped(entry.summary));
    pages.try_emplace(file, fmt::format("{}# The {} family\n", notice, entry.family)).first->second +=
        section(entry, volume.has_injection_keys);
  }
  return pages;
}

}

Pages step_pages(Registry& registry) {
  return make_pages(registry, {"step", "Step reference",
                               "A file that turns on an option marked *unsupported* is refused before any row moves.",
                               true, cli::describe_step});
}

Pages entry_pages(Registry& registry) {
  return make_pages(registry, {"entry", "Job entry reference",
                               "A job that turns on an option marked *unsupported* is refused before any entry runs.",
                               false, cli::describe_job_entry});
}

}
