find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(samovar_cli STATIC ${sources})
target_include_directories(samovar_cli PUBLIC ..)
target_compile_definitions(samovar_cli PRIVATE SAMOVAR_VERSION="${PROJECT_VERSION}")
target_link_libraries(samovar_cli PUBLIC Samovar::samovar PRIVATE CLI11::CLI11 spdlog::spdlog Threads::Threads)
# CLI11 takes several times as long to compile when optimised, and it runs once.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
