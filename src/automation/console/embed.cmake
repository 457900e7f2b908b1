# Writes OUTPUT, which defines page_files() to hold the text of FILES.
set(entries "")
foreach(path IN LISTS FILES)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"automation/console/page_files.h\"
namespace samovar::automation::console {
constexpr PageFile files[] = {\n${entries}};
std::span<const PageFile> page_files() { return files; }
}
")
