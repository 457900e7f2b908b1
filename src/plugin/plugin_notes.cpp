#include "plugin/plugin_notes.h"

#include <elf.h>

#include <cstdio>
#include <cstring>
#include <memory>

#include "samovar/error.h"
#include "samovar/sdk/plugin.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

class ElfFile {
 public:
  explicit ElfFile(const std::string& path) : file_(std::fopen(path.c_str(), "rbe"), std::fclose) {
    if (!file_) fail_with_errno("cannot open it");
  }

  /// The content of every section with that name. Section headers come last, so a cut-off file fails here.
  std::string sections_named(const std::string& name) {
    const Elf64_Ehdr header = read<Elf64_Ehdr>(0, 1).front();
    if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64) refuse();
    const std::vector<Elf64_Shdr> sections = read<Elf64_Shdr>(header.e_shoff, header.e_shnum);
    if (header.e_shstrndx >= sections.size()) refuse();
    const std::string names = content(sections[header.e_shstrndx]);
    std::string found;
    for (const Elf64_Shdr& section : sections) {
      if (section.sh_name < names.size() && names.c_str() + section.sh_name == name) found += content(section);
    }
    return found;
  }

 private:
  [[noreturn]] static void refuse() { fail(ErrorKind::Invalid, "it is not a whole 64-bit shared object"); }

  template <class Item>
  std::vector<Item> read(std::uint64_t offset, std::uint64_t count) {
    constexpr std::uint64_t most = 1 << 20;
    if (count > most || std::fseek(file_.get(), static_cast<long>(offset), SEEK_SET) != 0) refuse();
    std::vector<Item> items(count);
    if (count > 0 && std::fread(items.data(), sizeof(Item), count, file_.get()) != count) refuse();
    return items;
  }

  std::string content(const Elf64_Shdr& section) {
    const std::vector<char> bytes = read<char>(section.sh_offset, section.sh_size);
    return {bytes.begin(), bytes.end()};
  }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}

std::vector<PluginNote> read_plugin_notes(const std::string& path) {
  const std::string text = ElfFile(path).sections_named(".samovar");
  std::vector<PluginNote> notes;
  for (const std::string_view note : split(text, '\0')) {
    const std::vector<std::string_view> words = split(note, ' ');
    if (words.size() < 3) continue;
    if (words[0] != SAMOVAR_ABI) {
      fail(ErrorKind::Unsupported, "it was built for plugin ABI {}, and this Samovar has ABI {}: rebuild it", words[0],
           SAMOVAR_ABI);
    }
    notes.push_back({std::string(words[1]), std::string(note.substr(words[0].size() + words[1].size() + 2))});
  }
  if (notes.empty()) fail(ErrorKind::Invalid, "it offers no Samovar step, job entry or service");
  return notes;
}

}
