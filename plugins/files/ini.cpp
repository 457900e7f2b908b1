#include "ini.h"

#include <map>

#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

class IniFile {
 public:
  explicit IniFile(const std::string& source) : source_(source) {}

  void add_line(std::string_view line, std::size_t number) {
    if (line.empty() || line[0] == ';' || line[0] == '#') return;
    if (line[0] == '[') {
      if (!line.ends_with(']')) fail(ErrorKind::Data, "{}, line {}: {} lacks its ']'", source_, number, quote(line));
      enter(std::string(strip(line.substr(1, line.size() - 2))));
      return;
    }
    if (sections_.empty()) enter("?");
    const std::size_t mark = line.find_first_of(":=");
    const std::string key(strip(line.substr(0, mark)));
    auto& entries = sections_[current_].entries;
    const auto [place, is_new] = places_.try_emplace(sections_[current_].name + "/" + key, current_, entries.size());
    if (is_new) entries.push_back({key, {}});
    entries[place->second.second].value = mark == std::string_view::npos ? "" : strip(line.substr(mark + 1));
  }

  std::vector<IniSection> resolved() const {
    std::vector<IniSection> result = sections_;
    for (IniSection& section : result) {
      for (Property& entry : section.entries) {
        int budget = most_references;
        entry.value = resolve(entry.value, section.name, budget);
      }
    }
    return result;
  }

 private:
  static constexpr int most_references = 100;

  void enter(const std::string& name) {
    current_ = section_places_.try_emplace(name, sections_.size()).first->second;
    if (current_ == sections_.size()) sections_.push_back({name, {}});
  }

  std::string resolve(std::string_view value, const std::string& section, int& budget) const {
    std::string result;
    for (std::size_t end = 0; (end = value.find('}')) != std::string_view::npos; value.remove_prefix(end + 1)) {
      const std::size_t start = value.rfind("${", end);
      std::string name(start == std::string_view::npos ? "" : value.substr(start + 2, end - start - 2));
      if (name.find('/') == std::string::npos) name.insert(0, section + "/");
      const auto found = start == std::string_view::npos ? places_.end() : places_.find(name);
      if (found == places_.end()) {
        result += value.substr(0, end + 1);
        continue;
      }
      if (--budget < 0)
        fail(ErrorKind::Data, "{}: the entry {} refers to itself or to too many others", source_, quote(name));
      const IniSection& other = sections_[found->second.first];
      result.append(value.substr(0, start))
          .append(resolve(other.entries[found->second.second].value, other.name, budget));
    }
    return result.append(value);
  }

  const std::string& source_;
  std::vector<IniSection> sections_;
  std::size_t current_ = 0;
  std::map<std::string, std::size_t> section_places_;
  std::map<std::string, std::pair<std::size_t, std::size_t>> places_;  ///< Section and entry, by "section/key".
};

}

std::vector<IniSection> parse_ini(std::string_view text, const std::string& source) {
  IniFile file(source);
  std::size_t number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    for (const std::string_view part : split(line, '\r')) file.add_line(strip(part), number);
  }
  return file.resolved();
}

}
